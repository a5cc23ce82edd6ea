// Package zellij is the driver for Zellij, in which each session is a server.
//
// No Zellij command gives a pane's process, and before 0.44 none lists panes. So a pane is identified by its environment variable,
// and its tab by the metadata file that the server rewrites once a second. The zellij program is run only to act on a session.
package zellij

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"panetalk/mux"
	"panetalk/place"
)

// Name is the program's name.
const Name = "zellij"

// SessionVar holds the name that a pane's session had when the pane was opened.
const SessionVar = "ZELLIJ_SESSION_NAME"

// FolderVar may name the folder of the sockets.
const FolderVar = "ZELLIJ_SOCKET_DIR"

// Driver implements [mux.Driver].
type Driver struct{}

// Spec implements [mux.Driver].
func (Driver) Spec() mux.Spec {
	return mux.Spec{
		Name: Name, PaneVar: "ZELLIJ_PANE_ID", ServerVars: []string{SessionVar, FolderVar, "XDG_RUNTIME_DIR"}, FolderVar: FolderVar,
		VersionFlag: "--version", Oldest: "0.43.1", Newest: "0.45.1",
	}
}

// SocketFromEnv implements [mux.Driver].
func (d Driver) SocketFromEnv(env []string) string {
	name := place.Getenv(env, SessionVar)
	if name == "" {
		return ""
	}
	return socketOf(name, d.Sockets(env))
}

func socketOf(session string, sockets []string) string {
	if i := slices.IndexFunc(sockets, func(socket string) bool { return filepath.Base(socket) == session }); i >= 0 {
		return sockets[i]
	}
	return ""
}

// Sockets implements [mux.Driver]. Each version of Zellij's protocol has a folder, with a socket for each session.
func (Driver) Sockets(env []string) (sockets []string) {
	dir := filepath.Join(cmp.Or(place.Getenv(env, "TMPDIR"), "/tmp"), "zellij-"+strconv.Itoa(os.Getuid()))
	if run := place.Getenv(env, "XDG_RUNTIME_DIR"); filepath.IsAbs(run) && runtime.GOOS != "darwin" {
		dir = filepath.Join(run, "zellij")
	}
	for _, version := range mux.Entries(cmp.Or(place.Getenv(env, FolderVar), dir)) {
		if filepath.Base(version) != "zellij-log" {
			sockets = append(sockets, sessionsIn(version)...)
		}
	}
	return sockets
}

func sessionsIn(dir string) []string {
	return slices.DeleteFunc(mux.Entries(dir), func(path string) bool { return filepath.Base(path) == "web_server_bus" })
}

// takesPaneIDs reports whether a server is 0.44 or newer. Older ones have a folder named after their version.
func takesPaneIDs(socket string) bool {
	return !strings.HasPrefix(filepath.Base(filepath.Dir(socket)), "0.")
}

// Recognize implements [mux.Driver]. A session can be renamed, and a client can switch
// to another, so the one on the command line is only the likeliest.
func (d Driver) Recognize(p place.Process) mux.Role {
	if p.Name != Name {
		return mux.Role{}
	}
	line := ReadLine(p.Args())
	var role mux.Role
	first := line.Options["--server"]
	switch {
	case first != "":
		role = mux.Role{Server: true, Sockets: sessionsIn(filepath.Dir(first))}
	case p.Terminal && line.IsClient():
		role = mux.Role{Client: true, Sockets: d.Sockets(p.Environ())}
		first = socketOf(line.Session(), role.Sockets)
	}
	if first != "" {
		role.Sockets = append([]string{first}, slices.DeleteFunc(role.Sockets, func(socket string) bool { return socket == first })...)
	}
	return role
}

// action runs `zellij action` on a session. Zellij first probes the session, and wrongly reports it gone if another call ends at
// that moment. It has then done nothing, so the call is retried.
func action(ctx context.Context, socket string, args ...string) (out string, err error) {
	const tries = 10
	env := []string{FolderVar + "=" + filepath.Dir(filepath.Dir(socket))}
	args = append([]string{"--session=" + filepath.Base(socket), "action"}, args...)
	for range tries {
		out, err = mux.Server{Driver: Driver{}, Socket: socket}.Run(ctx, env, args...)
		if strings.Contains(out, "[Created \x1b[") { // among several sessions, it lists them and exits 0
			err = errors.New("zellij: found no active session at " + socket)
		}
		if err == nil || !strings.Contains(err.Error(), "no active session") && !strings.Contains(err.Error(), "sessions are active") {
			break
		}
		time.Sleep(pollInterval)
	}
	return out, err
}
