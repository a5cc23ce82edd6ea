package zellij

import (
	"cmp"
	"slices"
	"strings"
)

// A Line is a command line of zellij, or of one of its commands.
type Line struct {
	// Options are those before the first word, by their long names. One that takes no value has "".
	Options map[string]string
	// Words are the rest.
	Words []string
	// Unknown is set if an option was not listed, so that it may have taken the first word for its value.
	Unknown bool
}

// An Option is one that [ReadOptions] knows.
type Option struct {
	Long   string
	Short  byte
	Valued bool
}

var globalOptions = []Option{
	{"--session", 's', true}, {"--layout", 'l', true}, {"--new-session-with-layout", 'n', true}, {"--config", 'c', true},
	{"--layout-string", 0, true}, {"--config-dir", 0, true}, {"--data-dir", 0, true}, {"--max-panes", 0, true},
	{"--server", 0, true}, {"--debug", 'd', false}, {"--help", 'h', false}, {"--version", 'V', false},
}

// ReadLine reads a whole command line, which begins with the program.
func ReadLine(argv []string) Line { return ReadOptions(argv[min(1, len(argv)):], globalOptions) }

// ReadOptions reads options up to the first word, in all the ways that Zellij takes
// them: --name value, --name=value, -n value, -nvalue, -n=value, and -ab for -a -b.
func ReadOptions(args []string, known []Option) Line {
	line := Line{Options: map[string]string{}}
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && args[0] != "--" {
		arg := args[0]
		args = args[1:]
		name, value, joined := strings.Cut(arg, "=")
		if arg[1] != '-' {
			name, value, joined = arg[:2], strings.TrimPrefix(arg[2:], "="), len(arg) > 2
		}
		at := slices.IndexFunc(known, func(o Option) bool { return name == o.Long || name == "-"+string(o.Short) })
		switch {
		case at < 0:
			line.Unknown = true
			continue
		case known[at].Valued && !joined && len(args) > 0:
			value, args = args[0], args[1:]
		case !known[at].Valued && joined && arg[1] != '-':
			value, args = "", append([]string{"-" + value}, args...)
		}
		line.Options[known[at].Long] = value
	}
	line.Words = args
	return line
}

// Has reports whether an option was given.
func (l Line) Has(option string) bool {
	_, given := l.Options[option]
	return given
}

// Command returns the first word, or "".
func (l Line) Command() string {
	if len(l.Words) == 0 {
		return ""
	}
	return l.Words[0]
}

// IsClient reports whether the line opens Zellij's screen, in a new session or a running one.
func (l Line) IsClient() bool {
	return slices.Contains([]string{"", "attach", "a", "options"}, l.Command())
}

// Attach returns the line of an attach command, and the zero Line for any other.
func (l Line) Attach() Line {
	if l.Command() != "attach" && l.Command() != "a" {
		return Line{}
	}
	return ReadOptions(l.Words[1:], []Option{
		{"--create", 'c', false}, {"--create-background", 'b', false}, {"--force-run-commands", 'f', false}, {"--index", 0, true},
	})
}

// Session returns the name of the session that the line is for, or "".
func (l Line) Session() string { return cmp.Or(l.Attach().Command(), l.Options["--session"]) }
