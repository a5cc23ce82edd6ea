// Package agentenv builds the environment variables that make an agent's commands run the guards
// instead of the real multiplexers. Every plugin, and `panetalk run`, sets them through [Vars].
//
// PATH alone is not enough. A login shell's profile resets it, and some tools take
// a multiplexer's path from a variable. A person's own shells are never touched:
// all of this lives in the agent's variables.
package agentenv

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Files are the start-up files for an agent's bash, zsh and fish. They are installed
// beside the shims folder, under the paths that they have here.
//
//go:embed all:shell
var Files embed.FS

// GuardDir finds the guards' folder, named shims, from the running program, which is installed
// in PREFIX/bin or in PREFIX/libexec/panetalk.
func GuardDir() (string, error) {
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
// nothing, and the person's own BASH_ENV and ZDOTDIR go on working. It makes the [ZshFolder].
func Vars(shims string, getenv func(string) string) map[string]string {
	vars := map[string]string{"PANETALK_SHIMS": shims}
	path := filepath.SplitList(getenv("PATH"))
	if len(path) == 0 {
		path = []string{"/usr/local/bin", "/usr/bin", "/bin"} // what a shell would search
	}
	path = guardBinaries(shims, getenv, vars, path)
	path = slices.DeleteFunc(path, func(dir string) bool { return filepath.Clean(dir) == filepath.Clean(shims) })
	vars["PATH"] = strings.Join(slices.Insert(path, 0, shims), ":")

	// Without its files, ZDOTDIR would only hide the person's own.
	if _, err := os.Stat(filepath.Join(shims, "../shell/zsh/.zshenv")); err != nil {
		return vars
	}
	ownBashEnv := getenv("BASH_ENV")
	if strings.HasSuffix(ownBashEnv, "/shell/bash_env") {
		ownBashEnv = getenv("PANETALK_BASH_ENV")
	}
	vars["PANETALK_BASH_ENV"], vars["BASH_ENV"] = ownBashEnv, EscapeBashEnv(filepath.Join(shims, "../shell/bash_env"))
	vars["PANETALK_ZDOTDIR"], vars["ZDOTDIR"] = OwnZDOTDIR(getenv), cmp.Or(ZshFolder(getenv), filepath.Join(shims, "../shell/zsh"))
	if _, err := exec.LookPath("fish"); err == nil {
		ours, dirs := filepath.Join(shims, "../shell"), cmp.Or(getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")
		vars["XDG_DATA_DIRS"] = strings.TrimSuffix(dirs, ":"+ours) + ":" + ours
	}
	maps.DeleteFunc(vars, func(_, value string) bool { return value == "" })
	return vars
}

// EscapeBashEnv escapes a path for BASH_ENV, which bash expands.
func EscapeBashEnv(path string) string {
	return strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`").Replace(path)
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

// Exports formats variables as export lines for a POSIX shell.
func Exports(vars map[string]string) string {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		fmt.Fprintf(&lines, "export %s='%s'\n", name, strings.ReplaceAll(vars[name], "'", `'\''`))
	}
	return lines.String()
}
