package shell

import (
	"slices"
	"strings"

	"panetalk/guard/typing"
	"panetalk/harness"
)

// InitialPrompts lists the possible initial prompts for any harness that the commands start, directly or
// through a wrapper. Harnesses differ in their flags, so every argument is listed. A prompt read from a file
// or standard input is [typing.UnknownText].
func InitialPrompts(commands []Command) []typing.Keys {
	var prompts []typing.Keys
	for _, c := range commands {
		at := slices.IndexFunc(c.Args, func(word string) bool { return harness.OfCommand(word) != "" })
		if at < 0 || onlyMentions(c.Program()) {
			continue
		}
		if c.HasStdin {
			prompts = append(prompts, typing.UnknownText)
		}
		for _, arg := range c.Args[at+1:] {
			switch _, value, valued := strings.Cut(arg, "="); {
			case strings.Contains(arg, unknownText) || strings.HasPrefix(arg, "@"):
				prompts = append(prompts, typing.UnknownText)
			case strings.HasPrefix(arg, "--") && valued && value != "":
				prompts = append(prompts, typing.Keys(value), typing.Keys(arg))
			case arg != "" && (arg[0] != '-' || strings.ContainsAny(arg, " \n")):
				prompts = append(prompts, typing.Keys(arg))
			}
		}
	}
	return prompts
}
