// Package tree runs a tree of commands in the same way in each binary.
package tree

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"panetalk/hub/errs"

	"panetalk/guard/commands"
	"panetalk/internal/cli"
)

// Version returns the version that the linker set, or else that of the source.
func Version(release string) string { return cmp.Or(release, "0.1.0") }

// Execute runs the command that the arguments name, and prints no error. An invalid command line is a usage error.
func Execute(root *cobra.Command) (*cobra.Command, error) {
	started := false
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	help := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		help(command, args)
		if _, who := commands.Lookup(strings.Fields(command.CommandPath())[1:]); who == commands.Person {
			_, _ = fmt.Fprintln(command.OutOrStdout(), "\nOnly a person can run this. An agent cannot, not even through another pane.")
		}
	})
	root.SetArgs(commandFirst(root, os.Args[1:]))
	command, err := root.ExecuteC()
	if err != nil && !started {
		err = errs.Usage.New("%v\nusage: %s (see --help)", err, command.UseLine())
	}
	return command, err
}

// commandFirst moves the flags that many commands share behind the command's name, so that they may come before it.
func commandFirst(command *cobra.Command, args []string) []string {
	var path, shared []string
	for ; len(args) > 0 && command.HasSubCommands(); args = args[1:] {
		if args[0] == "--json" || args[0] == "--tester" {
			shared = append(shared, args[0])
		} else if child, _, _ := command.Find(args[:1]); child != command && child != nil {
			command, path = child, append(path, args[0])
		} else {
			break
		}
	}
	if command.Annotations[TakesText] != "" {
		args = textLast(command, args)
	}
	return slices.Concat(path, shared, args)
}

// TakesText is the annotation of a command whose last argument is free text.
const TakesText = "takes-text"

// textLast moves an argument after "--" if it starts with a dash but cannot be a flag, such as a list or a diff.
func textLast(command *cobra.Command, args []string) []string {
	for i := 0; i < len(args) && !slices.Contains(args, "--"); i++ {
		name, _, _ := strings.Cut(args[i], "=")
		if strings.HasPrefix(name, "-") && strings.ContainsAny(name, " \t\n") {
			return slices.Concat(args[:i], args[i+1:], []string{"--", args[i]})
		}
		if flag := command.Flags().Lookup(strings.TrimPrefix(args[i], "--")); flag != nil && flag.NoOptDefVal == "" && strings.HasPrefix(name, "--") {
			i++ // its value
		}
	}
	return args
}

// Main is the main function of a binary that panetalk delegates commands to.
func Main(children ...*cobra.Command) {
	root := &cobra.Command{Use: "panetalk"}
	root.AddCommand(children...)
	_, err := Execute(root)
	os.Exit(cli.Report(err))
}
