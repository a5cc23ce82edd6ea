package herdr

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"

	"panetalk/mux"
	"panetalk/place"
)

// maxRequests bounds the connections that one listing holds open.
const maxRequests = 32

type workspaceInfo struct {
	ID    string `json:"workspace_id"`
	Label string
}

type tabInfo struct {
	ID        string `json:"tab_id"`
	Workspace string `json:"workspace_id"`
	Number    int
	Label     string
}

// A paneInfo is a pane or an agent in herdr's replies. Only an agent has a Name.
type paneInfo struct {
	ID        string `json:"pane_id"`
	Terminal  string `json:"terminal_id"`
	Workspace string `json:"workspace_id"`
	Tab       string `json:"tab_id"`
	Title     string `json:"terminal_title"`
	Status    string `json:"agent_status"`
	Agent     string
	Name      string
	Focused   bool
}

// A snapshot is a session's layout, or a part of it. It has no processes.
type snapshot struct {
	Workspaces    []workspaceInfo
	Tabs          []tabInfo
	Panes, Agents []paneInfo
}

func (s snapshot) panes(server mux.Server, clients []place.Process) []mux.Pane {
	labels, names := map[string]string{}, map[string]string{}
	for _, workspace := range s.Workspaces {
		labels[workspace.ID] = workspace.Label
	}
	for _, agent := range s.Agents {
		names[agent.ID] = agent.Name
	}
	here, tabs, position := server.Place(), map[string]place.Place{}, map[string]int{}
	for _, tab := range s.Tabs {
		at := here
		at.Session, at.Window = labels[tab.Workspace], strconv.Itoa(tab.Number)
		position[tab.Workspace]++
		if tab.Label != strconv.Itoa(position[tab.Workspace]) { // an unnamed tab is labelled with its position
			at.WindowName = tab.Label
		}
		tabs[tab.ID] = at
	}
	panes := make([]mux.Pane, len(s.Panes))
	for i, p := range s.Panes {
		at, known := tabs[p.Tab]
		if !known {
			at = here
		}
		at.Pane, at.Alias = p.ID, names[p.ID]
		panes[i] = mux.Pane{Place: at, Title: p.Title, Agent: p.Agent, Waiting: p.Status == "blocked"}
	}
	for _, client := range clients {
		words, _ := command(client.Args())
		target := attachTarget(words)
		for i, p := range s.Panes {
			if target == "" || slices.Contains([]string{p.ID, p.Terminal, p.Agent, names[p.ID]}, target) {
				panes[i].Clients = append(panes[i].Clients, mux.Client{PID: client.PID, Focused: p.Focused || target != ""})
			}
		}
	}
	return panes
}

// Panes implements [mux.Driver].
func (Driver) Panes(ctx context.Context, socket string) ([]mux.Pane, error) {
	var reply struct{ Snapshot snapshot }
	if err := Request(ctx, socket, "session.snapshot", nil, &reply); err != nil {
		return nil, err
	}
	// No listing has pids. The server's own children save a request for each pane
	// but those that were moved, or taken over from an older server.
	server := Server(socket)
	pid, _ := server.PID(ctx) // without it, each pane is asked about
	panes, started := reply.Snapshot.panes(server, server.Clients()), server.PaneProcesses(pid)
	var asks []func() error
	for i, pane := range panes {
		panes[i].PID = started[pane.Pane]
		if panes[i].PID == 0 {
			asks = append(asks, func() error { return askPID(ctx, socket, pane.Pane, &panes[i].PID) })
		}
	}
	for batch := range slices.Chunk(asks, maxRequests) {
		if err := together(batch...); err != nil {
			return nil, err
		}
	}
	return panes, nil
}

// Find implements [mux.Finder].
func (d Driver) Find(ctx context.Context, socket string, p place.Process) (mux.Pane, error) {
	id := p.Env(d.Spec().PaneVar)
	if id == "" {
		return mux.Pane{}, nil
	}
	return getPane(ctx, socket, id, Server(socket).Clients())
}

// Pane has herdr resolve a pane's id in any of its spellings, such as the one
// it had before a move. It leaves out the pane's clients.
func Pane(ctx context.Context, socket, id string) (mux.Pane, error) {
	return getPane(ctx, socket, id, nil)
}

func getPane(ctx context.Context, socket, id string, clients []place.Process) (mux.Pane, error) {
	ctx, cancel := mux.WithDefaultTimeout(ctx)
	defer cancel()
	// One snapshot would do, but herdr reads every pane's processes to make one.
	var found struct{ Pane paneInfo }
	if err := Request(ctx, socket, "pane.get", map[string]string{"pane_id": id}, &found); err != nil {
		return mux.Pane{}, err
	}
	var pid int
	var owner struct{ Workspace workspaceInfo }
	var named struct{ Agent paneInfo }
	part := snapshot{Panes: []paneInfo{found.Pane}}
	workspace := map[string]string{"workspace_id": found.Pane.Workspace}
	err := together(
		func() error { return askPID(ctx, socket, found.Pane.ID, &pid) },
		func() error { return Request(ctx, socket, "workspace.get", workspace, &owner) },
		func() error { return Request(ctx, socket, "tab.list", workspace, &part) },
		func() error {
			if found.Pane.Agent != "" {
				_ = Request(ctx, socket, "agent.get", map[string]string{"target": found.Pane.ID}, &named) // it may have just ended
			}
			return nil
		},
	)
	if err != nil {
		return mux.Pane{}, err
	}
	part.Workspaces, part.Agents = []workspaceInfo{owner.Workspace}, []paneInfo{named.Agent}
	pane := part.panes(Server(socket), clients)[0]
	pane.PID = pid
	return pane, nil
}

// askPID asks for a pane's process. One that has just closed has none.
func askPID(ctx context.Context, socket, pane string, pid *int) error {
	var reply struct {
		Info struct {
			Shell int `json:"shell_pid"`
		} `json:"process_info"`
	}
	err := Request(ctx, socket, "pane.process_info", map[string]string{"pane_id": pane}, &reply)
	if IsError(err, "pane_not_found") {
		return nil
	}
	*pid = reply.Info.Shell
	return err
}

// together runs requests concurrently, and returns the first error.
func together(asks ...func() error) error {
	var running sync.WaitGroup
	errs := make([]error, len(asks))
	for i, ask := range asks {
		running.Go(func() { errs[i] = ask() })
	}
	running.Wait()
	return cmp.Or(errs...)
}
