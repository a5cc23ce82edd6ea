package main

import (
	"os"

	"github.com/spf13/cobra"

	"panetalk/harness/claude"
	"panetalk/harness/codex"
	"panetalk/internal/cli"
)

// hookCommand is what the plugins for Claude Code and Codex run. To both hosts,
// exit code 2 means "block", so no call fails: not even one from a plugin of
// another version, with words that this one does not know.
func hookCommand() *cobra.Command {
	return &cobra.Command{Use: "hook HOST", Hidden: true, DisableFlagParsing: true, RunE: func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		switch args[0] {
		case codex.Harness:
			codex.Hook(os.Stdin, os.Stdout)
		case "claude":
			if code := claude.Hook(args[1:], os.Stdin, os.Stdout, os.Stderr); code != 0 {
				return cli.Exit(code) // how its waiter wakes the agent
			}
		}
		return nil
	}}
}
