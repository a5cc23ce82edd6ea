package harness

import (
	"cmp"
	"slices"
	"strings"

	"panetalk/place"
)

// flagName returns the start of a word that names a flag, such as --name or -n, or "". A regexp here would slow every guard's start.
func flagName(word string) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	name := strings.TrimSuffix(word, strings.TrimLeft(word, letters+"0123456789_-"))
	switch {
	case len(name) > 2 && name[:2] == "--" && name[2] != '-':
		return name
	case len(name) > 1 && name[0] == '-' && strings.Contains(letters, name[1:2]):
		return name[:2]
	}
	return ""
}

// Flags splits a harness's command line. limits are the flags of [Spec.RestrictingFlags], with their
// values. others are the names of its other flags, but not their values, which may be secrets or prompts.
func (s Spec) Flags(args []string) (limits, others []string) {
	if len(args) > 0 && place.IsInterpreter(args[0]) {
		args = args[max(0, slices.Index(args, place.ScriptIn(args))):]
	}
	for len(args) > 0 && args[0] != "--" {
		word := args[0]
		args = args[1:]
		name := flagName(word)
		values := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
		if values < 0 {
			values = len(args)
		}
		switch takes := s.takes(name); {
		case name == "" || slices.Contains(s.Resume, name):
		case takes == "" || (takes != "nothing" && word == name && values == 0):
			others = append(others, name)
		case takes == "nothing" || word != name:
			limits = append(limits, word)
		case takes == "VALUE":
			limits = append(limits, word, args[0])
		default:
			limits = append(append(limits, word), args[:values]...)
		}
	}
	return limits, others
}

// takes says what follows a flag of [Spec.RestrictingFlags]: "nothing", "VALUE" or "VALUES". For any other it is "".
func (s Spec) takes(flag string) string {
	for _, usage := range s.RestrictingFlags {
		if names, value, _ := strings.Cut(usage, " "); slices.Contains(strings.Split(names, "|"), flag) {
			return cmp.Or(value, "nothing")
		}
	}
	return ""
}
