package spawn

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"panetalk/hub/errs"
	"panetalk/internal/textutil"
	"panetalk/mux"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// openTimeout is longer than for other multiplexer calls, since a timeout leaves it unknown whether the window opened.
const openTimeout = 15 * time.Second

// findServer takes a server that the caller is in, or else the one that is running.
// In the first case beside is the caller's pane there.
func findServer(here place.Place, name, session string) (server mux.Server, beside string, err error) {
	known := strings.Join(muxes.All.Names(), ", ")
	if name != "" && muxes.All.Driver(name) == nil {
		return server, "", errs.Usage.New("%.80q is not a known multiplexer: use one of %s", name, known)
	}
	for _, at := range here.Positions() {
		if driver := muxes.All.Driver(at.Mux); driver != nil && at.Server != "" && (name == "" || name == at.Mux) {
			return mux.Server{Driver: driver, Socket: at.Server}, at.Pane, nil
		}
	}
	running := preferDefault(slices.DeleteFunc(muxes.All.Servers(), func(server mux.Server) bool {
		return name != "" && server.Name() != name || !hasSession(server, session)
	}))
	switch {
	case len(running) == 1:
		return running[0], "", nil
	case len(running) > 1:
		return server, "", errs.SeveralMultiplexers.New("nothing was started: %d multiplexers are running: "+
			"run this inside the one that you mean, or choose with --mux or --session", len(running))
	case session != "":
		return server, "", errs.NoSession.New(
			"nothing was started: no %s has a session or workspace %q: give its whole name", cmp.Or(name, "multiplexer"), session)
	}
	return server, "", errs.NoMultiplexer.New(
		"nothing was started: no %s is running: start one, and run this inside it", cmp.Or(name, "multiplexer ("+known+")"))
}

// hasSession reports whether a server has that session, or with "" any at all.
func hasSession(server mux.Server, session string) bool {
	panes, _ := server.Panes(context.Background()) // a server that is gone has none
	return slices.ContainsFunc(panes, func(pane mux.Pane) bool {
		return slices.ContainsFunc(pane.Positions(), func(at place.Position) bool { return session == "" || at.Session == session })
	})
}

// preferDefault drops a multiplexer's other servers if its default server is running.
func preferDefault(servers []mux.Server) []mux.Server {
	isDefault := func(server mux.Server) bool {
		defaulter, ok := server.Driver.(mux.Defaulter)
		return ok && defaulter.IsDefault(server.Socket)
	}
	return slices.DeleteFunc(slices.Clone(servers), func(server mux.Server) bool {
		return !isDefault(server) &&
			slices.ContainsFunc(servers, func(other mux.Server) bool { return other.Driver == server.Driver && isDefault(other) })
	})
}

// A window is the one pane that a spawn opened. Its methods return no error: the pane may be gone, which is fine.
type window struct {
	mux.Server
	pane    string
	process place.ID
	argv    []string // the arguments that its process began with; only the spawner knows them
}

func openWindow(server mux.Server, w mux.Window) (window, error) {
	opener, ok := server.Driver.(mux.Opener)
	if !ok {
		return window{}, errs.NoWindow.New(
			"nothing was started: panetalk cannot open a window in %s: choose another multiplexer with --mux", server.Name())
	}
	ctx, cancel := context.WithTimeout(context.Background(), openTimeout)
	defer cancel()
	pane, pid, err := opener.Open(ctx, server.Socket, w)
	if err != nil {
		return window{}, errs.NoWindow.With(errs.NotFound).New(
			"nothing was started: %s opened no window: %s", server.Name(), textutil.Escape(err.Error()))
	}
	process, _ := place.Find(pid) // one that has ended already is seen as dead
	return window{server, pane, process.ID, w.Argv}, nil
}

// launching reports whether the pane's process is still the launcher, and so has yet to start the program.
func (w window) launching() bool {
	process, err := place.Find(w.process.PID)
	return err == nil && len(w.argv) > 0 && slices.Equal(process.Args(), w.argv)
}

// keep makes the pane outlast its program, so that the output of a failure can be read, or undoes that.
func (w window) keep(on bool) {
	if keeper, ok := w.Driver.(mux.Keeper); ok {
		_ = keeper.Keep(context.Background(), w.Socket, w.pane, on)
	}
}

func (w window) close() {
	if opener, ok := w.Driver.(mux.Opener); ok {
		_ = opener.Close(context.Background(), w.Socket, w.pane)
	}
}

// nameAgent gives the multiplexer the agent's name, if it supports names and accepts this one.
func (w window) nameAgent(name string) {
	if namer, ok := w.Driver.(mux.Namer); ok {
		_ = namer.NameAgent(context.Background(), w.Socket, w.pane, name)
	}
}

// lastLines quotes the end of what the pane shows, to follow an error.
func (w window) lastLines() string {
	const most = 15
	var screen string
	if reader, ok := w.Driver.(mux.ScreenReader); ok {
		screen, _ = reader.Screen(context.Background(), w.Socket, w.pane)
	}
	var lines []string
	for line := range strings.Lines(screen) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, "\n> "+textutil.Escape(line))
		}
	}
	return strings.Join(lines[max(0, len(lines)-most):], "")
}
