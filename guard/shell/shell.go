// Package shell finds the programs that a shell script would start. It runs nothing and opens no file, so it
// sees only the script's literal text.
package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"panetalk/guard/typing"
)

// unknownText is the placeholder, within a word, for the value of an unknown variable or a substitution.
const unknownText = string(typing.UnknownText)

const maxDepth = typing.MaxDepth

// Panetalk is the one program besides the multiplexers that a [Reader] looks for.
const Panetalk = "panetalk"

// A Reader reads scripts. It finds calls to panetalk and the multiplexers even behind unknown wrappers and in other languages.
type Reader struct {
	Multiplexers []Multiplexer
}

// A Multiplexer is a program that a [Reader] looks for.
type Multiplexer struct {
	Name      string
	Variables []string // those that hold its path
}

// IsMuxOrPanetalk reports whether a program is a multiplexer or panetalk.
func (r Reader) IsMuxOrPanetalk(program string) bool {
	return program == Panetalk || slices.ContainsFunc(r.Multiplexers, func(m Multiplexer) bool { return m.Name == program })
}

// A Command is one program that would be started.
type Command struct {
	Args []string
	// Input is its standard input if the script gives that literally, and otherwise [typing.UnknownText].
	Input string
	// HasStdin is whether the script gives it input, by a pipe or a redirection.
	HasStdin bool
	// Guessed is set if it only appears among the arguments of a program that is not a known wrapper.
	Guessed bool
	// Background is whether the shell goes on without waiting for it.
	Background bool
	// Submitted is whether its line has ended, and After is the text that follows that line.
	Submitted bool
	After     string
	// Dir is the working directory after the script's cd commands, relative to where the script began unless absolute.
	Dir string
	// Writes lists the files that its output is redirected to.
	Writes []string

	changes *change
}

// A change is a change that the script may have made to the environment. An empty name means that it was cleared.
type change struct {
	name, value string
	earlier     *change
}

// Variable reports whether the script may have changed a variable for the command, and gives its last value.
func (c Command) Variable(name string) (value string, changed bool) {
	for at := c.changes; at != nil; at = at.earlier {
		if at.name == name && at.value != "" {
			return at.value, true
		}
		changed = changed || at.name == name || at.name == ""
	}
	return "", changed
}

// Program is the name of the command's program, without its folder.
func (c Command) Program() string { return filepath.Base(c.Args[0]) }

// ResolvePath resolves path against dir, which may itself be relative or empty.
func ResolvePath(dir, path string) string {
	if dir == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "~/") {
		return path
	}
	return dir + "/" + path
}

// ExpandHome expands a leading ~/ in a path.
func ExpandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}

// Script lists the commands of a script: those in lists, pipes, loops and
// substitutions, those behind wrappers such as env, and those given to sh -c.
func (r Reader) Script(text string) []Command {
	f := finder{Reader: r}
	f.script(text, nil, 0)
	return f.found
}

// Exec is like [Reader.Script] for a program that is started with no shell.
func (r Reader) Exec(args []string) []Command {
	f := finder{Reader: r}
	f.command(args, unknownText, 0)
	return f.found
}

type finder struct {
	Reader
	found    []Command
	work     int
	changes  *change
	guessing bool
	dir      string
	now      simple // the command that is being read
}

// giveUp is called when a limit is exceeded. It assumes that every multiplexer is run with unknown arguments.
func (f *finder) giveUp() {
	for _, m := range f.Multiplexers {
		f.found = append(f.found, Command{Args: []string{m.Name, unknownText}, Input: unknownText})
	}
}

// script reads text, with parameters as $0, $1 and so on.
func (f *finder) script(text string, parameters []string, depth int) {
	const mostWork = 8 << 20 // bytes; variables can make a script grow at each level
	f.work += len(text)
	if depth > maxDepth || f.work > mostWork {
		f.giveUp()
		return
	}
	l := lexer{rest: text, variables: map[string]string{"HOME": os.Getenv("HOME")}}
	for _, m := range f.Multiplexers {
		for _, name := range m.Variables {
			l.variables[name] = m.Name
		}
	}
	for i, value := range parameters {
		l.variables[strconv.Itoa(i)] = value
	}
	l.list(0)
	f.work += l.repeated
	if l.tooDeep {
		f.giveUp()
	}
	outer := f.now
	for i, c := range l.commands {
		input := c.input
		if input == "" && c.piped {
			input = output(l.commands[i-1])
		}
		if input == "" {
			input = unknownText
		}
		if depth > 0 { // it is part of the line that holds the script
			c.submitted, c.after, c.background = outer.submitted, outer.after, c.background || outer.background
		}
		f.now = c
		f.command(c.words, input, depth)
	}
}

func (f *finder) command(args []string, input string, depth int) {
	f.recordChanges(args)
	for len(args) > 0 && (isKeyword(args[0]) || isAssignment(args[0])) {
		args = args[1:]
	}
	if len(args) == 0 {
		return
	}
	if depth > maxDepth {
		f.giveUp()
		return
	}
	f.found = append(f.found, Command{
		Args: args, Input: input, HasStdin: f.now.fed, Background: f.now.background, Submitted: f.now.submitted, After: f.now.after,
		Dir: f.dir, Writes: f.now.writes, Guessed: f.guessing, changes: f.changes,
	})
	switch program := filepath.Base(args[0]); {
	case isShell(program) || (program == unknownText || program == "flock") && slices.ContainsFunc(args, isDashC):
		f.shell(args, input, depth)
	case program == "eval" || program == "watch" || program == "trap" || program == "env" && slices.Index(args, "-S") == 1:
		f.script(strings.Join(operands(args), " "), nil, depth+1)
	case program == "command" && len(args) > 1 && among(args[1], "-v -V"): // it only looks the name up
	case program == "cd" || program == "pushd":
		f.enter(args[len(args)-1], len(args) == 1)
	case isInterpreter(program):
		for _, code := range append(slices.Clip(args[1:]), input) {
			f.inline(code, depth)
		}
		f.wrapped(args, input, depth)
	case program == "xargs":
		f.wrapped(fromXargs(args), unknownText, depth)
	case !f.IsMuxOrPanetalk(program) && !onlyMentions(program):
		f.wrapped(args, input, depth)
	}
}

// recordChanges records each word that may set or unset a variable: NAME=value, or a NAME in capitals, as for unset and env -u.
func (f *finder) recordChanges(args []string) {
	for i, word := range args {
		name, value, set := assignment(word)
		if !set {
			name = strings.TrimPrefix(word, "-u")
		}
		switch {
		case word == "-i" && i == 1 && args[0] == "env":
			f.changes = &change{earlier: f.changes}
		case set || name != "" && NameLength(name) == len(name) && name == strings.ToUpper(name):
			f.changes = &change{name, value, f.changes}
		}
	}
}

// enter follows a cd. The end of a subshell does not undo it.
func (f *finder) enter(dir string, home bool) {
	const longestPath = 4096
	if home {
		dir = "~/"
	}
	f.dir = ResolvePath(f.dir, dir)
	if dir == "-" || len(f.dir) > longestPath {
		f.dir = unknownText
	}
}

// shell follows the script that a shell is given with -c or as its input.
func (f *finder) shell(args []string, input string, depth int) {
	at := slices.IndexFunc(args, isDashC)
	if at < 0 {
		f.script(strings.TrimPrefix(input, unknownText), nil, depth+1)
	} else if rest := operands(args[at:]); len(rest) > 0 {
		f.script(rest[0], rest[1:], depth+1)
	}
}

// wrapped follows a program that is named among another's arguments. Wrappers
// are too many to list (env, nohup, timeout, direnv exec, find -exec), so any
// program counts as one unless it is known only to mention its arguments.
//
// After a program that is not a known wrapper, a name counts only if a literal argument follows it: neither `cargo install NAME`
// nor `cp NAME "$DIR"` runs NAME.
func (f *finder) wrapped(args []string, input string, depth int) {
	known, rest := isWrapper(filepath.Base(args[0])), operands(args)
	if known && len(rest) == len(args)-1 { // with no flags, and so no flag values, the program is the next word
		f.command(rest, input, depth+1)
		return
	}
	for i := 1; i < len(args); i++ {
		program := filepath.Base(args[i])
		spelt := i+1 < len(args) && !strings.Contains(args[i+1], unknownText)
		if !isAssignment(args[i]) && (isShell(program) || program == "xargs" || f.IsMuxOrPanetalk(program) && (known || spelt)) {
			before := f.guessing
			f.guessing = before || !known
			f.command(args[i:], input, depth+1)
			f.guessing = before
			return
		}
	}
	if known {
		f.command(rest, input, depth+1)
	}
}

// fromXargs puts unknownText where xargs would put its input.
func fromXargs(args []string) []string {
	for i, arg := range args[:len(args)-1] {
		placeholder, found := strings.CutPrefix(arg, "-I")
		if !found && arg != "-i" {
			continue
		}
		if arg == "-i" {
			placeholder = "{}"
		} else if placeholder == "" {
			placeholder = args[i+1]
		}
		filled := slices.Clone(args)
		for j := i + 1; j < len(args) && placeholder != ""; j++ {
			filled[j] = strings.ReplaceAll(args[j], placeholder, unknownText)
		}
		return filled
	}
	return append(slices.Clone(args), unknownText)
}

// operands is what follows a program's leading flags and numbers.
func operands(args []string) []string {
	args = args[1:]
	for len(args) > 0 && args[0] != "" && strings.IndexByte("-0123456789", args[0][0]) >= 0 {
		args = args[1:]
	}
	return args
}

func isAssignment(word string) bool {
	_, _, ok := assignment(word)
	return ok
}

func isDashC(word string) bool {
	return len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.Contains(word, "c")
}

func among(word, list string) bool {
	return !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

func isKeyword(word string) bool { return among(word, "! { } if then elif else while until do") }

func isShell(program string) bool { return among(program, "sh bash dash zsh ksh ash fish su script") }

// isWrapper reports whether a program is a common wrapper. Any program run through one is listed.
func isWrapper(program string) bool {
	return among(program, "exec command env nohup setsid nice time timeout stdbuf sudo npx bunx uvx xargs")
}

// onlyMentions reports whether a program does not run its arguments, or runs them only elsewhere (ssh, docker).
func onlyMentions(program string) bool {
	return among(program, "echo printf grep egrep rg ag git man which type pgrep cat less vi vim nvim "+
		": true cd ls for case ssh mosh docker podman kubectl")
}
