package main

import (
	"github.com/spf13/cobra"

	"panetalk/internal/render"
)

func statusCommand() *cobra.Command {
	return hubCommand("status", "Print one line for a status bar: what needs you", cobra.NoArgs, func(c call) error {
		status := c.hub.Status()
		return c.print(status, func() string { return render.Status(status) })
	})
}

func watchCommand() *cobra.Command {
	return heavyCommand("panetalk-watch", "watch", "Show agents, messages and what needs you, live")
}

func pickCommand() *cobra.Command {
	return heavyCommand("panetalk-watch", "pick", "Find an agent as you type, then write to it or go to its pane")
}
