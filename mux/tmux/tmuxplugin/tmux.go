// Package tmuxplugin is the tmux plugin: two keys, a mark in the status bar, labels on
// pane borders, and a notice of the human's mail.
//
// [Load] sets it up in a server. It takes only keys that are free, and changes
// only options that have tmux's own value, so loading it again changes nothing.
// The marks are user options, which a process that [lookout] runs keeps fresh.
package tmuxplugin

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	"panetalk/hub"
	"panetalk/mux"
	"panetalk/mux/statusbar"
	"panetalk/mux/tmux"
)

// A server is a tmux that the plugin is loaded in.
type server struct{ mux.Server }

// Plugin returns the plugin for the server that started this process, its pane or its popup.
func Plugin() (statusbar.Plugin, error) {
	socket, pid := tmux.ParseVariable(os.Getenv("TMUX"))
	if pid == 0 {
		return statusbar.Plugin{}, &hub.Error{Kind: hub.BadInput, Code: "not-in-tmux",
			Message: "this is not inside tmux: run it in a pane, or put this line in tmux.conf: run-shell 'panetalk tmux'"}
	}
	s := server{mux.Server{Driver: tmux.Driver{}, Socket: socket}}
	return statusbar.Plugin{Server: s.Server, PID: pid, Show: s.show}, nil
}

// options reads global options in one call. One that is not set is "".
func (s server) options(ctx context.Context, names ...string) (map[string]string, error) {
	end := strconv.FormatUint(rand.Uint64(), 36) // a value may hold line breaks
	var args []string
	for _, name := range names {
		args = append(args, "show-options", "-gqv", name, ";", "display-message", "-p", end, ";")
	}
	out, err := tmux.Run(ctx, s.Socket, args...)
	values := strings.Split(out, end+"\n")
	if len(values) <= len(names) {
		return nil, fmt.Errorf("cannot read the options of the tmux at %s: %w", s.Socket, err)
	}
	options := map[string]string{}
	for i, name := range names {
		options[name] = strings.TrimSuffix(values[i], "\n")
	}
	return options, nil
}

func (s server) run(ctx context.Context, commands ...[]string) error {
	return tmux.RunAll(ctx, s.Socket, commands...)
}
