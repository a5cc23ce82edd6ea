package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/cli"
	"panetalk/internal/relay"
	"panetalk/internal/spawn"
	"panetalk/mux/muxes"
)

func spawnCommand() *cobra.Command {
	options := spawn.Options{Timeout: spawn.DefaultTimeout, Warn: cli.Warn}
	var task, file string
	var env []string
	const short = "Start an agent in a new window, and give it a task"
	command := hubCommand("spawn --name N [--task TEXT] [flags] [-- CMD…]", short, cobra.ArbitraryArgs, func(c call) (err error) {
		caller := c.hub.Caller()
		if options.Name == "" && c.ArgsLenAtDash() == 1 {
			options.Name, c.args = c.args[0], c.args[1:]
		} else if c.ArgsLenAtDash() > 0 {
			return errs.Usage.New("only the name may come before --, and only once: give the task with --task")
		}
		if options.Name == "" {
			return errs.Usage.New("the new agent needs a name: panetalk spawn --name NAME --task TEXT -- COMMAND")
		}
		if options.Argv, err = c.program(caller); err != nil {
			return err
		}
		if options.Task.Body, err = c.task(task, file); err != nil {
			return err
		}
		if options.Env, err = variables(env); err != nil {
			return err
		}
		result, err := spawn.Start(caller, options)
		return c.report(result, err, result.String)
	})
	command.Long = short + ".\nCMD defaults to the calling agent's own harness, or the only one that is installed."
	command.Example = "  panetalk spawn --name export-tests --dir ../shop-export --task 'make the export tests pass' -- claude"
	flags := command.Flags()
	nameFlags(command, &options.Name, &options.Role)
	flags.StringVar(&task, "task", "", "the task, sent as its first message; - reads stdin")
	flags.StringVar(&file, "file", "", "read the task from a file")
	flags.StringVar(&options.Dir, "dir", ".", "the project folder or worktree to work in")
	flags.StringArrayVar(&env, "env", nil, "NAME=VALUE, or NAME to pass on your own; may be repeated")
	flags.BoolVar(&options.Nudge, "nudge", false, "for a program with no plugin: type one line when mail waits")
	threadFlag(command, &options.Task)
	siteFlags(command, &options)
	return command
}

func siteFlags(command *cobra.Command, options *spawn.Options) {
	command.Flags().StringVar(&options.Mux, "mux", "", "one of "+strings.Join(muxes.All.Names(), ", ")+" (default: the one you are in)")
	command.Flags().StringVar(&options.Session, "session", "", "its session or workspace (default: yours)")
	durationFlag(command, &options.Timeout, "timeout", "give up if the agent has not joined by then")
}

// program returns the command to spawn: the arguments, or else the default harness.
func (c call) program(caller *hub.Caller) ([]string, error) {
	if len(c.args) > 0 {
		return c.args, nil
	}
	if harness := spawn.DefaultHarness(caller); harness != "" {
		return []string{harness}, nil
	}
	return nil, errs.Usage.New("say what to start, after --: a coding agent, or any command")
}

func (c call) task(text, file string) (string, error) {
	var args []string
	if c.Flags().Changed("task") {
		args = []string{text}
	} else if file == "" {
		return "", nil
	}
	text, err := body(args, file)
	if err == nil && text == "" {
		err = errs.Usage.New("the task is empty: say what to do, or give none")
	}
	return text, err
}

func variables(entries []string) (map[string]string, error) {
	vars := map[string]string{}
	for _, entry := range entries {
		name, value, given := strings.Cut(entry, "=")
		if !given {
			value, given = os.LookupEnv(name)
		}
		if name == "" || !given {
			return nil, errs.Usage.New("--env %q names no variable that is set here: write NAME=VALUE", name)
		}
		vars[name] = value
	}
	return vars, nil
}

// launchCommand is what runs in a spawn's new window.
func launchCommand() *cobra.Command {
	var watch bool
	command := &cobra.Command{Use: spawn.Command, Hidden: true, Args: cobra.ExactArgs(1), RunE: func(_ *cobra.Command, args []string) error {
		launch, err := spawn.LoadLaunchArgs(args[0])
		if err != nil {
			return err
		} else if !watch {
			return exited(spawn.Launch(cli.Open, launch))
		}
		h, err := cli.Open()
		if spawn.Watch(h, launch) && launch.Relay != "" {
			relay.Supervise(h.Caller(), launch)
		}
		return err
	}}
	command.Flags().BoolVar(&watch, spawn.WatchFlag, false, "")
	return command
}
