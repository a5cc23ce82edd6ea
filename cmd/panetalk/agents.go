package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/hub/membership"
	"panetalk/hub/naming"
	"panetalk/internal/cli"
	"panetalk/internal/render"
	"panetalk/internal/textutil"
	"panetalk/internal/versions"
)

func whereCommand() *cobra.Command {
	return hubCommand("where", "Show where this shell runs, and who panetalk thinks is calling", cobra.NoArgs, func(c call) error {
		me := c.me().Where()
		return c.print(me, func() string { return textutil.Escape(me.Where) + "\n" + render.Who(me) })
	})
}

func rosterCommand() *cobra.Command {
	var all bool
	command := hubCommand("roster", "List the live agents", cobra.NoArgs, func(c call) error {
		agents, err := c.hub.Roster(all)
		return c.report(agents, err, func() string {
			for _, line := range versions.Warnings(versions.InUse(c.hub, agents)) {
				cli.Warn(line)
			}
			head, rows, _ := strings.Cut(render.Roster(agents), "\n")
			return cli.Paint(cli.Dim, head) + "\n" + rows
		})
	})
	command.Flags().BoolVar(&all, "all", false, "list offline agents too")
	return command
}

func nameFlags(command *cobra.Command, name, role *string) {
	command.Flags().StringVar(name, "name", "", "a name that no live agent has")
	command.Flags().StringVar(role, "role", "", "a role, which several agents may share")
}

func joinCommand() *cobra.Command {
	var name, role string
	command := hubCommand("join", "Set this agent's name and role, or make this shell an agent", cobra.NoArgs, func(c call) error {
		me, err := c.hub.Caller().Join(name, role)
		return c.report(me, err, func() string { return "joined as " + render.Who(me) + "\n" + textutil.Escape(me.Where) })
	})
	command.Example = "  panetalk join --name builder --role worker"
	nameFlags(command, &name, &role)
	return command
}

func leaveCommand() *cobra.Command {
	return hubCommand("leave", "Leave the roster; mail is kept until you join again", cobra.NoArgs, func(c call) error {
		me, err := c.hub.Caller().Leave()
		if err != nil {
			return err
		}
		if me.State == hub.Offline && os.Getenv(naming.AgentEnvVar) != "" {
			cli.Warn("commands here still run as that agent while " + naming.AgentEnvVar + " is set")
		}
		return c.print(me, func() string {
			if me.State == hub.Offline {
				return "left; the mail of " + me.Label() + " waits"
			}
			return fmt.Sprintf("gave up name and role; while %s runs, it is still %s", me.Harness, me.Address)
		})
	})
}

func takeoverCommand() *cobra.Command {
	const short = "Take back a shell that an agent started or typed into"
	command := hubCommand("takeover [AGENT]", short, cobra.MaximumNArgs(1), func(c call) error {
		if len(c.args) == 1 {
			agent, err := membership.FreeName(c.hub.Caller().Identity(), c.args[0])
			return c.report(agent, err, func() string { return agent.Label() + " counts as ended, and its name is free" })
		}
		if err := membership.TakeOver(c.hub.Store()); err != nil {
			return err
		}
		me := c.hub.Caller().Where()
		return c.print(me, func() string { return "commands that you start in this shell are yours: " + render.Who(me) })
	})
	command.Long = short + ", so that commands in it run as you.\n" +
		"With AGENT, free the name of an agent that has ended where panetalk cannot check, as in another container."
	return command
}
