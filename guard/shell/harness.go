package shell

import (
	"slices"
	"strings"

	"panetalk/guard/typing"
	"panetalk/harness"
)

// InitialPrompts lists what may be a first prompt for a harness that the commands
// start, also behind a wrapper. Harnesses differ in their flags, so every
// argument is listed; a file or an input that would be read is Unseen.
func InitialPrompts(commands []Command) []typing.Keys {
	var openings []typing.Keys
	for _, c := range commands {
		at := slices.IndexFunc(c.Args, func(word string) bool { return harness.OfCommand(word) != "" })
		if at < 0 || onlyMentions(c.Program()) {
			continue
		}
		if c.HasStdin {
			openings = append(openings, typing.UnknownText)
		}
		for _, arg := range c.Args[at+1:] {
			switch _, value, valued := strings.Cut(arg, "="); {
			case strings.Contains(arg, unknownText) || strings.HasPrefix(arg, "@"):
				openings = append(openings, typing.UnknownText)
			case strings.HasPrefix(arg, "--") && valued && value != "":
				openings = append(openings, typing.Keys(value), typing.Keys(arg))
			case arg != "" && (arg[0] != '-' || strings.ContainsAny(arg, " \n")):
				openings = append(openings, typing.Keys(arg))
			}
		}
	}
	return openings
}
