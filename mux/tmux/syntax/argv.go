// Package syntax parses tmux's command lines, its command language and its key names. It queries no server and has no policy.
//
// It is lenient. What tmux would reject is read as far as it goes, since
// another version of tmux may accept it.
package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// A Word is one argument: text, or commands in braces.
type Word struct {
	Text  string
	Block []Statement
}

// A Statement is a command's words, before its name is looked up.
type Statement struct {
	Words []Word
	Maybe bool // it is inside a %if
}

// Flags maps each flag that was given to its last value.
type Flags map[byte]string

// Has reports whether any of these flags was given.
func (f Flags) Has(letters string) bool {
	for i := range len(letters) {
		if _, given := f[letters[i]]; given {
			return true
		}
	}
	return false
}

// A Command is a statement whose name and flags have been read.
type Command struct {
	*Spec
	Flags Flags
	Args  []Word
}

// Texts returns the arguments' texts.
func (c Command) Texts() []string {
	texts := make([]string, len(c.Args))
	for i, arg := range c.Args {
		texts[i] = arg.Text
	}
	return texts
}

// Arg returns an argument's text, or "" if there are not so many.
func (c Command) Arg(i int) string {
	if i < len(c.Args) {
		return c.Args[i].Text
	}
	return ""
}

// Unknown returns the letters of the flags that [Table] does not list. It is empty if the command's entry lists no switches.
func (c Command) Unknown() string {
	var letters []byte
	for letter := range c.Flags {
		if c.Switches != "" && strings.IndexByte(c.ValueFlags+c.Switches, letter) < 0 {
			letters = append(letters, letter)
		}
	}
	slices.Sort(letters)
	return string(letters)
}

// Read reads the words that follow the command's name.
func (s *Spec) Read(words []Word) Command {
	flags, args := readFlags(words, s.ValueFlags)
	return Command{s, flags, args}
}

// readFlags reads as getopt does. Flags end at "--" or at the first other word.
func readFlags(words []Word, valueFlags string) (Flags, []Word) {
	flags := Flags{}
	for len(words) > 0 && len(words[0].Text) > 1 && words[0].Text[0] == '-' {
		cluster := words[0].Text[1:]
		words = words[1:]
		if cluster == "-" {
			break
		}
		for cluster != "" {
			letter, value := cluster[0], ""
			cluster = cluster[1:]
			if strings.IndexByte(valueFlags, letter) >= 0 {
				value, cluster = cluster, ""
				if value == "" && len(words) > 0 {
					value, words = words[0].Text, words[1:]
				}
			}
			flags[letter] = value
		}
	}
	return flags, words
}

// A Line is the arguments of one run of tmux.
type Line struct {
	Flags      Flags
	Statements []Statement
	// Echoless is whether -C was given twice, which needs a terminal.
	Echoless bool

	args []string
}

// ReadLine reads the arguments that follow the program's name.
func ReadLine(args []string) Line {
	words := make([]Word, len(args))
	for i, arg := range args {
		words[i].Text = arg
	}
	flags, rest := readFlags(words, "cfLST")
	line := Line{Flags: flags, args: args}
	controls := 0
	for _, word := range words[:len(words)-len(rest)] {
		if cluster, isFlag := strings.CutPrefix(word.Text, "-"); isFlag {
			controls += strings.Count(cluster[:strings.IndexAny(cluster+"c", "cfLST")], "C")
		}
	}
	line.Echoless = controls > 1
	line.Statements = Chain(rest)
	return line
}

// Unknown lists the line's flags that no known version of tmux has.
func (l Line) Unknown() (flags []string) {
	for letter := range l.Flags {
		if strings.IndexByte("2cCDdfhlLNqSTuUvV", letter) < 0 {
			flags = append(flags, "-"+string(rune(letter)))
		}
	}
	slices.Sort(flags)
	return flags
}

// MayHideTyping reports whether an unknown flag may have taken a value, so that the command is a later word, which types
// or holds other commands.
func (l Line) MayHideTyping() bool {
	return len(l.Unknown()) > 0 && slices.ContainsFunc(l.args, func(arg string) bool {
		spec := Lookup(arg)
		return spec != nil && (spec.Role == Types || spec.Role == NestsCommands || spec.Role == Spawns)
	})
}

// Chain splits arguments into commands. An argument that ends in ";" ends its command, unless a backslash escapes the ";".
func Chain(words []Word) []Statement {
	var statements []Statement
	var now []Word
	for i, word := range words {
		text, ends := strings.CutSuffix(word.Text, ";")
		if before, escaped := strings.CutSuffix(text, `\`); ends && escaped {
			text, ends = before+";", false
		}
		if text != "" || !ends {
			now = append(now, Word{text, word.Block})
		}
		if (ends || i == len(words)-1) && len(now) > 0 {
			statements, now = append(statements, Statement{Words: now}), nil
		}
	}
	return statements
}

// Argv formats a chain of commands as tmux's arguments. A word that ends in ";" is escaped, so it does not end its command.
func Argv(commands ...[]string) []string {
	var args []string
	for i, command := range commands {
		if i > 0 {
			args = append(args, ";")
		}
		for _, word := range command {
			if before, found := strings.CutSuffix(word, ";"); found {
				word = before + `\;`
			}
			args = append(args, word)
		}
	}
	return args
}

// Quote formats a chain of commands as one line of tmux's command language.
func Quote(commands ...[]string) string {
	var line strings.Builder
	for i, command := range commands {
		if i > 0 {
			line.WriteString("; ")
		}
		for _, word := range command {
			line.WriteByte('"')
			for _, c := range []byte(word) {
				if c < ' ' || c > '~' || strings.IndexByte(`"\$~`, c) >= 0 {
					fmt.Fprintf(&line, `\%03o`, c)
				} else {
					line.WriteByte(c)
				}
			}
			line.WriteString(`" `)
		}
	}
	return line.String()
}
