package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/mail"
	"panetalk/hub/rules"
	"panetalk/internal/cli"
)

// forever is what a bare --wait means.
const forever = "876000h"

type inbox struct {
	call
	caller            *hub.Caller
	wait              time.Duration
	follow, peek, all bool
	earlier           []hub.Message   // for --all: shown ahead of the first new mail
	peeked            map[string]bool // for --peek --follow
}

func inboxCommand() *cobra.Command {
	in := inbox{peeked: map[string]bool{}}
	command := hubCommand("inbox", "Print your waiting mail", cobra.MaximumNArgs(1), func(c call) error {
		if len(c.args) == 1 { // "--wait 10s", which a flag with an optional value leaves as an argument
			if !c.Flags().Changed("wait") || c.Flags().Set("wait", c.args[0]) != nil {
				return errs.Usage.New("%q is not expected here: inbox takes only flags, and --wait a time such as 30s", c.args[0])
			}
		}
		in.call, in.caller = c, c.me()
		in.caller.Identity().OmitBodies = true
		return in.run()
	})
	flags := command.Flags()
	durationFlag(command, &in.wait, "wait", "if there is no mail, wait for some: this long, or without limit")
	flags.Lookup("wait").NoOptDefVal = forever
	flags.BoolVar(&in.follow, "follow", false, "keep printing mail as it arrives")
	flags.BoolVar(&in.peek, "peek", false, "print mail without marking it as read")
	flags.BoolVar(&in.all, "all", false, "show earlier mail too")
	return command
}

func (in *inbox) run() error {
	if in.all {
		in.earlier = in.caller.History()
	}
	count, err := in.read()
	if err == nil && (in.follow || (count == 0 && in.wait > 0)) {
		count, err = in.await(count)
	}
	if err != nil || count > 0 {
		return err
	}
	if err := in.show(nil); err != nil || in.wait == 0 {
		return err
	}
	return errs.Timeout.New("no mail came within %s", in.wait)
}

func (in *inbox) await(count int) (int, error) {
	ctx, cancel := context.WithCancel(in.Context())
	defer cancel()
	if in.wait > 0 {
		defer time.AfterFunc(in.wait, cancel).Stop()
	}
	if in.follow && len(in.earlier) > 0 {
		if err := in.show(nil); err != nil {
			return 0, err
		}
	}
	_, isAgent := in.caller.Agent()
	for range in.caller.Watch(ctx) {
		if isAgent && !in.follow && !rules.Wakes(mail.Urgency(in.caller.Identity())) {
			continue
		}
		n, err := in.read()
		count += n
		if err != nil || (count > 0 && !in.follow) {
			return count, err
		}
	}
	n, err := in.read() // mail that is not urgent enough to wake an agent
	return count + n, err
}

func (in *inbox) read() (int, error) {
	if !in.peek {
		return in.caller.Read(0, in.show)
	}
	messages, err := in.caller.Peek()
	messages = slices.DeleteFunc(messages, func(m hub.Message) bool { return in.peeked[m.ID] })
	if err != nil || len(messages) == 0 {
		return 0, err
	}
	for _, message := range messages {
		in.peeked[message.ID] = true
	}
	return len(messages), in.show(messages)
}

func (in *inbox) show(messages []hub.Message) error {
	messages, in.earlier = append(append([]hub.Message{}, in.earlier...), messages...), nil
	if len(messages) == 0 && !in.follow {
		in.explainEmpty()
		return in.print(messages, func() string { return "" })
	}
	return printingMail(func() error { return in.stream(messages) })
}

// stream prints mail with one body in memory at a time: as a list, or with --follow one after another.
func (in *inbox) stream(messages []hub.Message) error {
	asJSON := wantsJSON(in.Command)
	before, between, after := in.heading(len(messages)), "\n", ""
	if in.follow {
		before, after = "", "\n"
	} else if asJSON {
		before, between, after = "[", ",", "]\n"
	}
	var out bytes.Buffer
	for i, message := range messages {
		message, err := mail.WithBody(in.caller.Identity(), message)
		if err != nil {
			return err
		}
		out.WriteString(before)
		if asJSON {
			_ = cli.JSON(&out, message) // a message always encodes
			out.Truncate(out.Len() - len("\n"))
		} else {
			out.WriteString(message.Text(0))
		}
		printed, before = true, between
		if i == len(messages)-1 {
			out.WriteString(after)
		}
		if _, err := out.WriteTo(os.Stdout); err != nil {
			return fmt.Errorf("the output could not be written: %w", err)
		}
	}
	return nil
}

// heading is printed first, so that a reader who sees only the start of the output knows what is missing.
func (in *inbox) heading(count int) string {
	what, again := fmt.Sprintf("%d messages. To see them", count), "panetalk inbox --all"
	if count == 1 {
		what = "1 message. To see it"
	}
	if in.tester != nil {
		again += " --tester"
	}
	return what + " again: " + again + "\n\n"
}

// printMail prints mail. If it returns nil, the mail gets the receipt "placed".
func (c call) printMail(value any, text func() string) error {
	return printingMail(func() error { return c.print(value, text) })
}

func printingMail(write func() error) error {
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error that can be explained
	if err := write(); err != nil {
		return fmt.Errorf("%w; the mail still waits", err)
	}
	if err := cli.CheckStdoutRead(); err != nil {
		return fmt.Errorf("the output could not be written: %w; the mail still waits", err)
	}
	return nil
}

func (in *inbox) explainEmpty() {
	if me, _ := in.caller.Agent(); me.Paused {
		cli.Warn("your mail is held: a person has paused you")
	} else if in.wait == 0 && !wantsJSON(in.Command) {
		cli.Warn("no mail")
	}
}
