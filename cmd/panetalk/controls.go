package main

import (
	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/internal/cli"
	"panetalk/plugins/talk"
)

func controlCommands() []*cobra.Command {
	var control hub.Control
	command := func(use, short string) *cobra.Command {
		command := hubCommand(use, short, cobra.ArbitraryArgs, func(c call) error {
			if err := talk.CheckGrant(c.Flags(), control); err != nil {
				return cli.Usage("%v", err)
			}
			control.Verb, control.Agents = c.Name(), c.args
			done, err := c.hub.Caller().Steer(control)
			if err != nil {
				return err
			}
			return c.print(map[string]string{"done": done}, func() string { return done })
		})
		command.ValidArgsFunction = completeAgents(2)
		return command
	}
	allow := command("allow FROM [TO]", "Let an agent write unasked: once, so many times, or for a while")
	allow.Flags().IntVar(&control.Count, "count", 0, "this many messages (default 1, unless --for is given)")
	spanFlag(allow, &control.For, "for", "for this long")
	allow.Flags().StringVar(&control.Max, "max", hub.Steering, "up to this priority")
	approve := command("approve A B", "Approve the first contact between two agents")
	approve.Flags().BoolVar(&control.Remember, "remember", false, "also after either is restarted")
	pause := command("pause A|--all", "Hold an agent's mail")
	resume := command("resume A|--all", "Release held mail, in order")
	for _, command := range []*cobra.Command{pause, resume} {
		command.Flags().BoolVar(&control.All, "all", false, "every agent")
	}
	return []*cobra.Command{
		allow, approve, command("deny A B", "Refuse contact between two agents"),
		command("revoke A B", "End an approval, and the grants between two agents"), pause, resume,
	}
}
