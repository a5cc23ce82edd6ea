package spawn

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"panetalk/hub"
	"panetalk/place"
)

// openPatience is longer than that of other questions, since giving up leaves the outcome open.
const openPatience = 15 * time.Second

// A site is where a window is to open.
type site struct {
	server  place.Server
	beside  string // a pane whose session is meant, unless one is named
	session string // with neither, the multiplexer picks
	hidden  string // the kind of agent, if it will run on a terminal of its own, where herdr cannot see it
}

// findSite takes the caller's own server, or else the one that is running.
func findSite(here place.Place, mux, session string) (site, error) {
	if mux != "" && mux != place.Tmux && mux != place.Herdr {
		return site{}, problem(hub.BadInput, "usage", "%.80q is no multiplexer: use tmux or herdr", mux)
	}
	if here.Server != "" && (mux == "" || mux == here.Mux) {
		return site{server: place.Server{Mux: here.Mux, Socket: here.Server}, beside: here.Pane, session: session}, nil
	}
	running := slices.DeleteFunc(place.Servers(), func(server place.Server) bool {
		if mux != "" && server.Mux != mux {
			return true
		}
		panes, _ := server.Panes(context.Background())
		return !slices.ContainsFunc(panes, func(pane place.Pane) bool { return session == "" || pane.Session == session })
	})
	switch running = preferDefault(running); {
	case len(running) == 0 && session != "":
		return site{}, problem(hub.NotFound, "no-session", "nothing was started: no %s has a session or workspace %q: give its whole name", cmp.Or(mux, "tmux or herdr"), session)
	case len(running) == 0:
		return site{}, problem(hub.NotFound, "no-multiplexer", "nothing was started: no %s is running: start one, and run this inside it", cmp.Or(mux, "tmux or herdr"))
	case len(running) == 1:
		return site{server: running[0], session: session}, nil
	}
	return site{}, problem(hub.Tie, "several-multiplexers", "nothing was started: %d multiplexers are running: run this inside the one that you mean, or choose with --mux or --session", len(running))
}

// preferDefault leaves, of a multiplexer whose default server runs, only that one.
func preferDefault(servers []place.Server) []place.Server {
	isDefault := func(server place.Server) bool {
		return filepath.Base(server.Socket) == "default" || server == place.HerdrSession("default")
	}
	return slices.DeleteFunc(slices.Clone(servers), func(server place.Server) bool {
		return !isDefault(server) && slices.ContainsFunc(servers, func(other place.Server) bool { return other.Mux == server.Mux && isDefault(other) })
	})
}

// open runs argv, with no shell, in a new window that does not take the focus.
func (s site) open(name string, argv []string) (window, error) {
	ctx, cancel := context.WithTimeout(context.Background(), openPatience)
	defer cancel()
	open := s.openTmux
	if s.server.Mux == place.Herdr {
		open = s.openHerdr
	}
	pane, pid, err := open(ctx, name, argv)
	if err != nil {
		return window{}, problem(hub.NotFound, "no-window", "nothing was started: %s opened no window: %s", s.server.Mux, hub.Inert(err.Error()))
	}
	process, _ := place.Find(pid) // one that has ended already is seen as dead
	return window{s.server, pane, process.ID}, nil
}

func (s site) openTmux(ctx context.Context, name string, argv []string) (pane string, pid int, err error) {
	args := []string{"new-window", "-d", "-P", "-F", "#{pane_id} #{pane_pid}", "-n", name}
	if s.session != "" {
		args = append(args, "-t", "="+s.session+":")
	} else if s.beside != "" {
		id, err := s.server.Tmux(ctx, "display-message", "-p", "-t", s.beside, "#{session_id}")
		if err != nil {
			return "", 0, err
		}
		args = append(args, "-t", strings.TrimSpace(id)+":")
	}
	out, err := s.server.Tmux(ctx, append(append(args, "--"), argv...)...)
	if err == nil {
		_, err = fmt.Sscan(out, &pane, &pid)
	}
	return pane, pid, err
}

func (s site) openHerdr(ctx context.Context, name string, argv []string) (pane string, pid int, err error) {
	root := map[string]any{"type": "pane", "command": argv}
	if s.hidden != "" {
		root["env"] = map[string]string{"HERDR_AGENT": s.hidden} // herdr ignores a kind that it does not know
	}
	request := map[string]any{"tab_label": name, "root": root}
	if s.session != "" {
		panes, err := s.server.Panes(ctx)
		i := slices.IndexFunc(panes, func(pane place.Pane) bool { return pane.Session == s.session })
		if i < 0 {
			return "", 0, cmp.Or(err, fmt.Errorf("there is no workspace %q", s.session))
		}
		s.beside = panes[i].Pane
	}
	if workspace, _, known := strings.Cut(s.beside, ":"); known {
		request["workspace_id"] = workspace
	}
	var reply struct {
		Layout struct {
			Root struct {
				Pane string `json:"pane_id"`
			}
		}
	}
	if err := s.server.Herdr(ctx, "layout.apply", request, &reply); err != nil {
		return "", 0, err
	}
	opened, _ := s.server.HerdrPane(ctx, reply.Layout.Root.Pane) // it may have closed already
	return reply.Layout.Root.Pane, opened.PID, nil
}

// A window is the one pane that a spawn opened.
type window struct {
	server  place.Server
	pane    string
	process place.ID
}

func (w window) tmux(args ...string) string {
	out, _ := w.server.Tmux(context.Background(), slices.Insert(args, 1, "-t", w.pane)...) // the pane may be gone, which is as good
	return out
}

// linger makes a tmux pane outlast its program, so that a failure's last words can be read.
func (w window) linger() {
	if w.server.Mux == place.Tmux {
		w.tmux("set-option", "-p", "remain-on-exit", "on")
	}
}

// release undoes linger.
func (w window) release() {
	if w.server.Mux == place.Tmux {
		w.tmux("set-option", "-pu", "remain-on-exit")
		w.tmux("if-shell", "-F", "#{&&:#{pane_dead},#{==:#{remain-on-exit},off}}", "kill-pane -t "+w.pane)
	}
}

func (w window) close() {
	if w.server.Mux == place.Tmux {
		w.tmux("kill-pane")
	} else {
		_ = w.server.Herdr(context.Background(), "pane.close", map[string]string{"pane_id": w.pane}, nil) // it may be gone
	}
}

// lastWords quotes the end of what the pane shows, to follow an error.
func (w window) lastWords() string {
	const most = 15
	var reply struct{ Read struct{ Text string } }
	if w.server.Mux == place.Tmux {
		reply.Read.Text = w.tmux("capture-pane", "-p", "-J", "-S", "-50")
	} else {
		_ = w.server.Herdr(context.Background(), "pane.read", map[string]string{"pane_id": w.pane, "source": "visible"}, &reply) // it may be gone
	}
	var lines []string
	for line := range strings.Lines(reply.Read.Text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, "\n> "+hub.Inert(line))
		}
	}
	return strings.Join(lines[max(0, len(lines)-most):], "")
}
