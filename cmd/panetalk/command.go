package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"panetalk/harness/agentenv"
	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/internal/cli"
	"panetalk/internal/textutil"
)

// A call is one run of a command.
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

// jsonCommand makes a command that takes --json.
func jsonCommand(use, short string, args cobra.PositionalArgs, run func(call) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: args}
	command.RunE = func(_ *cobra.Command, args []string) error { return run(call{Command: command, args: args}) }
	command.Flags().Bool("json", false, "print JSON")
	return command
}

// hubCommand is jsonCommand for a command that needs the hub open.
func hubCommand(use, short string, args cobra.PositionalArgs, run func(call) error) *cobra.Command {
	return jsonCommand(use, short, args, func(c call) (err error) {
		if c.hub, err = cli.Open(); err != nil {
			return err
		}
		if tester, _ := c.Flags().GetBool("tester"); tester {
			if c.tester, err = c.hub.Caller().AsTester(); err != nil {
				return err
			}
		}
		return run(c)
	})
}

// addTesterFlag lets a script run a command as the tester.
func addTesterFlag(command *cobra.Command) *cobra.Command {
	command.Flags().Bool("tester", false, "act as the tester, which sees only its own threads (for scripts)")
	return command
}

func withTester(commands ...*cobra.Command) []*cobra.Command {
	for _, command := range commands {
		addTesterFlag(command)
	}
	return commands
}

// parentCommand makes a command that only has subcommands. An unknown subcommand is an error.
func parentCommand(use, short string, children ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: helpOnly}
	parent.AddCommand(children...)
	return parent
}

func helpOnly(command *cobra.Command, _ []string) error { return command.Help() }

// delegatedCommand makes a command that execs one of the large binaries, so that their libraries do not slow every other
// command. That binary gets the whole command line, starting with the command's name.
func delegatedCommand(binary, use, short string) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, DisableFlagParsing: true}
	command.Long = short + ".\n\nFor its arguments and flags, run: panetalk " + use + " --help" // for the man page and `panetalk help`
	command.RunE = func(command *cobra.Command, args []string) error {
		shims, err := agentenv.GuardDir()
		if err != nil {
			return err
		}
		path := filepath.Join(filepath.Dir(shims), binary)
		err = syscall.Exec(path, append([]string{path, command.Name()}, args...), os.Environ())
		return fmt.Errorf("cannot start %s: %w: install panetalk again", path, err)
	}
	return command
}

// printed is set once the single value that --json allows has been written to stdout.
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

// report is print for a value that came with an error. If there is one, nothing is printed.
func (c call) report(value any, err error, text func() string) error {
	if err != nil {
		return err
	}
	return c.print(value, text)
}

func durationFlag(command *cobra.Command, value *time.Duration, name, usage string) {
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
