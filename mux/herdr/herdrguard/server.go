package herdrguard

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"panetalk/mux"
	"panetalk/mux/herdr"
	"panetalk/place"
)

// server returns the server that the call goes to. For a call typed into a herdr pane, paneSocket is that
// pane's socket; otherwise it is empty.
func (c Call) server(paneSocket string) mux.Server {
	socket, named := os.LookupEnv("HERDR_SOCKET_PATH")
	screenSocket, screenNamed := os.LookupEnv("HERDR_CLIENT_SOCKET_PATH")
	switch session := os.Getenv("HERDR_SESSION"); {
	case c.session != "":
		return sessionServer(c.session)
	case paneSocket != "":
		socket = paneSocket
	case named && c.screen:
		socket = requestSocket(socket)
	case named:
	case screenNamed && c.screen:
		if resolved, err := filepath.EvalSymlinks(screenSocket); err == nil {
			screenSocket = resolved
		}
		socket = strings.TrimSuffix(screenSocket, "-client.sock") + ".sock"
	case validSession(session):
		return sessionServer(session)
	default:
		return sessionServer("default")
	}
	return herdr.Server(socket)
}

func sessionServer(name string) mux.Server {
	return herdr.Server(herdr.SessionSocket(os.Environ(), name))
}

// requestSocket returns the request socket for a call that uses the screen socket. herdr derives the screen socket from the stem of
// the named path, so that path need not exist.
func requestSocket(named string) string {
	if _, err := os.Stat(named); err != nil {
		return strings.TrimSuffix(named, filepath.Ext(named)) + ".sock"
	}
	return named
}

// rootPIDs returns a value for [typing.Pane.RootPIDs]: pids that include an ancestor of the caller if it runs on the server. One
// pid is enough to show that, so the other panes are not queried.
func rootPIDs(ctx context.Context, server mux.Server, ancestry []place.Process) []int {
	// herdr sets its socket variable in everything it starts, including popups, which no listing shows.
	for i := 1; i < len(ancestry); i++ {
		if ancestry[i].Name == herdr.Name && mux.SameSocket(ancestry[i-1].Env("HERDR_SOCKET_PATH"), server.Socket) {
			return []int{ancestry[i-1].PID}
		}
	}
	// After a live upgrade the server is nobody's ancestor.
	if own, err := server.PaneOf(ctx, ancestry); err != nil {
		return nil
	} else if own.PID != 0 {
		return []int{own.PID}
	}
	return []int{os.Getpid()} // any process that is not an ancestor says "not on it"
}
