package herdrguard

import (
	"slices"
	"strings"

	"panetalk/guard/typing"
)

// Each of the read functions below is given at least one argument.

func readText(args []string) (string, typing.Keys, bool) {
	return args[0], typing.Keys(strings.Join(args[1:], " ")), len(args) > 1
}

func readLine(args []string) (string, typing.Keys, bool) {
	target, keys, ok := readText(args)
	return target, keys + typing.Enter, ok
}

func readKeys(args []string) (string, typing.Keys, bool) {
	var keys strings.Builder
	for _, name := range args[1:] {
		keys.WriteString(string(key(name)))
	}
	return args[0], typing.Keys(keys.String()), len(args) > 1
}

// readPrompt takes one argument as the text; what follows are options.
func readPrompt(args []string) (string, typing.Keys, bool) { return readLine(args[:min(len(args), 2)]) }

// readAttach reports false for a request for help. As the first argument, though, "help" may be an agent's name.
func readAttach(args []string) (string, typing.Keys, bool) {
	return args[0], typing.UnknownText, !slices.ContainsFunc(args[1:], isHelp)
}

// readStart gives the command line that herdr types to start an agent.
func readStart(args []string) (string, typing.Keys, bool) {
	options := map[string]string{}
	rest := args[1:]
	for ; len(rest) > 1 && rest[0] != "--"; rest = rest[2:] {
		options[rest[0]] = rest[1]
	}
	line := []string{options["--kind"]}
	for _, arg := range rest[min(len(rest), 1):] {
		line = append(line, "'"+strings.ReplaceAll(arg, "'", `'\''`)+"'")
	}
	pane := options["--pane"]
	return pane, typing.Keys(strings.Join(line, " ")) + typing.Enter, pane != "" && line[0] != ""
}
