// Package tmux is the driver for tmux. It runs the real tmux, or queries the server's socket directly where it can.
package tmux

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"panetalk/mux"
	"panetalk/mux/tmux/syntax"
	"panetalk/place"
)

// Name is the program's name.
const Name = "tmux"

// Driver implements [mux.Driver].
type Driver struct{}

// Spec implements [mux.Driver].
func (Driver) Spec() mux.Spec {
	return mux.Spec{
		BinaryVars: []string{"NTM_TMUX_BINARY", "TMUX_BIN", "TMUX_BINARY", "TMUX_PROGRAM"}, ForcedBinaryVars: []string{"NTM_TMUX_BINARY"},
		Name: Name, PaneVar: "TMUX_PANE", ServerVars: []string{"TMUX", "TMUX_TMPDIR"}, FolderVar: "TMUX_TMPDIR",
		VersionFlag: "-V", Oldest: "3.2a", Newest: "3.7c",
	}
}

// ParseVariable reads $TMUX: socket, server's pid and session, with commas
// between. The socket's path may hold commas too.
func ParseVariable(value string) (socket string, pid int) {
	fields := strings.Split(value, ",")
	end := max(1, len(fields)-2)
	if end < len(fields) {
		pid, _ = strconv.Atoi(fields[end])
	}
	return strings.Join(fields[:end], ","), pid
}

// SocketFromEnv implements [mux.Driver].
func (Driver) SocketFromEnv(env []string) string {
	socket, _ := ParseVariable(place.Getenv(env, "TMUX"))
	return socket
}

// Sockets implements [mux.Driver].
func (Driver) Sockets(env []string) []string { return mux.Entries(socketFolder(env)) }

// IsDefault implements [mux.Defaulter].
func (Driver) IsDefault(socket string) bool { return filepath.Base(socket) == "default" }

func socketFolder(env []string) string {
	dir := filepath.Join(cmp.Or(place.Getenv(env, "TMUX_TMPDIR"), "/tmp"), "tmux-"+strconv.Itoa(os.Getuid()))
	resolved, _ := filepath.EvalSymlinks(dir) // as tmux does, so that a socket has one name
	return cmp.Or(resolved, dir)
}

// Socket returns the socket that tmux picks, given its global flags and its environment.
func Socket(flags syntax.Flags, env []string) string {
	inherited, _, _ := strings.Cut(Driver{}.SocketFromEnv(env), ",") // tmux itself stops at the first comma
	if path, given := flags['S']; given {
		return path
	}
	if label, given := flags['L']; given || inherited == "" {
		return filepath.Join(socketFolder(env), cmp.Or(label, "default"))
	}
	return inherited
}

// Recognize implements [mux.Driver]. On Linux tmux renames its server; elsewhere
// only the lack of a terminal tells, or the flag that keeps a server in the foreground.
func (Driver) Recognize(p place.Process) mux.Role {
	renamed := strings.HasPrefix(p.Name, Name) && strings.Contains(p.Name, ": ") // also "tmux-3.6: serve"
	if p.Name != Name && !renamed {
		return mux.Role{}
	}
	args := p.Args()
	flags := syntax.ReadLine(args[min(1, len(args)):]).Flags
	server := strings.Contains(p.Name, ": s") || p.Name == Name && (flags.Has("D") || !p.Terminal && p.Forked && p.Group == p.PID)
	socket := Socket(flags, p.Environ())
	if !filepath.IsAbs(socket) {
		socket = filepath.Join(p.Cwd(), socket)
	}
	return mux.Role{Server: server, Client: !server, Sockets: []string{socket}}
}
