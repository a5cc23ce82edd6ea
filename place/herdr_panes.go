package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// herdrProcess gives a pane's present id and its process.
func (s Server) herdrProcess(ctx context.Context, pane string) (id string, pid int, err error) {
	var reply struct {
		Info struct {
			Pane  string `json:"pane_id"`
			Shell int    `json:"shell_pid"`
		} `json:"process_info"`
	}
	err = s.Herdr(ctx, "pane.process_info", map[string]string{"pane_id": pane}, &reply)
	return reply.Info.Pane, reply.Info.Shell, err
}

// unlessGone drops the error about a pane that has been closed.
func unlessGone(err error) error {
	if refusal, ok := errors.AsType[*HerdrError](err); ok && refusal.Code == "pane_not_found" {
		return nil
	}
	return err
}

// HerdrPane has herdr resolve a pane's id in any of its spellings, such as the
// one it had before a move. For an unknown id the error is a [*HerdrError].
func (s Server) HerdrPane(ctx context.Context, id string) (Pane, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	present, pid, err := s.herdrProcess(ctx, id)
	if err != nil {
		return Pane{}, err
	}
	panes, err := s.herdrLayout(ctx)
	if err != nil {
		return Pane{}, err
	}
	for _, pane := range panes {
		if pane.Pane == present {
			pane.PID = pid
			return pane, nil
		}
	}
	return Pane{}, fmt.Errorf("herdr's pane %s moved or closed just now: try again", id)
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
				_, pid, err := s.herdrProcess(ctx, panes[i].Pane)
				panes[i].PID, errs[n] = pid, unlessGone(err)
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
		if pane, err := s.HerdrPane(ctx, hint); err == nil && indexOf(ancestry, pane.PID) >= 0 {
			return pane, nil
		}
	}
	panes, err := s.herdrPanes(ctx)
	return nearest(panes, ancestry), err
}
