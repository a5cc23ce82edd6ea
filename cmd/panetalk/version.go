package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"panetalk/internal/cli/tree"
)

func version() string { return tree.Version(release) }

func versionCommand() *cobra.Command {
	return jsonCommand("version", "Print the version", cobra.NoArgs, func(c call) error {
		value := map[string]string{"version": version(), "os": runtime.GOOS, "arch": runtime.GOARCH}
		return c.print(value, func() string { return "panetalk " + version() })
	})
}
