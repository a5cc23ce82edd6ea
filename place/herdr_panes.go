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
const herdrAsksAtOnce = 8

type herdrSnapshot struct {
	Workspaces []struct {
		ID    string `json:"workspace_id"`
		Label string
	}
	Tabs []struct {
		ID        string `json:"tab_id"`
		Workspace string `json:"workspace_id"`
		Number    int
		Label     string
	}
	Panes []struct {
		ID       string `json:"pane_id"`
		Terminal string `json:"terminal_id"`
		Tab      string `json:"tab_id"`
		Title    string `json:"terminal_title"`
		Agent    string
		Status   string `json:"agent_status"`
	}
}

// herdrLayout lists the panes without their processes, in one request.
func (s Server) herdrLayout(ctx context.Context) ([]Pane, error) {
	var reply struct{ Snapshot herdrSnapshot }
	if err := s.Herdr(ctx, "session.snapshot", nil, &reply); err != nil {
		return nil, err
	}
	tabs := reply.Snapshot.tabPlaces(s.place())
	panes := make([]Pane, len(reply.Snapshot.Panes))
	for i, p := range reply.Snapshot.Panes {
		at, ok := tabs[p.Tab]
		if !ok {
			at = s.place()
		}
		at.Pane = p.ID
		panes[i] = Pane{Place: at, Title: p.Title, Agent: p.Agent, Status: p.Status, Terminal: p.Terminal}
	}
	return panes, nil
}

func (snapshot herdrSnapshot) tabPlaces(server Place) map[string]Place {
	labels := map[string]string{}
	for _, workspace := range snapshot.Workspaces {
		labels[workspace.ID] = workspace.Label
	}
	places, position := map[string]Place{}, map[string]int{}
	for _, tab := range snapshot.Tabs {
		at := server
		at.Session, at.Window = labels[tab.Workspace], strconv.Itoa(tab.Number)
		// An unnamed tab is labelled with its position.
		if position[tab.Workspace]++; tab.Label != strconv.Itoa(position[tab.Workspace]) {
			at.WindowName = tab.Label
		}
		places[tab.ID] = at
	}
	return places
}

// herdrProcess gives a pane's present id and its process. The id that is asked
// for may be one that the pane had before a move.
func (s Server) herdrProcess(ctx context.Context, pane string) (id string, pid int, err error) {
	var reply struct {
		Info struct {
			Pane  string `json:"pane_id"`
			Shell int    `json:"shell_pid"`
		} `json:"process_info"`
	}
	err = s.Herdr(ctx, "pane.process_info", map[string]string{"pane_id": pane}, &reply)
	if refusal, ok := errors.AsType[*HerdrError](err); ok && refusal.Code == "pane_not_found" {
		return "", 0, nil // it was closed a moment ago
	}
	return reply.Info.Pane, reply.Info.Shell, err
}

// herdrPanes asks for each pane's process apart, since no listing has them.
func (s Server) herdrPanes(ctx context.Context) ([]Pane, error) {
	panes, err := s.herdrLayout(ctx)
	if err != nil {
		return nil, err
	}
	var asks sync.WaitGroup
	errs := make([]error, min(herdrAsksAtOnce, len(panes)))
	for n := range errs {
		asks.Go(func() {
			for i := n; i < len(panes) && errs[n] == nil; i += len(errs) {
				_, panes[i].PID, errs[n] = s.herdrProcess(ctx, panes[i].Pane)
			}
		})
	}
	asks.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return panes, nil
}

// herdrPaneOf finds the pane of the nearest ancestor that has one. The hint,
// if it is right, saves a request for every other pane.
func (s Server) herdrPaneOf(ctx context.Context, ancestry []Process, hint string) (Pane, error) {
	if hint != "" {
		id, pid, err := s.herdrProcess(ctx, hint)
		if err != nil {
			return Pane{}, err
		}
		if indexOf(ancestry, pid) >= 0 {
			panes, err := s.herdrLayout(ctx)
			if i := slices.IndexFunc(panes, func(p Pane) bool { return p.Pane == id }); i >= 0 {
				panes[i].PID = pid
				return panes[i], err
			}
		}
	}
	panes, err := s.herdrPanes(ctx)
	return nearest(panes, ancestry), err
}
