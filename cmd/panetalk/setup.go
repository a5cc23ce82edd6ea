package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/roster"
	"panetalk/internal/cli"
	"panetalk/internal/demo"
	"panetalk/internal/doctor"
	"panetalk/internal/install"
	"panetalk/internal/textutil"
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

// agentsRun reports whether an agent that has joined is alive. A hub that cannot be read does not stop an uninstall.
func agentsRun() bool {
	h := hub.OpenExisting()
	if h == nil {
		return false
	}
	agents, _ := roster.Recorded(h.Store(), false)
	return slices.ContainsFunc(agents, func(agent hub.Agent) bool { return agent.PID != 0 })
}

func doctorCommand() *cobra.Command {
	return jsonCommand("doctor", "Check the install, and print the fix for each problem", cobra.NoArgs, func(c call) error {
		findings := doctor.Run(func(finding doctor.Finding) {
			if !wantsJSON(c.Command) {
				printFinding(finding)
			}
		})
		failed := doctor.Failed(findings)
		err := c.print(map[string]any{"ok": !failed, "findings": findings}, func() string { return "" })
		if err == nil && failed {
			return cli.Exit(hub.Broken)
		}
		return err
	})
}

func printFinding(finding doctor.Finding) {
	indicator := map[doctor.Level]string{
		doctor.OK: cli.Paint(cli.Green, "ok  "), doctor.Warning: cli.Paint(cli.Yellow, "warn"), doctor.Failure: cli.Paint(cli.Red, "FAIL"),
	}[finding.Level]
	fmt.Printf("%s  %-12s %s\n", indicator, finding.Check, textutil.Escape(strings.Join(strings.Fields(finding.Detail), " ")))
	if finding.Fix != "" {
		fmt.Printf("%19s%s\n", "fix: ", textutil.Escape(finding.Fix))
	}
}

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
