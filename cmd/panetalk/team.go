package main

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"panetalk/hub/team"
	"panetalk/internal/render"
)

func peekCommand() *cobra.Command {
	const short = "Show an agent's title, state, edited files, last answer and screen"
	command := hubCommand("peek AGENT", short, cobra.ExactArgs(1), func(c call) error {
		view, err := team.Peek(c.Context(), c.me().Identity(), c.args[0])
		return c.report(view, err, func() string { return render.View(view, 0) })
	})
	command.Long = fmt.Sprintf("%s (its last %d lines).\n"+
		"A person may look at any agent. An agent may look at its team, at an agent that it is paired with, or in a turn that its user started.",
		short, team.ScreenLines)
	command.ValidArgsFunction = completeAgents(1)
	return command
}

func waitCommand() *cobra.Command {
	var anyOne bool
	timeout := 10 * time.Minute
	const short = "Wait until agents are idle, or messages are answered"
	command := hubCommand("wait WHAT…", short, cobra.MinimumNArgs(1), func(c call) error {
		waited, err := team.Wait(c.Context(), c.me().Identity(), c.args, anyOne, timeout)
		if len(waited.Targets) == 0 {
			return err
		}
		return cmp.Or(c.print(waited, func() string { return render.Waited(waited) }), err)
	})
	command.Long = "Wait until each agent is idle with no mail about to wake it, and each message id is answered.\n" +
		"A role or a group means all of its agents. The exit code is 1 when the time is up,\n" +
		"and when the wait ends early because an agent has exited, shows a dialog or cannot continue."
	command.Example = "  panetalk wait parser lexer docs\n  panetalk wait --any --timeout 1h m_3c9e m_77b0"
	command.ValidArgsFunction = completeAgents(math.MaxInt)
	command.Flags().BoolVar(&anyOne, "any", false, "return once the first is done")
	durationFlag(command, &timeout, "timeout", "give up waiting after this long")
	return command
}

func stopCommand() *cobra.Command {
	const short = "End agents, and close the windows that spawn opened"
	command := hubCommand("stop AGENT…", short, cobra.MinimumNArgs(1), func(c call) error {
		results, err := team.Stop(c.me().Identity(), c.args)
		if len(results) == 0 {
			return err
		}
		return cmp.Or(c.print(results, func() string { return render.StopResults(results) }), err)
	})
	command.Long = "Ask each agent to exit, and kill it if it has not within five seconds. Its conversation and its mail are kept.\n" +
		"A person may stop any agent on this machine, and an agent those that it spawned."
	command.ValidArgsFunction = completeAgents(math.MaxInt)
	return command
}

func renameCommand() *cobra.Command {
	const short = "Give an agent another name; it keeps its address"
	command := hubCommand("rename AGENT NAME", short, cobra.ExactArgs(2), func(c call) error {
		agent, err := team.Rename(c.me().Identity(), c.args[0], c.args[1])
		return c.report(agent, err, func() string { return "renamed to " + render.Who(agent) })
	})
	command.Example = "  panetalk rename 'the one working on the csv export' csv"
	command.ValidArgsFunction = completeAgents(1)
	return command
}
