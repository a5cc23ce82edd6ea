package place

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// A language says how a family of interpreters finds its script in argv.
type language struct {
	commands []string // without a version, in lower case
	inline   string   // letters of the flags that mean there is no script
	valued   []string // flags whose value is the next argument
	verbs    []string // words that may come before the script
}

var languages = []language{
	{
		commands: []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish"},
		inline:   "cns",
		valued:   []string{"-o", "+o", "-O", "+O", "--rcfile", "--init-file"},
	},
	{
		commands: []string{"node", "nodejs", "bun", "deno"},
		inline:   "cep",
		valued:   []string{"-r", "--require", "--import", "--loader", "--experimental-loader", "--preload", "-C", "--conditions", "--env-file", "--title", "--disable-warning"},
		verbs:    []string{"run", "x"},
	},
	{commands: []string{"python", "pypy"}, inline: "c", valued: []string{"-W", "-X"}},
	{commands: []string{"perl", "ruby"}, inline: "eE", valued: []string{"-I", "-r"}},
}

func languageOf(command string) *language {
	command = strings.ToLower(strings.TrimRight(command, "0123456789.-"))
	for i := range languages {
		if slices.Contains(languages[i].commands, command) {
			return &languages[i]
		}
	}
	return nil
}

// IsInterpreter reports whether a command, by its name or path, is a shell, node, bun, deno, Python, Perl or Ruby.
func IsInterpreter(command string) bool { return languageOf(filepath.Base(command)) != nil }

// otherShells are shells whose command lines are not read here.
var otherShells = []string{"csh", "tcsh", "nu", "xonsh", "elvish", "pwsh", "osh", "ysh", "yash", "murex"}

// Shell reports whether the process is a shell, with or without a script.
func (p Process) Shell() bool {
	name := filepath.Base(p.Executable())
	return slices.ContainsFunc([]string{p.Name, name}, func(name string) bool {
		return languageOf(name) == &languages[0] || slices.Contains(otherShells, name)
	})
}

// InteractiveShell reports a shell that has a terminal, and was given neither a script nor a command.
func (p Process) InteractiveShell() bool {
	if !p.Terminal || !p.Shell() {
		return false
	}
	args := p.Args()
	command := func(arg string) bool {
		return strings.HasPrefix(arg, "--command") || len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.Contains(arg, "c")
	}
	return len(args) > 0 && !slices.ContainsFunc(args[1:], command) && ScriptIn(append([]string{"sh"}, args[1:]...)) == ""
}

// ScriptIn gives the script or module that an interpreter's command line runs.
func ScriptIn(args []string) string {
	if len(args) == 0 {
		return ""
	}
	lang := languageOf(filepath.Base(args[0]))
	for i := 1; lang != nil && i < len(args); i++ {
		switch arg := args[i]; {
		case lang.runsNoScript(arg):
			return ""
		case lang.takesValue(arg):
			i++
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"), slices.Contains(lang.verbs, arg):
		default:
			return arg
		}
	}
	return ""
}

// takesValue also knows a flag at the end of a cluster, as in "-euo pipefail".
func (l *language) takesValue(arg string) bool {
	if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' && !slices.Contains(l.valued, arg[:2]) {
		arg = "-" + arg[len(arg)-1:]
	}
	return slices.Contains(l.valued, arg)
}

func (l *language) runsNoScript(arg string) bool {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		name, _, _ := strings.Cut(long, "=")
		return name == "eval" || name == "print" || name == "command" || name == "check"
	}
	if len(arg) > 2 && slices.Contains(l.valued, arg[:2]) {
		return false // a flag with its value attached
	}
	return arg == "-" || strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, l.inline)
}

// Script gives the real path of the script that the process runs, if it is a
// shell, node, bun, deno, Python, Perl or Ruby.
//
// The process may have changed directory since it started, so a relative path is tried against both its
// initial and its current directory. If those give different files, the script is unknown. If the initial
// directory is hidden, the file that a shell has open is used.
func (p Process) Script() string {
	script := ScriptIn(p.Args())
	if script == "" || filepath.IsAbs(script) {
		return realPath(script)
	}
	environ := p.Environ()
	if len(environ) == 0 {
		return p.openScript(script)
	}
	var found string
	for _, dir := range []string{Getenv(environ, "PWD"), p.Cwd()} {
		path := realPath(join("/", dir, script))
		if path != "" && found != "" && path != found {
			return ""
		}
		found = cmp.Or(found, path)
	}
	return found
}

// scriptDescriptors are where dash, ksh, zsh and bash keep their script open.
var scriptDescriptors = []int{10, 11, 12, 254, 255}

// openScript returns the one file that a shell has open and that a relative path may have led to, or "".
func (p Process) openScript(script string) (found string) {
	here := realPath(join("/", p.Cwd(), script))
	for _, fd := range scriptDescriptors {
		path := kernel.openFile(p.PID, fd)
		if path == "" || path == found || path != here && filepath.Base(path) != filepath.Base(script) {
			continue
		}
		if found != "" {
			return ""
		}
		found = path
	}
	return found
}

// realPath resolves an absolute path; for any other, or a missing file, it is empty.
func realPath(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	path, _ = filepath.EvalSymlinks(path)
	return path
}
