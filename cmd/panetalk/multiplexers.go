package main

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"panetalk/hub/errs"
	"panetalk/internal/cli"
	"panetalk/mux/plugins"
	"panetalk/mux/statusbar"
)

// multiplexerCommands has a command for each plugin, named after its multiplexer.
func multiplexerCommands() (commands []*cobra.Command) {
	for _, plugin := range plugins.All() {
		command := hubCommand(plugin.Driver.Spec().Name, plugin.Summary, cobra.NoArgs, func(c call) error { return c.runPlugin(plugin) })
		command.Flags().String("notify", "", "turn notifications of your mail on or off, and do nothing else")
		command.Flags().Int("follow", 0, "keep the indicators up to date while the server with this pid runs")
		_ = command.Flags().MarkHidden("follow")
		commands = append(commands, command)
	}
	return commands
}

func (c call) runPlugin(plugin statusbar.Plugin) error {
	if c.Flags().Changed("notify") {
		notify, _ := c.Flags().GetString("notify")
		if notify != "on" && notify != "off" {
			return errs.Usage.New("--notify is %q: write on or off", notify)
		}
		return plugin.SetNotices(c.hub, notify == "on")
	}
	instance, err := plugin.Here(c.hub)
	if err != nil {
		return err
	}
	if c.Flags().Changed("follow") {
		ctx, stop := signal.NotifyContext(c.Context(), syscall.SIGTERM, syscall.SIGINT)
		defer stop()
		pid, _ := c.Flags().GetInt("follow")
		return instance.Serve(ctx, pid)
	}
	report, err := instance.Start(c.Context())
	switch {
	case plugin.Load == nil:
	case cli.IsTerminal(os.Stdout) || wantsJSON(c.Command): // from a settings file, the report would cover a pane
		_ = c.print(report, func() string { return strings.Join(report, "\n") })
	case err != nil: // and in that case only stdout is shown
		_ = c.print(nil, func() string { return "panetalk: " + err.Error() })
	}
	return err
}
