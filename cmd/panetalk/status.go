package main

import (
	"os"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/internal/cli"
	"panetalk/internal/render"
)

func statusCommand() *cobra.Command {
	return hubCommand("status", "Print what needs your attention, as one line for a status bar", cobra.NoArgs, func(c call) error {
		status := c.hub.Status()
		stalls := c.hub.Stalls()
		report := struct {
			hub.Status
			Stalls []hub.Stall `json:"stalls"`
		}{status, stalls}
		return c.print(report, func() string {
			if !cli.IsTerminal(os.Stdout) { // a bar has room for one line
				return render.Status(status)
			}
			return render.Status(status) + render.Stalls(stalls)
		})
	})
}
