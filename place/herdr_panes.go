package place

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
)

// herdrAsksAtOnce bounds the connections that one listing holds open.
const herdrAsksAtOnce = 32

type herdrWorkspace struct {
	ID    string `json:"workspace_id"`
	Label string
}

type herdrTab struct {
	ID        string `json:"tab_id"`
	Workspace string `json:"workspace_id"`
	Number    int
	Label     string
}

type herdrPane struct {
	ID        string `json:"pane_id"`
	Terminal  string `json:"terminal_id"`
	Workspace string `json:"workspace_id"`
	Tab       string `json:"tab_id"`
	Title     string `json:"terminal_title"`
	Agent     string
	Status    string `json:"agent_status"`
}

// A herdrLayout is a session's snapshot, or a part of one. It has no processes.
type herdrLayout struct {
	Workspaces []herdrWorkspace
	Tabs       []herdrTab
	Panes      []herdrPane
}

func (layout herdrLayout) panes(server Place) []Pane {
	labels := map[string]string{}
	for _, workspace := range layout.Workspaces {
		labels[workspace.ID] = workspace.Label
	}
	tabs, position := map[string]Place{}, map[string]int{}
	for _, tab := range layout.Tabs {
		at := server
		at.Session, at.Window = labels[tab.Workspace], strconv.Itoa(tab.Number)
		// An unnamed tab is labelled with its position.
		if position[tab.Workspace]++; tab.Label != strconv.Itoa(position[tab.Workspace]) {
			at.WindowName = tab.Label
		}
		tabs[tab.ID] = at
	}
	panes := make([]Pane, len(layout.Panes))
	for i, p := range layout.Panes {
		at := cmp.Or(tabs[p.Tab], server)
		at.Pane = p.ID
		panes[i] = Pane{Place: at, Title: p.Title, Agent: p.Agent, Status: p.Status, Terminal: p.Terminal}
	}
	return panes
}

// HerdrPane has herdr resolve a pane's id in any of its spellings, such as the
// one it had before a move. For an unknown id the error is a [*HerdrError].
func (s Server) HerdrPane(ctx context.Context, id string) (Pane, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	// One snapshot would do, but herdr reads every pane's processes to make one.
	var found struct{ Pane herdrPane }
	if err := s.Herdr(ctx, "pane.get", map[string]string{"pane_id": id}, &found); err != nil {
		return Pane{}, err
	}
	var pid int
	var owner struct{ Workspace herdrWorkspace }
	layout := herdrLayout{Panes: []herdrPane{found.Pane}}
	workspace := map[string]string{"workspace_id": found.Pane.Workspace}
	err := together(
		func() error { return s.herdrPID(ctx, found.Pane.ID, &pid) },
		func() error { return s.Herdr(ctx, "workspace.get", workspace, &owner) },
		func() error { return s.Herdr(ctx, "tab.list", workspace, &layout) },
	)
	if err != nil {
		return Pane{}, err
	}
	layout.Workspaces = []herdrWorkspace{owner.Workspace}
	pane := layout.panes(s.place())[0]
	pane.PID = pid
	return pane, nil
}

func (s Server) herdrPanes(ctx context.Context) ([]Pane, error) {
	var reply struct{ Snapshot herdrLayout }
	if err := s.Herdr(ctx, "session.snapshot", nil, &reply); err != nil {
		return nil, err
	}
	panes, started := reply.Snapshot.panes(s.place()), s.herdrChildren(ctx)
	var asks []func() error
	for i, pane := range panes {
		if pids := started[pane.Pane]; len(pids) == 1 {
			panes[i].PID = pids[0]
		} else {
			asks = append(asks, func() error { return s.herdrPID(ctx, pane.Pane, &panes[i].PID) })
		}
	}
	for batch := range slices.Chunk(asks, herdrAsksAtOnce) {
		if err := together(batch...); err != nil {
			return nil, err
		}
	}
	return panes, nil
}

// herdrChildren gives the server's own children that have a terminal, by the
// pane id that it gave them. No listing has pids, so this saves a request for
// each pane but those that were moved, or taken over from an older server.
func (s Server) herdrChildren(ctx context.Context) map[string][]int {
	fd, err := dial(ctx, s.Socket)
	if err != nil {
		return nil
	}
	server := PeerPID(fd)
	closeFD(fd)
	if server == 0 {
		return nil
	}
	started, socket := map[string][]int{}, realPath(s.Socket)
	for _, child := range childFinder()(server) {
		env := child.Environ()
		if child.Terminal && child.Group == child.PID && realPath(Getenv(env, "HERDR_SOCKET_PATH")) == socket {
			id := Getenv(env, "HERDR_PANE_ID")
			started[id] = append(started[id], child.PID)
		}
	}
	return started
}

// herdrPID asks for a pane's process. One that has just closed has none.
func (s Server) herdrPID(ctx context.Context, pane string, pid *int) error {
	var reply struct {
		Info struct {
			Shell int `json:"shell_pid"`
		} `json:"process_info"`
	}
	err := s.Herdr(ctx, "pane.process_info", map[string]string{"pane_id": pane}, &reply)
	if refusal, ok := errors.AsType[*HerdrError](err); ok && refusal.Code == "pane_not_found" {
		return nil
	}
	*pid = reply.Info.Shell
	return err
}

// herdrPaneOf finds the pane of the nearest ancestor that has one. The hint,
// if it is right, saves listing them all.
func (s Server) herdrPaneOf(ctx context.Context, ancestry []Process, hint string) (Pane, error) {
	if hint != "" {
		if pane, err := s.HerdrPane(ctx, hint); err == nil && indexOf(ancestry, pane.PID) >= 0 {
			return pane, nil
		}
	}
	panes, err := s.herdrPanes(ctx)
	return nearest(panes, ancestry), err
}

// together runs requests side by side, and gives the first error.
func together(asks ...func() error) error {
	var running sync.WaitGroup
	errs := make([]error, len(asks))
	for i, ask := range asks {
		running.Go(func() { errs[i] = ask() })
	}
	running.Wait()
	return cmp.Or(errs...)
}
