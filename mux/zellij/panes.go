package zellij

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"panetalk/mux"
	"panetalk/mux/zellij/kdl"
	"panetalk/place"
)

const (
	pollInterval = 50 * time.Millisecond
	// metadataLag is how long a new pane may be missing from its session's file.
	metadataLag = 2 * time.Second
)

// A session is a server with its processes.
type session struct {
	mux.Server
	process place.Process // zero if it cannot be seen
	// clients may be attached to it, and attached very likely are.
	clients, attached []place.Process
}

// findSession reads the process table. It connects to the server only if the table is ambiguous, since Zellij logs a connection
// that sends nothing as an error.
func findSession(ctx context.Context, socket string) (session, error) {
	s := session{Server: mux.Server{Driver: Driver{}, Socket: socket}}
	var servers []place.Process
	renamed := false
	for _, p := range place.Processes() {
		role := Driver{}.Recognize(p)
		if !slices.ContainsFunc(role.Sockets, func(other string) bool { return mux.SameSocket(other, socket) }) {
			continue
		}
		likeliest := mux.SameSocket(role.Sockets[0], socket)
		_, gone := os.Stat(role.Sockets[0])
		switch named := ReadLine(p.Args()).Session() == filepath.Base(role.Sockets[0]); {
		case role.Server && likeliest:
			servers = append(servers, p)
		case role.Server:
			renamed = renamed || gone != nil
		case likeliest && (named || len(role.Sockets) == 1):
			s.clients, s.attached = append(s.clients, p), append(s.attached, p)
		case !named:
			s.clients = append(s.clients, p)
		}
	}
	if len(servers) == 1 && !renamed {
		s.process = servers[0]
		return s, nil
	}
	pid, err := s.PID(ctx)
	s.process, _ = place.Find(pid)
	return s, err
}

// Panes implements [mux.Driver].
func (Driver) Panes(ctx context.Context, socket string) ([]mux.Pane, error) {
	s, err := findSession(ctx, socket)
	if err != nil {
		return nil, err
	}
	pids := s.PaneProcesses(s.process.PID)
	described := s.awaitMetadata(ctx, pids)
	if s.process.PID == 0 { // as from a sandbox
		pids = map[string]int{}
		for id := range described {
			pids[id] = 0
		}
	}
	here := s.Place()
	here.Session = filepath.Base(socket)
	var panes []mux.Pane
	for _, id := range slices.Sorted(maps.Keys(pids)) {
		pane := mux.Pane{Place: here, PID: pids[id], Title: described[id].title}
		pane.Pane, pane.Window, pane.WindowName = id, described[id].tab, described[id].tabName
		for _, client := range s.attached {
			pane.Clients = append(pane.Clients, mux.Client{PID: client.PID, Focused: true}) // any pane may be by now
		}
		panes = append(panes, pane)
	}
	return panes, nil
}

// A description is what the session's file says of a pane.
type description struct{ tab, tabName, title string }

// awaitMetadata describes the panes by id. While the server keeps its file fresh, it waits for a new pane to appear there.
func (s session) awaitMetadata(ctx context.Context, pids map[string]int) map[string]description {
	file := s.metadataFile()
	for start := time.Now(); ; time.Sleep(pollInterval) {
		text, _ := os.ReadFile(file)
		described, missing := describe(string(text)), false
		for id := range pids {
			missing = missing || described[id].tab == "" && !strings.HasPrefix(id, mux.UnnamedPanePrefix)
		}
		info, err := os.Stat(file)
		if !missing || err != nil || start.Sub(info.ModTime()) > 2*metadataLag || time.Since(start) > metadataLag || ctx.Err() != nil {
			return described
		}
	}
}

func (s session) metadataFile() string {
	env := s.process.Environ()
	if env == nil {
		env = os.Environ()
	}
	home := place.Getenv(env, "HOME")
	cache := filepath.Join(cmp.Or(place.Getenv(env, "XDG_CACHE_HOME"), home+"/.cache"), "zellij")
	if runtime.GOOS == "darwin" {
		cache = home + "/Library/Caches/org.Zellij-Contributors.Zellij"
	}
	return filepath.Join(cache, filepath.Base(filepath.Dir(s.Socket)), "session_info", filepath.Base(s.Socket), "session-metadata.kdl")
}

func describe(metadata string) map[string]description {
	root, tabs, panes := kdl.Parse(metadata), map[string]description{}, map[string]description{}
	for _, tab := range root.Child("tabs").Children {
		position, _ := strconv.Atoi(tab.Value("position"))
		d := description{tab: strconv.Itoa(position + 1), tabName: tab.Value("name")}
		if strings.TrimRight(d.tabName, "0123456789") == "Tab #" { // it was given no name
			d.tabName = ""
		}
		tabs[tab.Value("position")] = d
	}
	for _, pane := range root.Child("panes").Children {
		if pane.Value("is_plugin") == "false" {
			d := tabs[pane.Value("tab_position")]
			d.title = pane.Value("title")
			panes[pane.Value("id")] = d
		}
	}
	return panes
}
