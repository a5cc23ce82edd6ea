package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/internal/cli"
	"panetalk/internal/doctor"
	"panetalk/internal/textutil"
)

func doctorCommand() *cobra.Command {
	command := &cobra.Command{Use: "doctor", Short: "Check the install, and print the fix for each problem", Args: cobra.NoArgs}
	command.RunE = func(command *cobra.Command, _ []string) error {
		findings := doctor.Run(func(finding doctor.Finding) {
			if !wantsJSON(command) {
				printFinding(finding)
			}
		})
		failed := doctor.Failed(findings)
		err := call{Command: command}.print(map[string]any{"ok": !failed, "findings": findings}, func() string { return "" })
		if err == nil && failed {
			return cli.Exit(hub.Broken)
		}
		return err
	}
	command.Flags().Bool("json", false, "print JSON")
	return command
}

func printFinding(finding doctor.Finding) {
	mark := cli.Paint(cli.Green, "ok  ")
	switch finding.Level {
	case doctor.Warning:
		mark = cli.Paint(cli.Yellow, "warn")
	case doctor.Failure:
		mark = cli.Paint(cli.Red, "FAIL")
	case doctor.OK:
	}
	fmt.Printf("%s  %-12s %s\n", mark, finding.Check, textutil.Escape(strings.Join(strings.Fields(finding.Detail), " ")))
	if finding.Fix != "" {
		fmt.Printf("%19s%s\n", "fix: ", textutil.Escape(finding.Fix))
	}
}
