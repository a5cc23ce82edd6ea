package main

import (
	"github.com/spf13/cobra"

	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/hub/errs"
)

func controlCommands() []*cobra.Command {
	allow := controlCommand("allow FROM [TO]", "Let an agent send without being asked to")
	allow.Long = allow.Short + ": one message, unless you give --count or --for.\nWithout TO, it may send to any agent."
	allow.Example = "  panetalk allow author reviewer --for 1h\n  panetalk allow --typing author reviewer"
	return []*cobra.Command{
		allow,
		controlCommand("pair A B", "Let two agents write to each other freely, until either exits"),
		controlCommand("approve A B", "Approve the first contact between two agents"),
		controlCommand("deny A B", "Forbid contact between two agents"),
		controlCommand("revoke A B", "Undo allow, pair, approve and deny for two agents"),
		controlCommand("pause A|--all", "Hold an agent's mail"),
		controlCommand("resume A|--all", "Release held mail, in order"),
	}
}

func controlCommand(use, short string) *cobra.Command {
	var control hub.Control
	var check func() error
	command := hubCommand(use, short, cobra.ArbitraryArgs, func(c call) error {
		if err := check(); err != nil {
			return errs.Usage.New("%v", err)
		}
		control.Agents = c.args
		done, err := c.hub.Caller().Steer(control)
		return c.report(map[string]string{"done": done}, err, func() string { return done })
	})
	control.Verb = command.Name()
	check = talk.ControlFlags(command.Flags(), &control)
	command.ValidArgsFunction = completeAgents(2)
	return command
}
