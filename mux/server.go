package mux

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"panetalk/place"
)

// Timeout bounds a request to a server when the context has no deadline.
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

// NoResponseError returns the error for a server that gave no answer.
func (s Server) NoResponseError(cause error) error {
	return fmt.Errorf("the %s server at %s did not answer: %w", s.Name(), s.Socket, cause)
}

// WithDefaultTimeout gives a context the default [Timeout], unless it has a deadline.
func WithDefaultTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, Timeout)
}

// Panes lists the server's panes, each with its PID if that can be known.
func (s Server) Panes(ctx context.Context) ([]Pane, error) {
	ctx, cancel := WithDefaultTimeout(ctx)
	defer cancel()
	panes, err := s.Driver.Panes(ctx, s.Socket)
	processes := sync.OnceValue(place.Processes)
	for i, pane := range panes {
		if pane.PID == 0 && pane.TTY != "" {
			panes[i].PID = leaderOf(pane.TTY, processes())
		}
	}
	return panes, err
}

// leaderOf returns the pid of the session leader that has a terminal, or 0.
func leaderOf(tty string, processes []place.Process) int {
	device := Device(tty)
	for _, p := range processes {
		if p.Terminal && p.TTY == device {
			if leader, _ := unix.Getsid(p.PID); leader == p.PID {
				return p.PID
			}
		}
	}
	return 0
}

// Device returns the device number of a terminal, or 0.
func Device(path string) uint64 {
	var stat unix.Stat_t
	_ = unix.Stat(path, &stat)
	return uint64(stat.Rdev) //nolint:unconvert // Rdev is narrower on macOS
}

// UnnamedPanePrefix and a pid make the id of a pane whose process has no pane id in its environment, or a duplicate one.
const UnnamedPanePrefix = "pid-"

// PaneProcesses returns the pids of the server's children that have a terminal, by
// the pane id in their variables.
func (s Server) PaneProcesses(serverPID int) map[string]int {
	if serverPID == 0 {
		return nil
	}
	byID := map[string][]int{}
	for _, child := range place.Children(serverPID) {
		if child.Terminal && child.Group == child.PID {
			env, id := paneEnviron(child), ""
			if named := s.Driver.SocketFromEnv(env); SameSocket(named, s.Socket) || !isSocket(named) {
				id = place.Getenv(env, s.Driver.Spec().PaneVar)
			}
			byID[id] = append(byID[id], child.PID)
		}
	}
	pids := map[string]int{}
	for id, all := range byID {
		for _, pid := range all {
			if id == "" || len(all) > 1 {
				pids[UnnamedPanePrefix+strconv.Itoa(pid)] = pid
			} else {
				pids[id] = pid
			}
		}
	}
	return pids
}

// paneEnviron returns the environment of a pane's process. Where that is hidden, as
// macOS hides that of its own shells, it is that of the first process below that shows one.
func paneEnviron(p place.Process) []string {
	if env := p.Environ(); len(env) > 0 {
		return env
	}
	for _, below := range place.ProcessTree(p.PID) {
		if env := below.Environ(); len(env) > 0 {
			return env
		}
	}
	return nil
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
