package main

import (
	"os"

	"github.com/spf13/cobra"

	"panetalk/harness/bridge"
)

func bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "bridge", Short: "Speak JSON lines to Pi's extension", Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return bridge.Serve(os.Stdin, os.Stdout) },
	}
}
