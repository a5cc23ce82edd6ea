// Package herdrguard parses herdr's command lines for the guard: it works out which keys a command would
// send, and asks the server where they would land.
//
// [Parse] reads the arguments and does no I/O. [Call.Plan] asks the server. Package guard decides what is allowed.
package herdrguard

import (
	"slices"
	"strings"

	"panetalk/guard/typing"
)

// A targetKind is one of herdr's ways to name a pane. Each accepts different forms.
type targetKind int

const (
	byPane      targetKind = iota + 1 // any id that a pane has or had
	byIdleShell                       // the same, but herdr refuses a pane with an agent
	byAgent                           // an agent's name, or its pane's id
	byTerminal                        // a terminal's or pane's id, or an agent's name or kind
	byAnyName                         // any of those
	anyPane                           // the full screen, which reaches them all
)

// A command is a herdr command that can send keys to a pane.
type command struct {
	name   string
	target targetKind
	// read takes the arguments after the name. It reports false for those that
	// herdr would answer with its usage.
	read func(args []string) (target string, keys typing.Keys, ok bool)
	// screen is whether it talks to the socket that carries the screen.
	screen bool
	// streams is whether the keys come as JSON lines on standard input.
	streams bool
	// options are those that it takes after the target. If this is empty, the words there are text.
	options string
}

var commands = []command{
	{name: "pane send-text", target: byPane, read: readText},
	{name: "pane send-keys", target: byPane, read: readKeys, options: " "},
	{name: "pane run", target: byPane, read: readLine},
	{name: "agent prompt", target: byAgent, read: readPrompt, options: "--wait --until --timeout"},
	{name: "agent send-keys", target: byAgent, read: readKeys, options: " "},
	{name: "agent start", target: byIdleShell, read: readStart, options: "--kind --pane --timeout"},
	{name: "agent attach", target: byAgent, read: readAttach},
	{name: "terminal attach", target: byTerminal, read: readAttach, screen: true},
	{name: "terminal session control", target: byTerminal, read: readAttach, screen: true, streams: true},
}

// A Call is a command line that can type.
type Call struct {
	// Keys is what it types: [typing.UnknownText] if they come from a terminal or a stream.
	Keys typing.Keys
	// Streams is whether they come on standard input, for [Input] to read.
	Streams bool

	session string // from --session
	kind    targetKind
	target  string
	screen  bool
	unknown string // a word that herdr 0.8 does not have, and that may change the server, the target or the text
}

// Parse reads the arguments after the program's name, as herdr 0.8 does. It reports false for a call that cannot type. That
// includes one that herdr would reject, so that the caller gets herdr's own error.
func Parse(args []string) (Call, bool) {
	if len(args) == 3 && args[0] == "session" && args[1] == "attach" && !isHelp(args[2]) {
		args = []string{"--session", args[2]}
	}
	args, sessions, okSession := cutOption(args, "--session")
	args, remote, okRemote := cutRemote(args)
	var session string
	if len(sessions) > 0 {
		session = sessions[len(sessions)-1]
		okSession = okSession && (validSession(session) || hasUnknownText(session))
	}
	// herdr rejects --remote with a command, unless a flag such as --help is given.
	if !okSession || !okRemote || remote && !slices.ContainsFunc(args, onlyPrints) {
		return Call{}, false
	}
	call, ok := parseCommand(args)
	call.session = session
	return call, ok
}

func parseCommand(args []string) (Call, bool) {
	for _, c := range commands {
		rest, found := cutName(args, c.name)
		if found && len(rest) > 0 && !isHelpFlag(rest[0]) {
			if option := c.unknownOption(rest); option != "" {
				return Call{Keys: typing.UnknownText, unknown: option}, true
			}
			target, keys, ok := c.read(rest)
			return Call{Keys: keys, Streams: c.streams, kind: c.target, target: target, screen: c.screen}, ok
		}
	}
	if opensScreen(args) || couldBeAny(args) {
		return Call{Keys: typing.UnknownText, kind: anyPane, screen: true}, true
	}
	return parseUnknown(args)
}

func cutName(args []string, name string) (rest []string, found bool) {
	for word := range strings.SplitSeq(name, " ") {
		if len(args) == 0 || args[0] != word {
			return nil, false
		}
		args = args[1:]
	}
	return args, true
}

func opensScreen(args []string) bool {
	return len(args) == 0 || args[0] == "client" || args[0] == "remote-client-bridge"
}

// couldBeAny reports a nested call in which a shell fills in the command's name.
func couldBeAny(args []string) bool {
	at := slices.IndexFunc(args, hasUnknownText)
	return at >= 0 && slices.ContainsFunc(commands, func(c command) bool {
		return strings.HasPrefix(c.name, strings.Join(append(args[:at:at], ""), " "))
	})
}

// cutOption removes a global option, wherever it appears before "--".
func cutOption(args []string, name string) (rest, values []string, ok bool) {
	for i := 0; i < len(args); i++ {
		switch flag, value, joined := strings.Cut(args[i], "="); {
		case args[i] == "--":
			return append(rest, args[i:]...), values, true
		case flag != name:
			rest = append(rest, args[i])
		case joined:
			values = append(values, value)
		case i+1 == len(args):
			return nil, nil, false
		default:
			i++
			values = append(values, args[i])
		}
	}
	return rest, values, true
}

// cutRemote takes out the options of a remote session. Without --remote, herdr
// puts --handoff back at the end, where it may be typed.
func cutRemote(args []string) (rest []string, remote, ok bool) {
	args, hosts, okHosts := cutOption(args, "--remote")
	args, bindings, okBindings := cutOption(args, "--remote-keybindings")
	end := slices.Index(append(args, "--"), "--")
	rest = slices.DeleteFunc(slices.Clone(args[:end]), func(arg string) bool { return arg == "--handoff" })
	handoff := len(rest) < end
	rest = append(rest, args[end:]...)
	if handoff && len(hosts) == 0 {
		rest = append(rest, "--handoff")
	}
	return rest, len(hosts) > 0, okHosts && okBindings && len(bindings) <= len(hosts)
}

func validSession(name string) bool {
	const longest = 64
	return name != "" && len(name) <= longest && name != "." && name != ".." &&
		!strings.ContainsFunc(name, func(r rune) bool {
			return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-", r)
		})
}

func hasUnknownText(word string) bool { return strings.Contains(word, string(typing.UnknownText)) }

func isHelpFlag(arg string) bool { return arg == "--help" || arg == "-h" }

func isHelp(arg string) bool { return arg == "help" || isHelpFlag(arg) }

func onlyPrints(arg string) bool {
	return isHelpFlag(arg) || arg == "--version" || arg == "-V" || arg == "--default-config" || arg == "--skill"
}
