package codex

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"panetalk/internal/install/setup"
)

// config is the part of config.toml on which the plugin depends.
type config struct {
	Features struct{ Hooks *bool }
	Hooks    struct {
		State map[string]struct {
			Enabled     *bool
			TrustedHash string `toml:"trusted_hash"`
		}
	}
	Servers map[string]struct{ Enabled *bool } `toml:"mcp_servers"`
	Shell   struct{ Set map[string]string }    `toml:"shell_environment_policy"`
	TUI     struct {
		Title []string `toml:"terminal_title"`
	}
}

func readConfig(path string) (c config, err error) {
	_, err = toml.DecodeFile(path, &c)
	return c, err
}

// guarded reports whether the installer could set the variables of Codex's shell.
func (c config) guarded() bool { return c.Shell.Set["PANETALK_SHIMS"] != "" }

func off(setting *bool) bool { return setting != nil && !*setting }

// check returns what keeps an installed plugin from working.
func check(env setup.Env) (troubles []setup.Trouble) {
	path := settings(env, "config.toml")
	c, err := readConfig(path)
	if err != nil {
		return []setup.Trouble{{What: err.Error(), Fix: "mend " + path}}
	}
	idle := c.idleHooks(settings(env, "hooks.json"))
	_, noRules := os.Stat(settings(env, "rules/panetalk.rules"))
	for _, one := range []struct {
		found     bool
		what, fix string
	}{
		{off(c.Features.Hooks), "hooks are turned off, so Codex gets no mail", "remove hooks = false from [features] in " + path},
		{len(idle) > 0, "these hooks are not trusted, or are turned off: " + strings.Join(idle, ", "), "start codex, and trust them in /hooks"},
		{off(c.Servers["panetalk"].Enabled), "the MCP server is turned off, so Codex has no talk tools and is never woken",
			"remove enabled = false from [mcp_servers.panetalk] in " + path},
		{noRules != nil, "the sandbox keeps the panetalk command from the hub", "panetalk install"},
		{!c.guarded(), "the guards are not on the PATH of Codex's shell",
			"write your variables as a table [shell_environment_policy.set], with no BASH_ENV, ZDOTDIR or SHLVL, in " + path + "; then panetalk install"},
		{!slices.Contains(c.TUI.Title, "thread-id") && !slices.Contains(c.TUI.Title, "session-id"),
			"the terminal title does not show the thread, so an agent's pane is unknown", `add "thread-id" to tui.terminal_title in ` + path},
	} {
		if one.found {
			troubles = append(troubles, setup.Trouble{What: one.what, Fix: one.fix})
		}
	}
	return troubles
}

// idleHooks names the events whose hook of ours Codex will not run. It keeps its
// trust by file, event and position. Whether the hash is still right, only Codex can tell.
func (c config) idleHooks(path string) (events []string) {
	var file struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	text, _ := os.ReadFile(path)
	_ = json.Unmarshal(text, &file) // the installer reports a file that is missing or broken
	for event, groups := range file.Hooks {
		for i, group := range groups {
			if len(group.Hooks) > 0 && strings.HasSuffix(group.Hooks[0].Command, HookWords) &&
				!c.trusts(fmt.Sprintf("/hooks.json:%s:%d:0", snakeCase(event), i), path) {
				events = append(events, event)
			}
		}
	}
	slices.Sort(events)
	return events
}

// trusts compares files and not paths, since Codex may have resolved a link.
func (c config) trusts(keyEnd, path string) bool {
	ours, _ := os.Stat(path)
	for key, state := range c.Hooks.State {
		if dir, found := strings.CutSuffix(key, keyEnd); found {
			if theirs, err := os.Stat(dir + "/hooks.json"); err == nil && os.SameFile(ours, theirs) {
				return state.TrustedHash != "" && !off(state.Enabled)
			}
		}
	}
	return false
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, r := range name {
		if unicode.IsUpper(r) && i > 0 {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
