package herdrplugin

import (
	"cmp"
	_ "embed" // for the manifest
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"panetalk/internal/install/setup"
)

//go:embed herdr-plugin.toml
var manifest string

// Integration links the plugin into herdr, and adds what a plugin cannot: the status indicator and two key bindings, each only
// where the person has set nothing.
func Integration() setup.Integration {
	return setup.Integration{
		Name: "herdr", Optional: true,
		Files: func(env setup.Env) []setup.Edit {
			text := strings.ReplaceAll(manifest, `"@PANETALK@"`, setup.JSON(env.Panetalk()))
			return []setup.Edit{setup.File(env.Libexec("herdr", "herdr-plugin.toml"), []byte(text))}
		},
		Found:   func(setup.Env) bool { return setup.OnPath("herdr") },
		Edits:   edits,
		Summary: "link a plugin, and add a status mark and two keys where you have set none.",
		Next:    "in any herdr that is running, run: herdr server reload-config && panetalk herdr",
	}
}

func edits(env setup.Env) []setup.Edit {
	config := cmp.Or(os.Getenv("HERDR_CONFIG_PATH"), filepath.Join(env.Dir("XDG_CONFIG_HOME", ".config"), "herdr", "config.toml"))
	if absolute, err := filepath.Abs(config); err == nil { // else the working folder is gone, and the edit says so
		config = absolute
	}
	status := fmt.Sprintf(`tab_bar_right = [{ type = "command", command = %s, interval_seconds = 5 }]`, setup.JSON(env.Hook("status")))
	ourStatus := `^tab_bar_right = \[\{"command":"` + setup.HookPattern("status") + `"[^{}]*\}\]$`
	all := []setup.Edit{
		// Unlike unlink, uninstall needs no running server. It removes no file of a linked plugin.
		setup.Command([]string{"herdr", "plugin", "link", env.Libexec("herdr")}, []string{"herdr", "plugin", "uninstall", "panetalk"}, manifest),
		setup.Optional(setup.TOML(config, "ui", status).RecognizedBy(ourStatus)),
	}
	var settings struct{ Keys map[string]any }
	_, _ = toml.DecodeFile(config, &settings) // the installer reports a file that is broken, and leaves it alone
	for _, binding := range [][2]string{{"prefix+a", "panetalk.pick"}, {"prefix+shift+a", "panetalk.watch"}} {
		if !binds(settings.Keys, binding[0]) {
			entry := fmt.Sprintf("[[keys.command]]\nkey = %q\ntype = \"plugin_action\"\ncommand = %q", binding[0], binding[1])
			all = append(all, setup.Optional(setup.Lines(config, entry)))
		}
	}
	return all
}

// binds reports whether a part of the [keys] table gives a key to anything but our own actions.
func binds(value any, key string) bool {
	switch value := value.(type) {
	case string:
		value = strings.ReplaceAll(value, " ", "")
		return strings.EqualFold(value, key) || strings.EqualFold(value, strings.Replace(key, "shift+", "", 1)) && strings.HasSuffix(value, "A")
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return binds(item, key) })
	case []map[string]any:
		return slices.ContainsFunc(value, func(item map[string]any) bool { return binds(item, key) })
	case map[string]any:
		if command, _ := value["command"].(string); strings.HasPrefix(command, "panetalk.") {
			return false
		}
		for _, item := range value {
			if binds(item, key) {
				return true
			}
		}
	}
	return false
}
