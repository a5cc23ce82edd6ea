package main

import (
	"os"

	"github.com/spf13/cobra"

	"panetalk/harness/bridge"
	"panetalk/harness/plugins"
	"panetalk/internal/cli"
)

// hookCommand is what a harness's command hooks run. To a harness, exit code 2 means "block", so no call fails, not even
// one with unknown arguments from a plugin of another version.
func hookCommand() *cobra.Command {
	run := func(_ *cobra.Command, args []string) error {
		for _, plugin := range plugins.All() {
			if len(args) == 0 || args[0] != plugin.Harness || plugin.Hook == nil {
				continue
			}
			if code := plugin.Hook(args[1:], os.Stdin, os.Stdout, os.Stderr); code != 0 {
				return cli.Exit(code) // as when a hook wakes its agent
			}
		}
		return nil
	}
	return &cobra.Command{Use: "hook HARNESS", Hidden: true, DisableFlagParsing: true, RunE: run}
}

func bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "bridge", Short: "Speak JSON lines to a plugin that is not written in Go", Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			bridged := map[string]bridge.Plugin{}
			for _, plugin := range plugins.All() {
				if plugin.Bridge != nil {
					bridged[plugin.Harness] = *plugin.Bridge
				}
			}
			return bridge.Serve(bridged, os.Stdin, os.Stdout)
		},
	}
}
