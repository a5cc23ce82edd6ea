// Package agentenv says how an agent's environment keeps the guards in front
// of tmux and herdr. Every plugin, and run, sets it through [Vars].
//
// PATH alone is not enough. A login shell's profile resets it, and herdr tells
// each pane where the real herdr is. A person's own shells are never touched:
// all of this lives in the agent's variables.
package agentenv

import (
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files are the start-up files for an agent's bash and zsh. They are installed
// beside the shims folder, under the paths that they have here.
//
//go:embed all:shell
var Files embed.FS

// Shims finds the guards' folder from the running program, which is installed
// in PREFIX/bin or in PREFIX/libexec/panetalk.
func Shims() (string, error) {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return "", fmt.Errorf("cannot find where panetalk is installed: %w", err)
	}
	dir := filepath.Dir(program)
	for _, shims := range []string{filepath.Join(dir, "../libexec/panetalk/shims"), filepath.Join(dir, "shims")} {
		if info, err := os.Stat(shims); err == nil && info.IsDir() {
			return shims, nil
		}
	}
	return "", fmt.Errorf("the guards are not installed beside %s: run install.sh", program)
}

// Vars returns the variables to set in an agent's environment, given the
// guards' folder and a way to read what is set now. Setting them twice changes
// nothing, and the person's own BASH_ENV and ZDOTDIR go on working.
func Vars(shims string, getenv func(string) string) map[string]string {
	vars := map[string]string{"PANETALK_SHIMS": shims}
	path := filepath.SplitList(getenv("PATH"))
	if len(path) == 0 {
		path = []string{"/usr/local/bin", "/usr/bin", "/bin"} // what a shell would search
	}
	if herdr, guard := getenv("HERDR_BIN_PATH"), filepath.Join(shims, "herdr"); herdr != "" {
		vars["HERDR_BIN_PATH"] = guard
		// The guard finds the real one only on PATH.
		if dir := filepath.Dir(herdr); filepath.IsAbs(dir) && !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	path = slices.DeleteFunc(path, func(dir string) bool { return filepath.Clean(dir) == filepath.Clean(shims) })
	vars["PATH"] = strings.Join(slices.Insert(path, 0, shims), ":")

	// Without its files, ZDOTDIR would only hide the person's own.
	if _, err := os.Stat(filepath.Join(shims, "../shell/zsh/.zshenv")); err != nil {
		return vars
	}
	maps.Copy(vars, StartUp(shims, getenv))
	return vars
}

// StartUp is the part of [Vars] that is the same in every pane, for a host that
// takes its variables from a settings file. It is enough for bash and zsh.
func StartUp(shims string, getenv func(string) string) map[string]string {
	vars := map[string]string{"PANETALK_SHIMS": shims}
	ours, earlier := startUp(shims), startUp(getenv("PANETALK_SHIMS"))
	for name, value := range ours {
		own := getenv(name)
		if own == value || own == earlier[name] {
			own = getenv("PANETALK_" + name)
		}
		if own != "" {
			vars["PANETALK_"+name] = own
		}
		vars[name] = value
	}
	return vars
}

// startUp gives the variables that lead bash and zsh to the start-up files.
func startUp(shims string) map[string]string {
	expanded := strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`") // bash expands BASH_ENV
	return map[string]string{
		"BASH_ENV": expanded.Replace(filepath.Join(shims, "../shell/bash_env")),
		"ZDOTDIR":  filepath.Join(shims, "../shell/zsh"),
	}
}

// Apply returns an environment, in the form of [os.Environ], with [Vars] set.
func Apply(shims string, environ []string) []string {
	now := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		now[name] = value
	}
	vars := Vars(shims, func(name string) string { return now[name] })
	environ = slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return vars[name] != ""
	})
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		environ = append(environ, name+"="+vars[name])
	}
	return environ
}

// Exports spells variables as lines for a POSIX shell.
func Exports(vars map[string]string) string {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		fmt.Fprintf(&lines, "export %s='%s'\n", name, strings.ReplaceAll(vars[name], "'", `'\''`))
	}
	return lines.String()
}
