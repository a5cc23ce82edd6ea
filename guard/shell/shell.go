// Package shell finds the programs that a shell script would start. It runs
// nothing and reads no file, so it sees only what the script spells out.
package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"panetalk/guard/typing"
)

// unseen stands in a word for the value of an unknown variable or a substitution.
const unseen = string(typing.Unseen)

const maxDepth = typing.MaxDepth

// A Command is one program that would be started.
type Command struct {
	Args []string
	// Input is its standard input where the script spells that out, else Unseen.
	Input string
	// Fed is whether the script gives it input, by a pipe or a redirection.
	Fed bool
	// Strayed is whether the script may have changed TMUX for it, and Socket what
	// that then names: nothing, if tmux would pick the default server.
	Strayed bool
	Socket  string
	// Dir is where the script's cd commands have led, from where it began.
	Dir string
	// Writes lists the files that its output is redirected to.
	Writes []string
}

// Program is the name of the command's program, without its folder.
func (c Command) Program() string { return filepath.Base(c.Args[0]) }

// Within finds a path from a folder, which may be relative too, or empty.
func Within(dir, path string) string {
	if dir == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "~/") {
		return path
	}
	return dir + "/" + path
}

// ExpandHome fills in the ~ with which a path may start.
func ExpandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}

// Script lists the commands of a script: those in lists, pipes, loops and
// substitutions, those behind wrappers such as env, and those given to sh -c.
func Script(text string) []Command {
	var f finder
	f.script(text, nil, 0)
	return f.found
}

// Exec is like [Script] for a program that is started with no shell.
func Exec(args []string) []Command {
	var f finder
	f.command(args, unseen, 0)
	return f.found
}

type finder struct {
	found   []Command
	work    int
	strayed bool
	socket  string
	dir     string
	now     simple // the command that is being read
}

// giveUp notes that past a limit anything may be run.
func (f *finder) giveUp() {
	f.found = append(f.found, Command{Args: []string{"tmux", unseen}, Input: unseen})
}

// script reads text, with parameters as $0, $1 and so on.
func (f *finder) script(text string, parameters []string, depth int) {
	const mostWork = 8 << 20 // bytes; variables can make a script grow at each level
	if f.work += len(text); depth > maxDepth || f.work > mostWork {
		f.giveUp()
		return
	}
	l := lexer{rest: text, variables: map[string]string{"HOME": os.Getenv("HOME"), "HERDR_BIN_PATH": "herdr"}}
	for i, value := range parameters {
		l.variables[strconv.Itoa(i)] = value
	}
	l.list(0)
	f.work += l.repeated
	if l.tooDeep {
		f.giveUp()
	}
	for i, c := range l.commands {
		input := c.input
		if input == "" && c.piped {
			input = output(l.commands[i-1])
		}
		if input == "" {
			input = unseen
		}
		f.now = c
		f.command(c.words, input, depth)
	}
}

func (f *finder) command(args []string, input string, depth int) {
	f.stray(args)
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
		Args: args, Input: input, Fed: f.now.fed,
		Strayed: f.strayed, Socket: f.socket, Dir: f.dir, Writes: f.now.writes,
	})
	switch program := filepath.Base(args[0]); {
	case isShell(program) || (program == unseen || program == "flock") && slices.ContainsFunc(args, isDashC):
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
		f.wrapped(fromXargs(args), unseen, depth)
	case !isFollowed(program) && !onlyMentions(program):
		f.wrapped(args, input, depth)
	}
}

// stray notes a command that may change TMUX.
func (f *finder) stray(args []string) {
	for i, word := range args {
		if value, set := strings.CutPrefix(word, "TMUX="); set {
			f.strayed = true
			f.socket, _, _ = strings.Cut(value, ",")
		} else if among(word, "TMUX -uTMUX") || word == "-i" && i == 1 && args[0] == "env" {
			f.strayed = true
		}
	}
}

// enter follows a cd. The end of a subshell does not undo it.
func (f *finder) enter(dir string, home bool) {
	const longestPath = 4096
	if home {
		dir = "~/"
	}
	if f.dir = Within(f.dir, dir); dir == "-" || len(f.dir) > longestPath {
		f.dir = unseen
	}
}

// shell follows the script that a shell is given with -c or as its input.
func (f *finder) shell(args []string, input string, depth int) {
	at := slices.IndexFunc(args, isDashC)
	if at < 0 {
		f.script(strings.TrimPrefix(input, unseen), nil, depth+1)
	} else if rest := operands(args[at:]); len(rest) > 0 {
		f.script(rest[0], rest[1:], depth+1)
	}
}

// wrapped follows a program that is named among another's arguments. Wrappers
// are too many to list (env, nohup, timeout, direnv exec, find -exec), so any
// program counts as one unless it is known only to mention its arguments.
//
// Behind a program that is not known for a wrapper, a name counts only if words
// are spelt out after it: `cargo install herdr` and `cp tmux "$DIR"` run neither.
func (f *finder) wrapped(args []string, input string, depth int) {
	known, rest := isWrapper(filepath.Base(args[0])), operands(args)
	if known && len(rest) == len(args)-1 { // with no flags, whose values could pass for it, the program is the next word
		f.command(rest, input, depth+1)
		return
	}
	for i := 1; i < len(args); i++ {
		program := filepath.Base(args[i])
		spelt := i+1 < len(args) && !strings.Contains(args[i+1], unseen)
		if !isAssignment(args[i]) && (isShell(program) || program == "xargs" || isFollowed(program) && (known || spelt)) {
			f.command(args[i:], input, depth+1)
			return
		}
	}
	if known {
		f.command(rest, input, depth+1)
	}
}

// fromXargs puts Unseen where xargs would put its input.
func fromXargs(args []string) []string {
	for i, arg := range args[:len(args)-1] {
		mark, found := strings.CutPrefix(arg, "-I")
		if !found && arg != "-i" {
			continue
		}
		if arg == "-i" {
			mark = "{}"
		} else if mark == "" {
			mark = args[i+1]
		}
		filled := slices.Clone(args)
		for j := i + 1; j < len(args) && mark != ""; j++ {
			filled[j] = strings.ReplaceAll(args[j], mark, unseen)
		}
		return filled
	}
	return append(slices.Clone(args), unseen)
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

func isFollowed(program string) bool { return among(program, "tmux herdr panetalk") }

func isShell(program string) bool { return among(program, "sh bash dash zsh ksh ash fish su script") }

// isWrapper lists the commonest wrappers, behind which any program is reported.
func isWrapper(program string) bool {
	return among(program, "exec command env nohup setsid nice time timeout stdbuf sudo npx bunx uvx xargs")
}

// onlyMentions lists programs that do not run their arguments, or not here.
func onlyMentions(program string) bool {
	return among(program, "echo printf grep egrep rg ag git man which type pgrep cat less vi vim nvim "+
		": true cd ls for case ssh mosh docker podman kubectl")
}
