package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"panetalk/harness/agentenv"
)

// heavyCommand makes a command that one of the large binaries carries out, so
// that their libraries cost every other command nothing. That binary gets the
// whole command line, the command's name first.
func heavyCommand(binary, use, short string) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, DisableFlagParsing: true}
	command.Long = short + ".\n\nFor its arguments and flags, run: panetalk " + use + " --help" // for the man page and `panetalk help`
	command.RunE = func(command *cobra.Command, args []string) error {
		shims, err := agentenv.Shims()
		if err != nil {
			return err
		}
		path := filepath.Join(filepath.Dir(shims), binary)
		err = syscall.Exec(path, append([]string{path, command.Name()}, args...), os.Environ())
		return fmt.Errorf("cannot start %s: %w: install panetalk again", path, err)
	}
	return command
}
