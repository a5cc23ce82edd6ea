package statusbar

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/install/setup"
	"panetalk/mux"
)

// Popup is the variable that a plugin sets for a program that it opens above the panes.
const Popup = "PANETALK_POPUP"

// A Plugin is what the command `panetalk MUX` does in one kind of multiplexer.
// Only Driver and Summary are required.
type Plugin struct {
	Driver      mux.Driver
	Summary     string // of the command
	Outside     string // further advice for someone who runs it outside the multiplexer
	Integration func() setup.Integration
	// Load sets the plugin up in a server, and returns a status line for each part.
	Load func(context.Context, *hub.Hub, mux.Server) (report []string, err error)
	// Show makes the server show these indicators, and no others.
	Show func(context.Context, mux.Server, Indicators) error
	// Notify takes the place of the driver's [mux.Notifier].
	Notify func(ctx context.Context, socket, text string) error
}

// Here returns the plugin in the server that started this process, its pane or its popup.
func (p Plugin) Here(h *hub.Hub) (Instance, error) {
	server := mux.Server{Driver: p.Driver, Socket: p.Driver.SocketFromEnv(os.Environ())}
	if server.Socket == "" {
		return Instance{}, errs.Named(errs.BadInput, "not-in-"+server.Name()).New("%s",
			"this is not inside "+server.Name()+": run it in one of its panes"+p.Outside)
	}
	if notifier, ok := p.Driver.(mux.Notifier); ok && p.Notify == nil {
		p.Notify = notifier.Notify
	}
	return Instance{plugin: p, server: server, hub: h}, nil
}

func (p Plugin) quietFile(h *hub.Hub) string {
	return h.Store().PluginFile(p.Driver.Spec().Name + "-quiet")
}

// SetNotices turns the notice of the person's mail on or off, in every server.
func (p Plugin) SetNotices(h *hub.Hub, on bool) error {
	file := p.quietFile(h)
	if !on {
		return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600))
	}
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
