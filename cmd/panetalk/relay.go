package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"panetalk/hub/errs"
	"panetalk/internal/cli"
	"panetalk/internal/relay"
	"panetalk/internal/spawn"
	"panetalk/internal/textutil"
)

func relayCommand() *cobra.Command {
	command := parentCommand("relay", "Pass a long task along a chain of fresh agents",
		relayInitCommand(), relayApproveCommand(),
		packetCommand("status", "Show the relay's state, and what to do next", (*relay.Relay).Status, relay.Report.String),
		relayNextCommand(), relayStopCommand())
	command.Long = "Pass a long task along a chain of fresh agents.\n\n" +
		"Each agent (a runner) does one part (a leg), within the goal and limits that you approve (the charter).\n" +
		"PACKET is the folder with charter.md, status.md and log.md. It defaults to\nthe runner's own, then this folder, then ./relay."
	command.Example = "  panetalk relay init --goal 'port the reports to the new schema' -- claude\n" +
		"  $EDITOR relay/charter.md\n  panetalk relay approve\n  panetalk relay next"
	return command
}

// packetCommand makes a command that acts on a packet, and then prints the relay's state.
func packetCommand(verb, short string, act func(*relay.Relay) (relay.Report, error), text func(relay.Report) string) *cobra.Command {
	return hubCommand(verb+" [PACKET]", short, cobra.MaximumNArgs(1), func(c call) error {
		r, err := relay.Open(c.hub.Caller(), strings.Join(c.args, ""))
		if err != nil {
			return err
		}
		report, err := act(r)
		return c.report(report, err, func() string { return text(report) })
	})
}

func relayInitCommand() *cobra.Command {
	var settings relay.Settings
	var goal string
	command := hubCommand("init [PACKET] [flags] [-- CMD…]", "Create charter.md, status.md and log.md", cobra.ArbitraryArgs, func(c call) error {
		paths := c.args
		if dash := c.ArgsLenAtDash(); dash >= 0 {
			paths, settings.Command = c.args[:dash], c.args[dash:]
		}
		if len(paths) > 1 || settings.MaxLegs < 1 {
			return errs.Usage.New("init takes one folder, --legs of 1 or more, and the runners' command after --")
		}
		r, err := relay.Init(c.hub.Caller(), strings.Join(paths, ""), goal, settings)
		if err != nil {
			return err
		}
		report, err := r.Status()
		return c.report(report, err, func() string {
			return "wrote charter.md, status.md and log.md in " + textutil.Escape(r.Packet) + "\n" + report.String()
		})
	})
	flags := command.Flags()
	flags.StringVar(&goal, "goal", "", "the goal of the whole task")
	flags.StringVar(&settings.Dir, "dir", ".", "the project folder or worktree to work in")
	flags.IntVar(&settings.MaxLegs, "legs", relay.DefaultLegs, "stop after this many legs")
	flags.StringVar(&settings.Name, "name", "", "runners are called NAME-1, NAME-2, … (default: from the packet's folder)")
	flags.StringVar(&settings.Role, "role", "", "the runners' role")
	return command
}

func relayApproveCommand() *cobra.Command {
	const short = "Approve the charter, or let a stopped relay continue"
	return packetCommand("approve", short, (*relay.Relay).Approve, func(report relay.Report) string {
		s := report.Settings
		return fmt.Sprintf("approved up to %d legs of %q in %s\n%s", s.MaxLegs, s.Command, textutil.Escape(s.Dir), report)
	})
}

func relayNextCommand() *cobra.Command {
	where := spawn.Options{Timeout: spawn.DefaultTimeout, Warn: cli.Warn}
	command := packetCommand("next", "Start the next leg; from a runner, end its own first. Safe to repeat",
		func(r *relay.Relay) (relay.Report, error) { return r.Next(where) },
		func(report relay.Report) string {
			if report.Started {
				return fmt.Sprintf("handed leg %d to a new runner\n%s", report.Leg, report)
			}
			return "nothing new was started, and there is nothing more to hand off\n" + report.String()
		})
	siteFlags(command, &where)
	return command
}

func relayStopCommand() *cobra.Command {
	var reason string
	command := packetCommand("stop", "Start no further leg, and tell the runner",
		func(r *relay.Relay) (relay.Report, error) { return r.Stop(reason) }, relay.Report.String)
	command.Flags().StringVar(&reason, "reason", "", "the reason, shown to the runner and the user")
	return command
}
