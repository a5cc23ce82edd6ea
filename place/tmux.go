package place

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Tmux runs the real tmux against this server, and gives what it printed.
// An error carries tmux's own message.
func (s Server) Tmux(ctx context.Context, args ...string) (string, error) {
	program, err := Real(Tmux)
	if err != nil {
		return "", err
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	// Without -u, a caller with no UTF-8 locale gets "_" for every other character.
	cmd := exec.CommandContext(ctx, program, append([]string{"-u", "-S", s.Socket}, args...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// The client hands its output to the server, and a frozen one never closes it.
	cmd.WaitDelay = 250 * time.Millisecond
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", s.silent(ctx.Err())
	case stderr.Len() > 0:
		return stdout.String(), errors.New("tmux: " + strings.TrimSpace(stderr.String()))
	default:
		return stdout.String(), fmt.Errorf("tmux: %w", err)
	}
}

// Names and titles are chosen by anyone, and may hold tabs and line ends. So
// each field follows a separator that the one who chose them could not know.
func (s Server) tmuxPanes(ctx context.Context) ([]Pane, error) {
	separator := "|" + strconv.FormatUint(rand.Uint64(), 36) + "|"
	fields := []string{"#{pane_id}", "#{?pane_dead,0,#{pane_pid}}", "#{session_name}", "#{window_index}", "#{window_name}", "#{pane_title}", "#{pid}", ""}
	out, err := s.Tmux(ctx, "list-panes", "-a", "-F", separator+strings.Join(fields, separator))
	if err != nil {
		return nil, err
	}
	var panes []Pane
	here, seen, ourPIDs := s.place(), map[string]bool{}, false
	for row := strings.Split(out, separator)[1:]; len(row) >= len(fields); row = row[len(fields):] {
		pane := Pane{Place: here, Title: row[5]}
		pane.Pane, pane.Session, pane.Window, pane.WindowName = row[0], row[2], row[3], row[4]
		pid, _ := strconv.Atoi(row[1])
		// Across the wall of a sandbox, the server's pids would name other processes.
		if ourPIDs = ourPIDs || isChild(pid, row[6]); ourPIDs {
			pane.PID = pid
		}
		if !seen[pane.Pane] { // a linked window is listed in each of its sessions
			seen[pane.Pane] = true
			panes = append(panes, pane)
		}
	}
	return panes, nil
}

func isChild(pid int, parent string) bool {
	p, err := Find(pid)
	return err == nil && strconv.Itoa(p.Parent) == parent
}

// tmuxNamed gives the server that TMUX names: socket, pid and session, with
// commas between. The socket's path may hold commas too.
func tmuxNamed(env []string) []Server {
	socket := Getenv(env, "TMUX")
	for range 2 {
		if comma := strings.LastIndexByte(socket, ','); comma >= 0 {
			socket = socket[:comma]
		}
	}
	if socket == "" {
		return nil
	}
	return []Server{{Tmux, socket}}
}

func tmuxFolder(env []string) string {
	dir := filepath.Join(cmp.Or(Getenv(env, "TMUX_TMPDIR"), "/tmp"), "tmux-"+strconv.Itoa(os.Getuid()))
	return cmp.Or(realPath(dir), dir) // as tmux does, so that a socket has one name
}

func tmuxServers(env []string) []Server {
	var servers []Server
	dir := tmuxFolder(env)
	for _, name := range listFolder(dir) {
		servers = append(servers, Server{Tmux, filepath.Join(dir, name)})
	}
	return servers
}

// tmuxServedBy works out the socket of a tmux server from the command line
// and the environment that it was started with.
func tmuxServedBy(server Process) Server {
	flags := tmuxFlags(server.Args())
	socket := flags['S']
	switch {
	case socket == "":
		socket = filepath.Join(tmuxFolder(server.Environ()), cmp.Or(flags['L'], "default"))
	case !filepath.IsAbs(socket):
		socket = filepath.Join(server.Cwd(), socket)
	}
	return Server{Tmux, socket}
}

// tmuxFlags gives those of tmux's global flags that take a value.
func tmuxFlags(args []string) map[byte]string {
	flags := map[byte]string{}
	for i := 1; i < len(args) && strings.HasPrefix(args[i], "-") && args[i] != "--"; i++ {
		arg := args[i]
		switch at := strings.IndexAny(arg, "cfLST"); {
		case at < 0:
		case at+1 < len(arg):
			flags[arg[at]] = arg[at+1:]
		case i+1 < len(args):
			i++
			flags[arg[at]] = args[i]
		}
	}
	return flags
}
