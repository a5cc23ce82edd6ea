package main

import (
	"os"

	"github.com/spf13/cobra"

	"panetalk/harness/agentenv"
	"panetalk/harness/run"
	"panetalk/hub/naming"
	"panetalk/internal/cli"
)

func envCommand() *cobra.Command {
	command := hubCommand("env", "Print the variables that put the guard on an agent's PATH", cobra.NoArgs, func(c call) error {
		shims, err := agentenv.GuardDir()
		if err != nil {
			return err
		}
		vars := agentenv.Vars(shims, os.Getenv)
		if me, isAgent := c.hub.Caller().Agent(); isAgent {
			vars[naming.AgentEnvVar] = me.Address
		}
		return c.print(vars, func() string { return agentenv.Exports(vars) })
	})
	command.Example = `  panetalk join --name builder && eval "$(panetalk env)"`
	return command
}

func runCommand() *cobra.Command {
	var options run.Options
	var holding bool
	command := &cobra.Command{
		Use: "run [flags] -- CMD…", Short: "Run any program as an agent, with the guard on its PATH", Args: cobra.MinimumNArgs(1),
		Example: "  panetalk run --name billing-review --role reviewer -- claude",
		RunE: func(_ *cobra.Command, argv []string) error {
			if holding {
				return exited(run.Hold(argv))
			}
			h, err := cli.Open()
			if err != nil {
				return err
			}
			return exited(run.Program(h, options, argv))
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().BoolVar(&options.Nudge, "nudge", false, "when mail arrives and the program is at its prompt, type one line that says so")
	command.Flags().StringVar(&options.Prompt, "prompt", "", "for --nudge: the text of the program's prompt, if it is not a sign such as >")
	command.Flags().BoolVar(&holding, run.HoldFlag, false, "")
	_ = command.Flags().MarkHidden(run.HoldFlag)
	nameFlags(command, &options.Name, &options.Role)
	return command
}

func exited(code int, err error) error {
	if err != nil {
		return err
	}
	return cli.Exit(code)
}
