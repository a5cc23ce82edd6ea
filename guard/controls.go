package guard

import (
	"path/filepath"
	"strings"

	"panetalk/guard/commands"
	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/place"
)

// command returns the panetalk command that args run, and who may run it. Any other program is open to anyone.
func (g *Guard) command(args []string) (name string, who commands.Access) {
	if filepath.Base(args[0]) != shell.Panetalk {
		return "", commands.Anyone
	}
	name, who = commands.Lookup(args[1:])
	if g.grammars.Named(name) != nil { // the command of a multiplexer's plugin
		return name, commands.Anyone
	}
	return name, who
}

// ruleOnCommand refuses a panetalk command that could be mistaken for a person's.
func (g *Guard) ruleOnCommand(launch typing.Launch, in place.Place) []ruling {
	r := ruling{Verdict: Verdict{Pane: in}}
	switch name, who := g.command(launch.Args); {
	case who == commands.Person:
		return []ruling{refuseControl(r, name)}
	case who == commands.Unknown && !launch.Guessed:
		return []ruling{refuseUnknown(r)}
	case launch.PassesForPerson && (who == commands.Acts || who == commands.Reads && !launch.ByKey):
		return []ruling{refuseImpersonation(r, name)}
	}
	return nil
}

// typedControl returns the first person-only panetalk command that the keys type, whether at a shell, through a harness's shell
// escape (!), or through its /talk command.
func (g *Guard) typedControl(keys typing.Keys) string {
	for _, text := range []string{keys.Lines(), keys.Text()} {
		var script strings.Builder
		for line := range strings.Lines(text) {
			line = strings.TrimLeft(line, " !:")
			first, rest, _ := strings.Cut(line, " ")
			if len(first) > 1 && strings.IndexByte("/$", first[0]) >= 0 && typing.IsTalk(first[1:]) {
				line = shell.Panetalk + " " + rest
			}
			script.WriteString(line)
		}
		for _, command := range g.grammars.Shell().Script(script.String()) {
			if name, who := g.command(command.Args); who == commands.Person {
				return name
			}
		}
	}
	return ""
}
