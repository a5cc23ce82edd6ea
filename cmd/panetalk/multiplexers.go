package main

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"panetalk/internal/cli"
	"panetalk/mux/herdr/herdrplugin"
	"panetalk/mux/statusbar"
	"panetalk/mux/tmux/tmuxplugin"
)

func tmuxCommand() *cobra.Command {
	return followable(hubCommand("tmux", "Load the plugin into this tmux: keys, a status mark, notices", cobra.NoArgs, func(c call) error {
		plugin, err := tmuxplugin.Plugin()
		if err != nil || c.Flags().Changed("follow") {
			return c.follow(plugin, err)
		}
		report, err := tmuxplugin.Load(c.Context(), c.hub, plugin)
		if cli.IsTerminal(os.Stdout) || wantsJSON(c.Command) { // what a line of tmux.conf prints would cover a pane
			_ = c.print(report, func() string { return strings.Join(report, "\n") })
		} else if err != nil {
			_ = c.print(nil, func() string { return "panetalk: " + err.Error() }) // tmux shows no stderr
		}
		return err
	}))
}

func herdrCommand() *cobra.Command {
	var notify string
	command := followable(hubCommand("herdr", "Start the plugin's notices and sidebar tokens in this herdr", cobra.NoArgs, func(c call) error {
		if c.Flags().Changed("notify") {
			if notify != "on" && notify != "off" {
				return cli.Usage("--notify is %q: write on or off", notify)
			}
			return herdrplugin.Notify(c.hub, notify == "on")
		}
		plugin, err := herdrplugin.Plugin(c.hub)
		if err != nil || c.Flags().Changed("follow") {
			return c.follow(plugin, err)
		}
		return plugin.Start(c.hub)
	}))
	command.Flags().StringVar(&notify, "notify", "", "only turn the notice of your mail on or off")
	return command
}

// followable adds the flag with which a plugin starts its long-lived process.
func followable(command *cobra.Command) *cobra.Command {
	command.Flags().Int("follow", 0, "keep the marks fresh while the server with this pid runs")
	_ = command.Flags().MarkHidden("follow")
	return command
}

func (c call) follow(plugin statusbar.Plugin, err error) error {
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	plugin.PID, _ = c.Flags().GetInt("follow")
	return plugin.Serve(ctx, c.hub)
}
