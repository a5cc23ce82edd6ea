package guard

import (
	"path/filepath"
	"strings"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
)

// verbs returns the arguments of a call to panetalk that are not flags, or
// nil if it is another program's call, or only asks for help.
func verbs(args []string) []string {
	if filepath.Base(args[0]) != "panetalk" {
		return nil
	}
	var words []string
	for i, arg := range args[1:] {
		switch {
		case arg == "--":
			return append(words, args[i+2:]...)
		case len(words) > 0 && words[0] == "run":
			return words
		case arg == "--help" || arg == "-h":
			return nil
		case !strings.HasPrefix(arg, "-"):
			words = append(words, arg)
		}
	}
	return words
}

func subcommand(args []string) string {
	if words := verbs(args); len(words) > 0 {
		return words[0]
	}
	return ""
}

// personsControl returns the control that a command is, such as "link invite",
// or "" if it is none.
func personsControl(args []string) string {
	words := append(verbs(args), "", "")
	switch words[0] {
	case "allow", "approve", "deny", "revoke", "pause", "resume":
		return words[0]
	}
	switch pair := words[0] + " " + words[1]; pair {
	case "relay approve", "link invite", "link join", "link revoke", "link serve":
		return pair
	}
	return ""
}

// speech returns the command, such as "thread send", with which the arguments
// would write to an agent, start one or read a thread in the name of whoever runs
// them, or "".
func speech(args []string) string {
	words := append(verbs(args), "", "")
	switch words[0] {
	case "send", "talk", "reply", "ask", "spawn":
		return words[0]
	case "thread":
		if words[1] != "" && words[1] != "list" {
			return "thread " + words[1]
		}
	}
	return ""
}

// typedControl returns the first of the person's controls that the keys spell:
// for a shell, for a harness's shell escape (!), or for its /talk.
func typedControl(keys typing.Keys) string {
	for _, text := range []string{keys.Lines(), keys.Text()} {
		var script strings.Builder
		for line := range strings.Lines(text) {
			line = strings.TrimLeft(line, " !")
			first, rest, _ := strings.Cut(line, " ")
			if len(first) > 1 && strings.IndexByte("/$", first[0]) >= 0 && typing.IsTalk(first[1:]) {
				line = "panetalk " + rest
			}
			script.WriteString(line)
		}
		for _, command := range shell.Script(script.String()) {
			if control := personsControl(command.Args); control != "" {
				return control
			}
		}
	}
	return ""
}
