package herdrplugin

import (
	"context"
	"os"

	"panetalk/place"
)

// Jump brings a pane to the front of its session. From outside that session, rest says so.
func Jump(ctx context.Context, to place.Place) (rest string, err error) {
	server := place.Server{Mux: place.Herdr, Socket: to.Server}
	if err := server.Herdr(ctx, "pane.focus", map[string]string{"pane_id": to.Pane}, nil); err != nil {
		return "", err
	}
	if os.Getenv("HERDR_SOCKET_PATH") != to.Server {
		rest = "it is now in front in its own herdr session"
	}
	return rest, nil
}
