package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"panetalk/hub/errs"
	"panetalk/internal/cli"
	"panetalk/internal/demo"
)

func demoCommand() *cobra.Command {
	command := &cobra.Command{Use: "demo", Short: "Show what panetalk does, on a private tmux server", Args: cobra.NoArgs}
	fast := command.Flags().Bool("fast", false, "skip the pauses")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
		defer stop()
		err := demo.Run(ctx, !*fast && cli.IsTerminal(os.Stdout))
		switch {
		case ctx.Err() != nil:
			return cli.Exit(130)
		case errors.Is(err, demo.ErrNoTmux):
			return errs.Usage.New("%v", err)
		}
		return err
	}
	return command
}
