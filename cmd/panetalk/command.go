package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/internal/cli"
	"panetalk/internal/textutil"
)

// A call is one run of a command that uses the hub.
type call struct {
	*cobra.Command
	hub    *hub.Hub
	args   []string
	tester *hub.Caller // with --tester
}

// me returns who the command acts as.
func (c call) me() *hub.Caller {
	if c.tester != nil {
		return c.tester
	}
	return c.hub.Caller()
}

// hubCommand makes a command that takes --json, and runs with the hub open.
func hubCommand(use, short string, args cobra.PositionalArgs, run func(call) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(command *cobra.Command, args []string) error {
		h, err := cli.Open()
		if err != nil {
			return err
		}
		c := call{Command: command, hub: h, args: args}
		if tester, _ := command.Flags().GetBool("tester"); tester {
			if c.tester, err = h.Caller().AsTester(); err != nil {
				return err
			}
		}
		return run(c)
	}}
	command.Flags().Bool("json", false, "print JSON")
	return command
}

// parentCommand makes a command that only holds others. A word that names none of them is an error.
func parentCommand(use, short string, children ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: helpOnly}
	parent.AddCommand(children...)
	return parent
}

func helpOnly(command *cobra.Command, _ []string) error { return command.Help() }

// printed is set once stdout has had the one value that --json promises.
var printed bool

func wantsJSON(command *cobra.Command) bool {
	json, _ := command.Flags().GetBool("json")
	return json
}

// print writes a value as JSON, or else the text for people.
func (c call) print(value any, text func() string) (err error) {
	printed = true
	if wantsJSON(c.Command) {
		err = cli.JSON(os.Stdout, value)
	} else if lines := text(); lines != "" {
		_, err = fmt.Println(strings.TrimSuffix(lines, "\n"))
	}
	if err != nil {
		return fmt.Errorf("the output could not be written: %w", err)
	}
	return nil
}

func spanFlag(command *cobra.Command, value *time.Duration, name, usage string) {
	command.Flags().Var((*talk.Span)(value), name, usage)
}

// completeAgents offers the live agents for a command's first n arguments.
func completeAgents(n int) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		h, err := hub.Open(hub.Options{})
		if err != nil || len(args) >= n {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		agents, _ := h.Roster(false)
		for _, agent := range agents {
			names = append(names, agent.Label()+"\t"+textutil.Escape(agent.Where))
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
