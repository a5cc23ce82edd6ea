package tmuxplugin

import (
	"os"
	"path/filepath"
	"strings"

	"panetalk/internal/install/setup"
	"panetalk/mux/tmux"
)

// Host adds the line that loads the plugin to the end of tmux.conf, where it sees all of the person's settings.
func Host() setup.Host {
	return setup.Host{
		Name: "tmux", Extra: true,
		Found: func(env setup.Env) bool { return setup.OnPath("tmux") && !loadsAlready(configFile(env)) },
		Edits: func(env setup.Env) ([]setup.Edit, error) {
			quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace(tmux.Literal(env.Hook("tmux")))
			return []setup.Edit{setup.Optional(setup.Lines(configFile(env), `run-shell "`+quoted+`"`))}, nil
		},
		Lingers: "A tmux that is running keeps panetalk's two keys until it is restarted, or you unbind them.",
		Next:    "run panetalk tmux in any tmux that is running; then prefix a finds an agent, and prefix A shows them all",
	}
}

// configFile returns the last of the files that tmux reads that exists, or else the first.
func configFile(env setup.Env) string {
	for _, dir := range []string{filepath.Join(env.Home, ".config"), env.Dir("XDG_CONFIG_HOME", ".config")} {
		if path := filepath.Join(dir, "tmux/tmux.conf"); exists(path) {
			return path
		}
	}
	return filepath.Join(env.Home, ".tmux.conf")
}

// loadsAlready reports whether the person loads the plugin by a line of their own, or by a plugin manager.
func loadsAlready(config string) bool {
	text, _ := os.ReadFile(config)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		loads := strings.HasPrefix(line, "run") || (strings.HasPrefix(line, "set") && strings.Contains(line, "@plugin"))
		if loads && strings.Contains(line, "panetalk") && !strings.Contains(line, "|| exec") {
			return true
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
