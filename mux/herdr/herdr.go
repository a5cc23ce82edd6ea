// Package herdr is the driver for herdr. It speaks to a session's socket, and runs no program.
package herdr

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/mux"
	"panetalk/place"
)

// Name is the program's name.
const Name = "herdr"

const socketVar = "HERDR_SOCKET_PATH"

// Driver implements [mux.Driver].
type Driver struct{}

// Spec implements [mux.Driver].
func (Driver) Spec() mux.Spec {
	return mux.Spec{
		Name: Name, PaneVar: "HERDR_PANE_ID", ServerVars: []string{socketVar}, BinaryVars: []string{"HERDR_BIN_PATH"},
		Handover: true, VersionFlag: "--version", Oldest: "0.8.2", Newest: "0.8.2",
	}
}

// Server returns the server that listens at a socket.
func Server(socket string) mux.Server { return mux.Server{Driver: Driver{}, Socket: socket} }

// SocketFromEnv implements [mux.Driver].
func (Driver) SocketFromEnv(env []string) string { return place.Getenv(env, socketVar) }

// Sockets implements [mux.Driver].
func (Driver) Sockets(env []string) []string {
	sockets := []string{SessionSocket(env, "default")}
	for _, dir := range mux.Entries(filepath.Join(configFolder(env), "sessions")) {
		sockets = append(sockets, SessionSocket(env, filepath.Base(dir)))
	}
	return sockets
}

// IsDefault implements [mux.Defaulter].
func (Driver) IsDefault(socket string) bool { return socket == SessionSocket(os.Environ(), "default") }

// SessionSocket returns the socket of a named session, running or not.
func SessionSocket(env []string, name string) string {
	if name == "default" {
		return filepath.Join(configFolder(env), "herdr.sock")
	}
	return filepath.Join(configFolder(env), "sessions", name, "herdr.sock")
}

func configFolder(env []string) string {
	return filepath.Join(cmp.Or(place.Getenv(env, "XDG_CONFIG_HOME"), place.Getenv(env, "HOME")+"/.config"), "herdr")
}

// Recognize implements [mux.Driver].
func (d Driver) Recognize(p place.Process) mux.Role {
	if p.Name != Name {
		return mux.Role{}
	}
	args, env := p.Args(), p.Environ()
	words, session := command(args)
	socket := d.SocketFromEnv(env)
	if session != "" || socket == "" {
		socket = SessionSocket(env, cmp.Or(session, place.Getenv(env, "HERDR_SESSION"), "default"))
	}
	remote := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--remote") })
	return mux.Role{
		Server:  slices.Contains(words, "server") || slices.Contains(args, "--no-session"),
		Client:  !remote && (len(words) == 0 || words[0] == "client" || attachTarget(words) != ""),
		Sockets: []string{socket},
	}
}

// command returns the words of a command line that are not options, and the session that it names.
func command(argv []string) (words []string, session string) {
	for i := 1; i < len(argv); i++ {
		name, joined := strings.CutPrefix(argv[i], "--session=")
		switch {
		case joined:
			session = name
		case argv[i] == "--session" && i+1 < len(argv):
			i++
			session = argv[i]
		case !strings.HasPrefix(argv[i], "-"):
			words = append(words, argv[i])
		}
	}
	if len(words) == 3 && words[0] == "session" && words[1] == "attach" {
		return nil, words[2]
	}
	return words, session
}

// attachTarget returns what `terminal attach` or `agent attach` shows, or "" for any other command.
func attachTarget(words []string) string {
	if len(words) > 2 && words[1] == "attach" {
		return words[2]
	}
	return ""
}
