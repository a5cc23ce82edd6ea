package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"panetalk/internal/cli/tree"
)

// release is set by the linker in a release build.
var release string

func version() string { return tree.Version(release) }

func versionCommand() *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		value := map[string]string{"version": version(), "os": runtime.GOOS, "arch": runtime.GOARCH}
		return call{Command: command}.print(value, func() string { return "panetalk " + version() })
	}}
	command.Flags().Bool("json", false, "print JSON")
	return command
}
