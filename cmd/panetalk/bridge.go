package main

import (
	"os"

	"github.com/spf13/cobra"

	"panetalk/harness/bridge"
	"panetalk/harness/plugins"
)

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
