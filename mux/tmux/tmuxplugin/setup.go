package tmuxplugin

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"panetalk/internal/install/setup"
	"panetalk/mux/tmux"
)

// Integration adds the line that loads the plugin to the end of tmux.conf, where it sees all of the person's settings.
func Integration() setup.Integration {
	return setup.Integration{
		Name: "tmux", Optional: true,
		Found:         func(env setup.Env) bool { return setup.OnPath("tmux") && !loadsAlready(configFile(env)) },
		Edits:         edits,
		Summary:       "add one line that loads panetalk's status mark and two keys.",
		UninstallNote: "A tmux that is running keeps panetalk's two keys until it is restarted, or you unbind them.",
		Next:          "run panetalk tmux in any tmux that is running; then prefix a finds an agent, and prefix A shows them all",
	}
}

// pipesToShell reports whether a configuration also runs its files as shell scripts, as Oh my tmux does with cut -c3- | sh.
func pipesToShell(text string) bool {
	return regexp.MustCompile(`\|\s*\S*sh\b|\bcut\s+-[bc]`).MatchString(text)
}

// noOpPrefix starts our line in such a set-up. To tmux it sets the variable _, which every shell overwrites.
// To a shell that is given the line from its third column, it starts a comment.
const noOpPrefix = "_=# "

func edits(env setup.Env) (all []setup.Edit) {
	ours := `^(` + noOpPrefix + `)?run-shell "\[ ! -x .*/bin/panetalk'? \] \|\| exec .*/bin/panetalk'? tmux"$`
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace(tmux.Literal(env.Hook("tmux")))
	line, target := `run-shell "`+quoted+`"`, configFile(env)
	for _, path := range configFiles(env) {
		if pipesToShell(read(path)) {
			line = noOpPrefix + strings.TrimPrefix(line, noOpPrefix)
		}
		if path != target { // another machine's installer, or an older one, may have chosen it
			all = append(all, setup.Optional(setup.Lines(path, "").RecognizedBy(ours)))
		}
	}
	return append(all, setup.Lines(target, line).RecognizedBy(ours))
}

// configFiles lists those of the files that tmux reads that exist, in its order.
func configFiles(env setup.Env) (paths []string) {
	var seen []string
	for _, path := range []string{
		filepath.Join(env.Home, ".tmux.conf"),
		filepath.Join(env.Dir("XDG_CONFIG_HOME", ".config"), "tmux/tmux.conf"),
		filepath.Join(env.Home, ".config/tmux/tmux.conf"),
	} {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && !slices.Contains(seen, resolved) {
			paths, seen = append(paths, path), append(seen, resolved)
		}
	}
	return paths
}

// configFile returns the file that is the person's to edit, and that tmux reads last.
func configFile(env setup.Env) string {
	last := filepath.Join(env.Home, ".tmux.conf")
	for _, last = range configFiles(env) {
		if text := read(last); pipesToShell(text) && keepsLocal(last, text) {
			return last + ".local"
		}
	}
	return last
}

// keepsLocal reports whether such a set-up leaves the person's own settings to a .local file beside it.
func keepsLocal(path, text string) bool {
	return strings.Contains(text, filepath.Base(path)+".local") || strings.Contains(text, "TMUX_CONF.local")
}

// loadsAlready reports whether the person loads the plugin by a line of their own, or by a plugin manager.
func loadsAlready(config string) bool {
	for line := range strings.Lines(read(config)) {
		line = strings.TrimSpace(line)
		loads := strings.HasPrefix(line, "run") || (strings.HasPrefix(line, "set") && strings.Contains(line, "@plugin"))
		if loads && strings.Contains(line, "panetalk") && !strings.Contains(line, "|| exec") {
			return true
		}
	}
	return false
}

// read gives nothing for a file that cannot be read. The installer reports that if it has to edit the file.
func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}
