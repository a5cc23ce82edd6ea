package mux

import (
	"context"
	"iter"
	"os"
	"slices"

	"panetalk/harness"
	"panetalk/place"
)

// Locate says where ancestry[0] runs. It never fails: what it cannot learn,
// as from a server that hangs, is left empty.
//
// The pane is the one whose process is the nearest ancestor, so a variable that
// is stale, borrowed or missing does no harm.
func (l List) Locate(ancestry []place.Process) place.Place {
	at := place.Place{Machine: place.Machine()}
	if len(ancestry) == 0 {
		return at
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*Timeout)
	defer cancel()
	if pane := l.find(ctx, ancestry); pane.PID != 0 {
		at = pane.Place
		at.Outer = outerPanes(pane, func(pid int) Pane { return l.find(ctx, place.Ancestry(pid)) })
	}
	at.Cwd = ancestry[0].Cwd()
	at.Project, at.Branch = place.Project(at.Cwd)
	return at
}

// outerPanes lists the panes in which a pane's clients run, then those in which their clients run, and so on. Each is listed once,
// so a cycle of clients does no harm.
func outerPanes(inner Pane, paneOf func(pid int) Pane) place.Positions {
	var outer []place.Position
	panes := []Pane{inner}
	for i := 0; i < len(panes); i++ {
		for _, client := range panes[i].Clients {
			pane := paneOf(client.PID)
			if pane.PID != 0 && !slices.ContainsFunc(panes, func(seen Pane) bool { return seen.PID == pane.PID }) {
				panes, outer = append(panes, pane), append(outer, pane.Position())
			}
		}
	}
	return place.ListOf(outer...)
}

// find returns the innermost pane of ancestry[0], or the zero Pane.
func (l List) find(ctx context.Context, ancestry []place.Process) Pane {
	inside, holder, role := l.innermost(ancestry)
	if len(inside) == 0 {
		return Pane{}
	}
	var asked []Server
	for driver, socket := range l.candidates(ancestry, len(inside), holder, role) {
		before := len(asked)
		asked = appendServers(asked, driver, socket)
		if len(asked) == before {
			continue
		}
		ask, cancel := context.WithTimeout(ctx, Timeout)
		pane, _ := asked[before].PaneOf(ask, inside)
		cancel()
		if pane.PID != 0 {
			return pane
		}
	}
	return Pane{}
}

// PaneOf returns the pane of this server that ancestry[0] runs in, or the zero Pane.
func (s Server) PaneOf(ctx context.Context, ancestry []place.Process) (Pane, error) {
	inside, _, _ := List{s.Driver}.innermost(ancestry)
	if len(inside) == 0 {
		return Pane{}, nil
	}
	ctx, cancel := WithDefaultTimeout(ctx)
	defer cancel()
	if finder, ok := s.Driver.(Finder); ok {
		if pane, err := finder.Find(ctx, s.Socket, inside[0]); err == nil && nearest([]Pane{pane}, inside).PID != 0 {
			return pane, nil
		}
	}
	panes, err := s.Panes(ctx)
	return nearest(panes, inside), err
}

func nearest(panes []Pane, ancestry []place.Process) Pane {
	for _, p := range ancestry {
		if i := slices.IndexFunc(panes, func(pane Pane) bool { return pane.PID == p.PID }); i >= 0 {
			return panes[i]
		}
	}
	return Pane{}
}

// innermost cuts an ancestry at the first process that serves many panes, since anything above it belongs to some other pane. If
// that process is a multiplexer's server, its driver and role are returned too.
func (l List) innermost(ancestry []place.Process) (inside []place.Process, holder Driver, role Role) {
	for i, p := range ancestry {
		if harness.IsSharedDaemon(p) {
			return ancestry[:i], nil, Role{}
		}
		if i == 0 {
			continue // it may be a client, or a guard running under the multiplexer's name
		}
		holder, role = l.recognize(p)
		if role.Server {
			return ancestry[:i], holder, role
		}
	}
	return ancestry, nil, Role{}
}

// candidates yields the sockets of the servers that may hold ancestry[:cut], the
// likeliest first. Most calls need only the first, so the rest are looked for lazily.
func (l List) candidates(ancestry []place.Process, cut int, holder Driver, role Role) iter.Seq2[Driver, string] {
	return func(yield func(Driver, string) bool) {
		var inherited []string // a server passes on the variables of the multiplexer that it was started in
		if holder != nil {
			inherited = ancestry[cut].Environ()
		}
		for _, p := range ancestry[:cut] {
			env := p.Environ()
			for _, driver := range l {
				socket := driver.SocketFromEnv(env)
				if (driver == holder || socket != driver.SocketFromEnv(inherited)) && !yield(driver, socket) {
					return
				}
			}
		}
		for _, driver := range l {
			var sockets []string
			if driver == holder {
				sockets = role.Sockets
			} else if cut == len(ancestry) && driver.Spec().Handover {
				sockets = driver.Sockets(os.Environ())
			}
			for _, socket := range sockets {
				if !yield(driver, socket) {
					return
				}
			}
		}
	}
}
