package main

import (
	"strings"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/mail"
	"panetalk/internal/cli"
	"panetalk/internal/render"
)

func traceCommand() *cobra.Command {
	return hubCommand("trace ID", "Show a message's receipts and replies", cobra.ExactArgs(1), func(c call) error {
		trace, err := c.me().Trace(c.args[0])
		return c.report(trace, err, func() string { return render.Trace(trace) })
	})
}

func showCommand() *cobra.Command {
	return hubCommand("show ID", "Print one message in full", cobra.ExactArgs(1), func(c call) error {
		message, err := c.me().Show(c.args[0])
		return c.report(message, err, func() string { return message.Text(0) })
	})
}

func cancelCommand() *cobra.Command {
	return hubCommand("cancel ID", "Cancel a message that its reader has not fetched yet", cobra.ExactArgs(1), func(c call) error {
		trace, err := c.me().Cancel(c.args[0])
		return c.report(trace, err, func() string { return "cancelled " + trace.ID })
	})
}

func pendingCommand() *cobra.Command {
	return hubCommand("pending", "List undelivered mail and unanswered requests", cobra.NoArgs, func(c call) error {
		in, out := c.me().Pending()
		return c.print(map[string][]hub.Trace{"incoming": in, "outgoing": out}, func() string { return render.Pending(in, out) })
	})
}

func searchCommand() *cobra.Command {
	var limit int
	const short = "Find words in the mail that you may read, newest first"
	command := hubCommand("search WORDS…", short, cobra.MinimumNArgs(1), func(c call) error {
		matches, err := mail.Search(c.me().Identity(), c.args, limit)
		if err != nil {
			return err
		}
		if err := c.print(matches, func() string { return render.Matches(matches) }); err != nil || len(matches) > 0 {
			return err
		}
		return errs.NoMatch.New("no mail that you may read contains %.200q", strings.Join(c.args, " "))
	})
	command.Long = "Find the messages that contain every word, ignoring case. Put a phrase in quotes. The exit code is 1 if there is none."
	command.Example = "  panetalk search export 'batch 4'"
	command.Flags().IntVar(&limit, "limit", 20, "show at most this many messages; 0 is all")
	return command
}

func logCommand() *cobra.Command {
	var filter hub.LogFilter
	command := hubCommand("log", "Print the log of sends, receipts and refusals", cobra.NoArgs, func(c call) error {
		if filter.Since > 0 && !c.Flags().Changed("limit") {
			filter.Limit = 0
		}
		limit := filter.Limit
		if limit > 0 {
			filter.Limit++ // to learn whether there are more
		}
		events, err := c.me().Log(filter)
		if err != nil {
			return err
		}
		if limit > 0 && len(events) > limit {
			events = events[1:]
			cli.Warn("earlier events are left out: --limit 0 prints all")
		}
		return c.print(events, func() string { return render.Log(events) })
	})
	durationFlag(command, &filter.Since, "since", "only events from this long ago until now")
	command.Flags().StringVar(&filter.Agent, "agent", "", "only events from or to this agent")
	command.Flags().BoolVar(&filter.Problems, "problems", false, "only refusals and failures")
	command.Flags().IntVar(&filter.Limit, "limit", 1000, "show at most this many of the latest events; 0 is all")
	return command
}
