// Package commands says who may run each of panetalk's commands. The CLI shows this in its help. The guard checks it when an agent
// types a command into a pane or launches one, where the command might be mistaken for a person's.
package commands

import "strings"

// Access says who may run a command, and whether it depends on the caller's identity.
type Access int

// The kinds of access.
const (
	Unknown Access = iota // not in the table, so it may be any of the others
	Anyone                // it does the same for every caller
	Reads                 // it shows its caller's mail
	Acts                  // it does something in its caller's name
	Person                // only a person may run it
	parent                // it only groups subcommands
)

var table = []struct {
	access Access
	names  string
}{
	{Person, "allow, approve, deny, revoke, pause, resume, pair, restore, takeover, relay approve"},
	{Person, "link invite, link join, link revoke, link serve"},
	{Acts, "send, talk, reply, ask, cancel, spawn, stop, rename, join, leave, hook, bridge, mcp"},
	{Acts, "thread create, thread send, thread stop, thread messages, relay next, relay stop"},
	{Reads, "inbox, pending, show, trace, search, peek, wait"},
	{Anyone, "roster, where, status, log, watch, pick, run, launch, rules, thread list, relay init, relay status"},
	{Anyone, "link leave, link permissions, link run, link start, link status, link stop"},
	{Anyone, "demo, install, uninstall, doctor, env, version, help, completion"},
	{parent, "thread, relay, link"},
}

func access(name string) Access {
	for _, row := range table {
		for listed := range strings.SplitSeq(row.names, ", ") {
			if listed == name {
				return row.access
			}
		}
	}
	return Unknown
}

// Lookup returns the command, such as "link invite", that panetalk's arguments name. Asking for help is open to anyone.
func Lookup(args []string) (name string, who Access) {
	words := operands(args)
	if len(words) == 0 {
		return "", Anyone
	}
	name = words[0]
	who = access(name)
	switch {
	case who != parent:
		return name, who
	case len(words) == 1:
		return name, Anyone
	}
	name += " " + words[1]
	return name, access(name)
}

// operands returns the arguments that are not flags, or nil if they only ask for help.
func operands(args []string) (words []string) {
	for i, arg := range args {
		switch {
		case arg == "--":
			return append(words, args[i+1:]...)
		case len(words) > 0 && words[0] == "run": // the rest is another program's
			return words
		case (arg == "--help" || arg == "-h") && (i == 0 || !strings.HasPrefix(args[i-1], "-")): // after a flag it may be a value
			return nil
		case !strings.HasPrefix(arg, "-"):
			words = append(words, arg)
		}
	}
	return words
}
