package place

import (
	"context"
	"iter"
	"os"
	"slices"
	"strings"
)

// Locate says where ancestry[0] runs. It never fails: what it cannot learn,
// as from a server that hangs, is left empty.
//
// The pane is the one whose process is the nearest ancestor, so the innermost
// multiplexer wins, and a variable that is stale, borrowed or missing does no harm.
func Locate(ancestry []Process) Place {
	at := Place{Machine: Machine()}
	if len(ancestry) == 0 {
		return at
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	for server := range suspects(ancestry) {
		ask, cancel := context.WithTimeout(ctx, patience)
		pane, _ := server.PaneOf(ask, ancestry)
		cancel()
		if pane.PID != 0 {
			at = pane.Place
			break
		}
	}
	at.Cwd = ancestry[0].Cwd()
	at.Project, at.Branch = Project(at.Cwd)
	return at
}

// PaneOf gives the pane of this server that ancestry[0] runs in, or the zero
// Pane if it runs in none.
func (s Server) PaneOf(ctx context.Context, ancestry []Process) (Pane, error) {
	inside, _ := innermost(ancestry)
	if len(inside) == 0 {
		return Pane{}, nil
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	if s.Mux == Herdr {
		return s.herdrPaneOf(ctx, inside, inside[0].Env("HERDR_PANE_ID"))
	}
	panes, err := s.Panes(ctx)
	return nearest(panes, inside), err
}

func nearest(panes []Pane, ancestry []Process) Pane {
	for _, p := range ancestry {
		if i := slices.IndexFunc(panes, func(pane Pane) bool { return pane.PID == p.PID }); i >= 0 {
			return panes[i]
		}
	}
	return Pane{}
}

// innermost cuts an ancestry at the first process that serves many panes, and
// gives that process too. Whatever lies above it is some other pane's.
func innermost(ancestry []Process) (inside []Process, server Process) {
	for i, p := range ancestry {
		// The first process may be a client, or a guard that bears the name.
		if i > 0 && p.serves() != "" {
			return ancestry[:i], p
		}
	}
	return ancestry, Process{}
}

// serves names the multiplexer, if the process is the server of one. On Linux
// tmux renames its server; elsewhere only the lack of a terminal tells.
func (p Process) serves() string {
	switch {
	case p.Name != Herdr && !strings.HasPrefix(p.Name, Tmux):
		return ""
	case strings.Contains(p.Name, ": s"), p.Name == Tmux && !p.Terminal && p.Forked && p.Group == p.PID:
		return Tmux
	case p.Name == Herdr && (slices.Contains(p.Args(), "server") || slices.Contains(p.Args(), "--no-session")):
		return Herdr
	default:
		return ""
	}
}

// suspects yields the servers that may hold the ancestry, the likeliest first.
// Most calls need only the first, so the rest are looked for lazily.
func suspects(ancestry []Process) iter.Seq[Server] {
	inside, server := innermost(ancestry)
	mux := server.serves()
	return func(yield func(Server) bool) {
		asked := map[Server]bool{}
		// A server hands on the variables of the multiplexer that it was started in.
		if mux == Tmux {
			for _, outer := range herdrNamed(server.Environ()) {
				asked[outer] = true
			}
		}
		offer := func(servers []Server) bool {
			for _, s := range distinct(servers) {
				if asked[s] || mux == Herdr && s.Mux == Tmux {
					continue
				}
				if asked[s] = true; !yield(s) {
					return false
				}
			}
			return true
		}
		for _, p := range inside {
			if env := p.Environ(); !offer(slices.Concat(herdrNamed(env), tmuxNamed(env))) {
				return
			}
		}
		switch {
		case len(inside) == 0:
		case mux == Tmux:
			offer([]Server{tmuxServedBy(server)})
		default:
			env := server.Environ()
			offer(slices.Concat(herdrNamed(env), herdrServers(env), herdrServers(os.Environ())))
		}
	}
}
