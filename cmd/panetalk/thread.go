package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/threads"
	"panetalk/internal/cli"
	"panetalk/internal/render"
	"panetalk/internal/textutil"
)

func threadCommand() *cobra.Command {
	command := parentCommand("thread", "Group messages in a thread that its owner can stop", withTester(
		threadCreateCommand(), threadListCommand(), threadSendCommand(), threadMessagesCommand(), threadStopCommand())...)
	command.Example = "  panetalk thread create export --to billing-review\n" +
		"  panetalk thread send export 'which batch do you start with?'\n" +
		"  panetalk thread messages export --wait 5m\n" +
		"  panetalk thread stop export"
	return command
}

func threadCreateCommand() *cobra.Command {
	var subject string
	var with []string
	command := hubCommand("create [NAME]", "Start a thread that you own, and print its id", cobra.MaximumNArgs(1),
		func(c call) error {
			thread, err := c.me().CreateThread(strings.Join(c.args, ""), subject, with...)
			return c.report(thread, err, func() string { return thread.ID })
		})
	command.Flags().StringVar(&subject, "subject", "", "a one-line subject")
	command.Flags().StringArrayVar(&with, "to", nil, "an agent to add; may be repeated")
	return command
}

func threadListCommand() *cobra.Command {
	return hubCommand("list", "List your threads; a person sees all", cobra.NoArgs, func(c call) error {
		threads, err := c.me().Threads()
		return c.report(threads, err, func() string { return render.Threads(threads) })
	})
}

func threadSendCommand() *cobra.Command {
	var letter hub.Letter
	command := textCommand("send THREAD", "Send a message to everyone else in a thread", &letter, func(c call) error {
		me := c.me()
		thread, err := threads.Find(c.hub.Store(), me.Identity().Current(), c.args[0])
		if err != nil {
			return err
		}
		letter.Thread = thread.ID
		return c.dispatch(letter, me.Send)
	})
	command.Flags().StringArrayVar(&letter.To, "to", nil, "send only to this agent, and add it to the thread; may be repeated")
	command.Flags().BoolVar(&letter.All, "all", false, "send to every agent that matches a --to")
	command.ValidArgsFunction = completeThreads
	return command
}

func threadMessagesCommand() *cobra.Command {
	var wait time.Duration
	command := hubCommand("messages THREAD", "Print a thread's messages, and mark yours as read", cobra.ExactArgs(1),
		func(c call) error {
			me, id := c.me(), c.args[0]
			printThread := func(waiting []hub.Message) error { return c.printThread(me, id, waiting) }
			ctx, cancel := context.WithTimeout(c.Context(), wait)
			defer cancel()
			for range me.Watch(ctx) { // which yields at least once
				if count, err := me.ReadThread(id, printThread); count > 0 || err != nil {
					return err
				}
			}
			if err := printThread(nil); err != nil || wait == 0 {
				return err
			}
			return errs.Timeout.New("no mail came for you in this thread within %s", wait)
		})
	command.Aliases = []string{"open", "show"}
	durationFlag(command, &wait, "wait", "if you have no new message in it, wait this long for one")
	command.ValidArgsFunction = completeThreads
	return command
}

// printThread prints a thread's latest messages, and any older ones that the reader has not read yet.
func (c call) printThread(me *hub.Caller, id string, waiting []hub.Message) error {
	thread, latest, err := me.Thread(id)
	if err != nil {
		return err
	}
	shown := []hub.Trace{}
	for _, message := range waiting {
		if slices.ContainsFunc(latest, func(t hub.Trace) bool { return t.ID == message.ID }) {
			continue
		}
		trace, err := me.Trace(message.ID)
		if err != nil {
			return err
		}
		shown = append(shown, trace)
	}
	slices.SortStableFunc(shown, func(a, b hub.Trace) int { return a.SentAt.Compare(b.SentAt) })
	shown = append(shown, latest...)
	if left := thread.Messages - len(shown); left > 0 {
		cli.Warn(fmt.Sprintf("%d earlier messages are left out: find their ids with panetalk log --limit 0, "+
			"and print one with panetalk show ID", left))
	}
	write := c.printMail
	if len(waiting) == 0 {
		write = c.print
	}
	return write(shown, func() string { return render.Thread(thread, shown) })
}

func threadStopCommand() *cobra.Command {
	command := hubCommand("stop THREAD", "Cancel a thread's undelivered mail, and tell its agents to stop", cobra.ExactArgs(1),
		func(c call) error {
			thread, err := c.me().StopThread(c.args[0])
			return c.report(thread, err, func() string { return "stopped the thread " + textutil.Escape(thread.ID) })
		})
	command.ValidArgsFunction = completeThreads
	return command
}

func completeThreads(_ *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	if h, err := hub.Open(hub.Options{}); err == nil && len(args) == 0 {
		threads, _ := h.Caller().Threads()
		for _, thread := range threads {
			ids = append(ids, textutil.Escape(thread.ID)+"\t"+textutil.Escape(thread.Subject))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
