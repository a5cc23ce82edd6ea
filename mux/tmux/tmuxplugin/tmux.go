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
	"slices"
	"strconv"
	"strings"

	"panetalk/hub"
	"panetalk/mux/statusbar"
	"panetalk/place"
)

// A server is a tmux that the plugin is loaded in.
type server struct{ place.Server }

// Plugin returns the plugin for the server that started this process, its pane or its popup.
func Plugin() (statusbar.Plugin, error) {
	// TMUX is socket, pid and session; the socket's path may hold commas too.
	fields := strings.Split(os.Getenv("TMUX"), ",")
	if len(fields) < 3 {
		return statusbar.Plugin{}, &hub.Error{Kind: hub.BadInput, Code: "not-in-tmux",
			Message: "this is not inside tmux: run it in a pane, or put this line in tmux.conf: run-shell 'panetalk tmux'"}
	}
	s := server{place.Server{Mux: place.Tmux, Socket: strings.Join(fields[:len(fields)-2], ",")}}
	pid, _ := strconv.Atoi(fields[len(fields)-2])
	return statusbar.Plugin{Server: s.Server, PID: pid, Show: s.show}, nil
}

// options reads global options in one call. One that is not set is "".
func (s server) options(ctx context.Context, names ...string) (map[string]string, error) {
	end := strconv.FormatUint(rand.Uint64(), 36) // a value may hold line breaks
	var args []string
	for _, name := range names {
		args = append(args, "show-options", "-gqv", name, ";", "display-message", "-p", end, ";")
	}
	out, err := s.Tmux(ctx, args...)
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

// run runs commands in few calls, each well below tmux's limit on their length.
func (s server) run(ctx context.Context, commands ...[]string) error {
	const perCall = 20
	for batch := range slices.Chunk(commands, perCall) {
		var args []string
		for _, command := range batch {
			for _, arg := range command {
				if text, ends := strings.CutSuffix(arg, ";"); ends {
					arg = text + `\;` // or else it would end the command
				}
				args = append(args, arg)
			}
			args = append(args, ";")
		}
		if _, err := s.Tmux(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// literal keeps text from being read as a style, or where a format is expanded twice, as a command.
func literal(text string) string { return strings.ReplaceAll(text, "#", "##") }
