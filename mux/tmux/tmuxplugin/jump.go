package tmuxplugin

import (
	"context"
	"fmt"
	"os"

	"panetalk/internal/install/setup"
	"panetalk/place"
)

// Jump brings a pane to the front. A client cannot be moved to another server,
// so from outside the pane's own it is selected there, and rest says how to get to it.
func Jump(ctx context.Context, to place.Place) (rest string, err error) {
	server := place.Server{Mux: place.Tmux, Socket: to.Server}
	if _, err := server.Tmux(ctx, "select-window", "-t", to.Pane, ";", "select-pane", "-Z", "-t", to.Pane); err != nil {
		return "", err
	}
	if here, err := Plugin(); err == nil && sameFile(here.Socket, server.Socket) {
		if _, err := server.Tmux(ctx, "switch-client", "-Z", "-t", to.Pane); err == nil {
			return "", nil
		}
	}
	return fmt.Sprintf("to see it: tmux -S %s attach -t %s", setup.Quote(to.Server), to.Pane), nil
}

func sameFile(a, b string) bool {
	one, _ := os.Stat(a)
	other, _ := os.Stat(b)
	return os.SameFile(one, other)
}
