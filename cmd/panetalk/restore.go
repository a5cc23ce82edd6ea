package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"panetalk/internal/cli"
	"panetalk/internal/render"
	"panetalk/internal/spawn"
	"panetalk/internal/textutil"
)

func restoreCommand() *cobra.Command {
	options := spawn.Options{Timeout: spawn.DefaultTimeout, Warn: cli.Warn}
	var all bool
	const short = "Resume offline agents' conversations, each in a new window"
	command := hubCommand("restore [AGENT…] [--all]", short, cobra.ArbitraryArgs, func(c call) error {
		results, err := spawn.Restore(c.hub.Caller(), c.args, all, options)
		if results == nil {
			return err
		}
		return cmp.Or(c.print(results, func() string { return restorations(results) }), err)
	})
	command.Long = short + ".\nWith no agent and no --all, it lists what --all would do. The exit code is 1 if one could not be restored."
	command.Flags().BoolVar(&all, "all", false, "every offline agent, except those that were stopped or replaced")
	siteFlags(command, &options)
	command.Flags().Lookup("session").Usage = "its session or workspace (default: the one that the agent was in, else yours)"
	return command
}

func restorations(results []spawn.Restoration) string {
	var text strings.Builder
	for _, r := range results {
		detail := cmp.Or(r.Why, textutil.Escape(r.Where))
		if r.Title != "" {
			detail = textutil.Escape(r.Title) + " · " + detail
		}
		text.WriteString(r.Outcome + ": " + render.Who(r.Agent) + " · " + detail + "\n")
	}
	if slices.ContainsFunc(results, func(r spawn.Restoration) bool { return r.Outcome == spawn.Offline }) {
		text.WriteString("To resume those that are offline: panetalk restore --all\n")
	}
	return cmp.Or(text.String(), "No agent is offline.")
}
