package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// InFile lists the commands of the shell script that a command runs, as `sh FILE` or by its path.
// read gives the text of a file, or "". For any other command it returns nil.
func (r Reader) InFile(c Command, read func(path string) string) []Command {
	args, byShell := c.Args, isShell(c.Program()) || among(c.Args[0], ". source")
	if byShell {
		args = operands(args)
	}
	if len(args) == 0 || byShell && slices.ContainsFunc(c.Args[:len(c.Args)-len(args)], isDashC) ||
		!byShell && !strings.Contains(args[0], "/") {
		return nil
	}
	text := read(ResolvePath(c.Dir, args[0]))
	first, _, _ := strings.Cut(text, "\n")
	interpreter, hasOne := strings.CutPrefix(first, "#!")
	namesShell := slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool { return isShell(filepath.Base(word)) })
	if !byShell && hasOne && !namesShell || strings.Contains(text, "\x00") {
		return nil
	}
	f := finder{Reader: r, dir: c.Dir, changes: c.changes}
	f.script(text, args, 0)
	return f.found
}

// taskFiles lists the file that each task runner reads by default.
var taskFiles = []struct{ programs, file string }{
	{"make gmake", "Makefile"}, {"just", "justfile"}, {"npm pnpm yarn bun", "package.json"},
}

// Sources gives the texts of the files whose code a command may run, in any language: its program, what a shell or an
// interpreter is given, any other argument that starts with #!, and a task runner's file. read gives a file's text, or "".
func (c Command) Sources(read func(path string) string) (texts []string) {
	if onlyMentions(c.Args[0]) {
		return nil
	}
	runsFiles := isShell(c.Program()) || isInterpreter(c.Program()) || among(c.Args[0], ". source")
	for i, arg := range c.Args {
		text := read(ResolvePath(c.Dir, ExpandHome(arg)))
		if strings.HasPrefix(text, "#!") || i > 0 && runsFiles || i == 0 && strings.Contains(arg, "/") {
			texts = append(texts, text)
		}
	}
	for _, runner := range taskFiles {
		if among(c.Program(), runner.programs) {
			texts = append(texts, read(ResolvePath(c.Dir, runner.file)))
		}
	}
	return texts
}
