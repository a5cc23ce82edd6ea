// Package tmuxplugin is the tmux plugin: two key bindings, an indicator in the status bar, labels on pane borders, and a
// notification of the person's mail.
//
// Loading it in a server binds only keys that are free, and changes only options that have tmux's default value, so loading it
// again changes nothing. The indicators are user options, which package statusbar keeps up to date.
package tmuxplugin

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"panetalk/mux/statusbar"
	"panetalk/mux/tmux"
)

// Plugin returns the plugin.
func Plugin() statusbar.Plugin {
	return statusbar.Plugin{
		Driver: tmux.Driver{}, Summary: "Load the plugin into this tmux: keys, a status mark, notices",
		Outside:     ", or put this line in tmux.conf: run-shell 'panetalk tmux'",
		Integration: Integration, Load: load, Show: show, Notify: notify,
	}
}

// readOptions reads global options in one call. One that is not set is "".
func readOptions(ctx context.Context, socket string, names ...string) (map[string]string, error) {
	end := strconv.FormatUint(rand.Uint64(), 36) // a value may hold line breaks
	var args []string
	for _, name := range names {
		args = append(args, "show-options", "-gqv", name, ";", "display-message", "-p", end, ";")
	}
	out, err := tmux.Run(ctx, socket, args...)
	values := strings.Split(out, end+"\n")
	if len(values) <= len(names) {
		return nil, fmt.Errorf("cannot read the options of the tmux at %s: %w", socket, err)
	}
	options := map[string]string{}
	for i, name := range names {
		options[name] = strings.TrimSuffix(values[i], "\n")
	}
	return options, nil
}
