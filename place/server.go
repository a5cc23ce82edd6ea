package place

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// patience bounds a question to a server when the context has no deadline.
const patience = 3 * time.Second

// A Server is one running multiplexer.
type Server struct{ Mux, Socket string }

// A Pane is one terminal in a multiplexer. Its Place has no folder or project:
// those belong to a process.
type Pane struct {
	Place
	PID      int // the process that the multiplexer started in it; 0 if that has ended or cannot be seen
	Title    string
	Agent    string // herdr only: the kind of agent that it sees there
	Status   string // herdr only: that agent's state, in herdr's words
	Terminal string // herdr only: the id that stays when the pane is moved
}

// Servers lists this user's tmux and herdr sockets, as our environment leads
// to them. It asks none of them, so a server may turn out to be gone.
func Servers() []Server {
	env := os.Environ()
	return distinct(slices.Concat(tmuxNamed(env), herdrNamed(env), tmuxServers(env), herdrServers(env)))
}

// distinct keeps the sockets that exist, each under the first of its names.
func distinct(servers []Server) []Server {
	var kept []Server
	var files []fs.FileInfo
	for _, s := range servers {
		info, err := os.Stat(s.Socket)
		if err == nil && info.Mode().Type() == fs.ModeSocket &&
			!slices.ContainsFunc(files, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			kept, files = append(kept, s), append(files, info)
		}
	}
	return kept
}

// Panes lists the server's panes, each once. Like every question to a server,
// it ends with the context, or after three seconds if that has no deadline.
func (s Server) Panes(ctx context.Context) ([]Pane, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	switch s.Mux {
	case Tmux:
		return s.tmuxPanes(ctx)
	case Herdr:
		return s.herdrPanes(ctx)
	default:
		return nil, fmt.Errorf("%q is not a multiplexer: use %s or %s", s.Mux, Tmux, Herdr)
	}
}

func (s Server) place() Place { return Place{Machine: Machine(), Mux: s.Mux, Server: s.Socket} }

func (s Server) silent(cause error) error {
	return fmt.Errorf("the %s server at %s did not answer: %w", s.Mux, s.Socket, cause)
}

func bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, patience)
}

func listFolder(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
