package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/roster"
	"panetalk/internal/cli"
	"panetalk/internal/install"
	"panetalk/internal/versions"
)

func installCommand() *cobra.Command {
	return installerCommand("install", "Set up each coding agent and multiplexer that you use", func(in *install.Installer) error {
		if err := in.Install(); err != nil {
			return err
		}
		for _, installed := range versions.OnPath(versions.Table(), !in.DryRun) {
			if what, fix := installed.Verdict(); fix != "" {
				fmt.Printf("Note: %s; %s.\n", what, fix)
			} else if installed.Version == "" && !in.DryRun {
				fmt.Printf("Note: %s.\n", what)
			}
		}
		return nil
	})
}

func uninstallCommand() *cobra.Command {
	return installerCommand("uninstall", "Undo the install; mail and rules are kept", func(in *install.Installer) error {
		return in.Uninstall(agentsRun())
	})
}

func installerCommand(use, short string, run func(*install.Installer) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	prefix := command.Flags().String("prefix", "", "the `DIR` that holds the programs (default: where this one is installed, else ~/.local)")
	yes := command.Flags().BoolP("yes", "y", false, "agree to every edit")
	dryRun := command.Flags().Bool("dry-run", false, "say what would change, and change nothing")
	command.RunE = func(*cobra.Command, []string) error {
		in, err := install.New(*prefix)
		if err == nil {
			in.Yes, in.DryRun = *yes, *dryRun
			if cli.CanAsk() {
				in.Ask = func(question string) bool { return cli.Confirm(os.Stdin, os.Stderr, question) }
			}
			err = run(in)
		}
		if errors.Is(err, install.ErrPrefix) {
			return errs.Usage.New("%v", err)
		}
		return err
	}
	return command
}

// agentsRun reports whether an agent that has joined is alive. A hub that cannot tell does not stop an uninstall.
func agentsRun() bool {
	if !hub.Exists() {
		return false
	}
	h, err := hub.Open(hub.Options{})
	if err != nil {
		return false
	}
	agents, _ := roster.Recorded(h.Store(), false)
	for _, agent := range agents {
		if agent.PID != 0 {
			return true
		}
	}
	return false
}
