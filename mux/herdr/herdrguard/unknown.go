package herdrguard

import (
	"slices"
	"strings"

	"panetalk/guard/typing"
)

// quietGroups are the groups of commands that have nothing to do with a pane's input.
const quietGroups = "tab workspace worktree session plugin integration notification api status server config channel completion"

// quietVerbs are those that type nothing, in the groups that can.
var quietVerbs = [...]struct{ group, verbs string }{
	{"pane", "list get current read process-info layout neighbor edges focus resize zoom rename split swap move close input " +
		"wait-output report-agent report-agent-session release-agent report-metadata"},
	{"agent", "list get read rename focus wait explain"},
	{"terminal", "title observe"},
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func isOption(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// unknownOption returns an option among a typing command's arguments that herdr 0.8 does not have there, or "".
func (c command) unknownOption(args []string) string {
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		switch {
		case i > 0 && (c.options == "" || arg == "--"):
			return ""
		case i == 1 && c.name == "agent prompt": // its text
		case isOption(arg) && (i == 0 || !isHelpFlag(arg) && !among(name, c.options)):
			return name
		}
	}
	return ""
}

// parseUnknown reads a call that is not one of the typing commands as herdr 0.8 spells them. Another version may have
// more options before or within a command's name, and more verbs.
func parseUnknown(args []string) (Call, bool) {
	if among(args[0], quietGroups) || onlyPrints(args[0]) {
		return Call{}, false
	}
	for at, word := range args {
		for _, quiet := range quietVerbs {
			if word != quiet.group {
				continue
			}
			call, types := parseVerb(args[at+1:], quiet.verbs)
			if types && at > 0 {
				option, _, _ := strings.Cut(args[0], "=")
				call = Call{Keys: typing.UnknownText, unknown: option}
			}
			if types || at == 0 {
				return call, types
			}
		}
	}
	return Call{}, false
}

// parseVerb assumes that any verb not listed in quiet types into the pane that it names.
func parseVerb(args []string, quiet string) (Call, bool) {
	if len(args) > 0 && args[0] == "session" {
		args = args[1:]
	}
	if len(args) < 2 || among(args[0], quiet) || isHelp(args[0]) || isHelpFlag(args[1]) {
		return Call{}, false
	}
	if at := slices.IndexFunc(args[:2], isOption); at >= 0 {
		return Call{Keys: typing.UnknownText, unknown: args[at]}, true
	}
	return Call{Keys: typing.UnknownText, kind: byAnyName, target: args[1]}, true
}
