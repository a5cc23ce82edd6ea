package tmux

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"panetalk/mux"
	"panetalk/place"
)

// Panes implements [mux.Driver]. One call of tmux lists the panes and the clients.
func (d Driver) Panes(ctx context.Context, socket string) ([]mux.Pane, error) {
	// Anyone can choose names and titles, and they may contain tabs and newlines. So each field follows a random separator.
	separator := "|" + strconv.FormatUint(rand.Uint64(), 36) + "|"
	paneFields := []string{
		"#{pane_id}", "#{?pane_dead,0,#{pane_pid}}", "#{session_name}", "#{window_index}", "#{window_name}",
		"#{pane_title}", "#{pid}", "#{session_id}", "",
	}
	out, err := query(ctx, socket, "list-panes", "-a", "-F", separator+strings.Join(paneFields, separator), ";",
		"list-clients", "-F", "#{client_pid} #{session_id} #{pane_id}")
	if err != nil {
		return nil, err
	}
	fields := strings.Split(out, separator)[1:]
	if len(fields) == 0 || len(fields)%len(paneFields) != 0 {
		return nil, nil
	}
	clients := strings.Fields(fields[len(fields)-1])
	var panes []mux.Pane
	here, index, ourPIDs := mux.Server{Driver: d, Socket: socket}.Place(), map[string]int{}, false
	for row := range slices.Chunk(fields, len(paneFields)) {
		pane := mux.Pane{Place: here, Title: Unescape(row[5])}
		pane.Pane, pane.Session, pane.Window, pane.WindowName = row[0], Unescape(row[2]), row[3], Unescape(row[4])
		pid, _ := strconv.Atoi(row[1])
		// In a sandbox's pid namespace, the server's pids would name other processes.
		ourPIDs = ourPIDs || isChild(pid, row[6])
		i, linked := index[pane.Pane] // a linked window is listed in each of its sessions
		if linked {
			panes[i].Linked = place.ListOf(append(panes[i].Linked.All(), pane.Position())...)
		} else {
			i, index[pane.Pane], panes = len(panes), len(panes), append(panes, pane)
		}
		if ourPIDs {
			panes[i].PID, panes[i].Clients = pid, append(panes[i].Clients, clientsOf(row[7], pane.Pane, clients)...)
		}
	}
	return panes, nil
}

// Unescape returns a name as it was given. Up to 3.4, tmux puts a backslash before
// a "$" when it stores some names, and 3.4 adds another when it prints any.
func Unescape(name string) string {
	for strings.Contains(name, `\$`) {
		name = strings.ReplaceAll(name, `\$`, "$")
	}
	return name
}

// clientsOf picks a session's clients from a list of pid, session and active pane for each.
func clientsOf(session, pane string, list []string) (clients []mux.Client) {
	for row := range slices.Chunk(list, 3) {
		if pid, _ := strconv.Atoi(row[0]); len(row) == 3 && row[1] == session {
			clients = append(clients, mux.Client{PID: pid, Focused: row[2] == pane})
		}
	}
	return clients
}

func isChild(pid int, parent string) bool {
	p, err := place.Find(pid)
	return err == nil && strconv.Itoa(p.Parent) == parent
}
