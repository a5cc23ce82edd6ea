package main

import (
	"github.com/spf13/cobra"

	"panetalk/internal/cli"
	"panetalk/plugins/run"
)

func runCommand() *cobra.Command {
	var options run.Options
	command := &cobra.Command{
		Use: "run [flags] -- CMD…", Short: "Run any program as an agent, with the guards first on its PATH", Args: cobra.MinimumNArgs(1),
		Example: "  panetalk run --name billing-review --role reviewer -- claude",
		RunE: func(_ *cobra.Command, argv []string) error {
			h, err := cli.Open()
			if err != nil {
				return err
			}
			return run.Program(h, options, argv)
		},
	}
	command.Flags().SetInterspersed(false)
	nameFlags(command, &options.Name, &options.Role)
	return command
}
