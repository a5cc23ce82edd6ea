// Package tree runs a tree of commands in the same way in each binary.
package tree

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"panetalk/internal/cli"
)

// Version returns the version that the linker set, or else that of the source.
func Version(release string) string { return cmp.Or(release, "0.1.0") }

// Execute runs the command that the arguments name, and prints no error. A
// fault in the command line is a usage error.
func Execute(root *cobra.Command) (*cobra.Command, error) {
	started := false
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	command, err := root.ExecuteC()
	if err != nil && !started {
		err = cli.Usage("%v\nusage: %s (see --help)", err, command.UseLine())
	}
	return command, err
}

// Main is the whole of main for a binary that panetalk hands commands to.
func Main(commands ...*cobra.Command) {
	root := &cobra.Command{Use: "panetalk"}
	root.AddCommand(commands...)
	_, err := Execute(root)
	os.Exit(cli.Report(err))
}
