package mux

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"panetalk/place"
)

// Timeout bounds a question to a server when the context has no deadline.
const Timeout = 3 * time.Second

// A Server is one running multiplexer.
type Server struct {
	Driver Driver
	Socket string
}

// Name returns the multiplexer's name.
func (s Server) Name() string { return s.Driver.Spec().Name }

// Place returns what the places of all the server's panes share.
func (s Server) Place() place.Place {
	return place.Place{Machine: place.Machine(), Mux: s.Name(), Server: s.Socket}
}

// Unanswered returns the error for a server that gave no answer.
func (s Server) Unanswered(cause error) error {
	return fmt.Errorf("the %s server at %s did not answer: %w", s.Name(), s.Socket, cause)
}

// Bounded gives a context the default [Timeout], unless it has a deadline.
func Bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, Timeout)
}

// Panes lists the server's panes, each with its PID if that can be known.
func (s Server) Panes(ctx context.Context) ([]Pane, error) {
	ctx, cancel := Bounded(ctx)
	defer cancel()
	panes, err := s.Driver.Panes(ctx, s.Socket)
	processes := sync.OnceValue(place.Processes)
	var byVariable map[string]int
	for i, pane := range panes {
		switch {
		case pane.PID != 0:
		case pane.TTY != "":
			panes[i].PID = leaderOf(pane.TTY, processes())
		case pane.Parent != 0:
			if byVariable == nil {
				byVariable = s.PaneProcesses(pane.Parent)
			}
			panes[i].PID = byVariable[pane.Pane]
		}
	}
	return panes, err
}

// leaderOf returns the pid of the session leader that has a terminal, or 0.
func leaderOf(tty string, processes []place.Process) int {
	var stat unix.Stat_t
	if unix.Stat(tty, &stat) != nil {
		return 0
	}
	for _, p := range processes {
		if p.Terminal && p.TTY == uint64(stat.Rdev) { //nolint:unconvert // Rdev is narrower on macOS
			if leader, _ := unix.Getsid(p.PID); leader == p.PID {
				return p.PID
			}
		}
	}
	return 0
}

// PaneProcesses returns the pids of the server's children that have a terminal,
// by the pane id that it gave them. An id that two of them have gets 0.
func (s Server) PaneProcesses(serverPID int) map[string]int {
	if serverPID == 0 {
		return nil
	}
	pids := map[string]int{}
	for _, child := range place.Children(serverPID) {
		if !child.Terminal || child.Group != child.PID {
			continue
		}
		env := child.Environ()
		if named := s.Driver.Named(env); SameSocket(named, s.Socket) || !isSocket(named) {
			id := place.Getenv(env, s.Driver.Spec().PaneVar)
			if _, twice := pids[id]; twice {
				child.PID = 0
			}
			pids[id] = child.PID
		}
	}
	return pids
}

// Clients lists the processes that are certainly clients of this server, for a
// driver whose server does not tell.
func (s Server) Clients() []place.Process {
	return slices.DeleteFunc(place.Processes(), func(p place.Process) bool {
		role := s.Driver.Recognize(p)
		return !role.Client || len(role.Sockets) != 1 || !SameSocket(role.Sockets[0], s.Socket)
	})
}

// SameSocket reports whether two paths lead to one server.
func SameSocket(a, b string) bool {
	if a == b {
		return a != ""
	}
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB) // false if either is missing
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type() == fs.ModeSocket
}

// appendServers adds the sockets that exist, unless one is there under another name.
func appendServers(servers []Server, driver Driver, sockets ...string) []Server {
	for _, socket := range sockets {
		if isSocket(socket) && !slices.ContainsFunc(servers, func(s Server) bool { return SameSocket(s.Socket, socket) }) {
			servers = append(servers, Server{driver, socket})
		}
	}
	return servers
}

// Entries lists the paths in a folder, in order. One that cannot be read is empty.
func Entries(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}
