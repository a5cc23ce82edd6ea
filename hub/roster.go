package hub

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"panetalk/harness"
	"panetalk/mux"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// Roster lists the live agents, or with all the offline ones too. It asks each
// multiplexer once, so places are fresh, and agents that merely sit in a pane are found.
func (h *Hub) Roster(all bool) ([]Agent, error) {
	records, err := h.look()
	return h.describe(records, all), err
}

// Recorded is [Hub.Roster] from the records alone: it asks no multiplexer.
func (h *Hub) Recorded(all bool) ([]Agent, error) {
	records, err := h.records()
	return h.describe(records, all), err
}

func (h *Hub) describe(records []*record, all bool) []Agent {
	agents := []Agent{}
	for _, r := range records {
		if agent := h.agent(r); all || agent.State != Offline {
			agent.Mail = h.waitingCount(r)
			agents = append(agents, agent)
		}
	}
	slices.SortFunc(agents, func(a, b Agent) int {
		return cmp.Or(cmp.Compare(a.Machine, b.Machine), cmp.Compare(a.Project, b.Project), cmp.Compare(a.Session, b.Session),
			cmp.Compare(len(a.Window), len(b.Window)), cmp.Compare(a.Window, b.Window),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Address, b.Address))
	})
	return agents
}

func (h *Hub) records() ([]*record, error) {
	boxes, err := h.agents.Boxes()
	var records []*record
	for _, box := range boxes {
		switch r, err := h.agents.Read(box); {
		case errors.Is(err, fs.ErrNotExist): // just pruned
		case err != nil:
			h.warnf("%v: it is left out; if it was an agent's, that agent can join again", err)
		case r.MovedTo == "":
			records = append(records, r)
		}
	}
	return records, h.fault(err)
}

// look returns every record with its present place, and the harnesses that have none.
func (h *Hub) look() ([]*record, error) {
	records, err := h.records()
	if err != nil {
		return nil, err
	}
	var places []place.Place
	live := map[place.ID][]*record{}
	for _, r := range records {
		if r.Life() == place.Alive || contained(r) {
			live[r.Process] = append(live[r.Process], r)
			places = append(places, r.Place)
		}
	}
	seen, anyContained := sightings{}, slices.ContainsFunc(records, contained)
	for _, pane := range muxes.All.Survey(context.Background(), places...) {
		seen.add(pane, live, anyContained, h.rules().Guard.Agents)
	}
	for id, sighting := range seen {
		where := h.placeOf(sighting)
		for _, r := range live[id] {
			h.refresh(r, where)
		}
		if len(live[id]) > 0 || mayShowOneOf(records, sighting.process) {
			continue
		}
		if r, _ := h.nearest(place.Ancestry(id.PID)); r != nil && r.Process == id && !stored(r) {
			r.Place, r.Guarded = where, guardsFirst(sighting.process.Env("PATH"))
			records = append(records, r)
		}
	}
	return records, nil
}

type sighting struct {
	process place.Process
	pane    mux.Pane
	depth   int // how many processes its pane has; the innermost of nested panes has fewest
}

type sightings map[place.ID]sighting

// add notes the joined agents in a pane, and its first harness. Any further
// harness that has not joined is that one's helper, and no colleague.
func (s sightings) add(pane mux.Pane, joined map[place.ID][]*record, anyContained bool, more []string) {
	if pane.PID == 0 {
		return
	}
	processes := harness.Below(pane.PID)
	harnesses := harness.Agents(processes, more...)
	for _, process := range processes {
		id, first := process.ID, len(harnesses) > 0 && harnesses[0].ID == process.ID
		if anyContained && joined[id] == nil && joined[process.Inner()] != nil {
			id = process.Inner()
		}
		if (!first && joined[id] == nil) || harness.Shared(process) {
			continue
		}
		if other, twice := s[id]; !twice || len(processes) < other.depth {
			s[id] = sighting{process, pane, len(processes)}
		}
	}
}

func (h *Hub) placeOf(s sighting) place.Place {
	where := s.pane.Place
	where.Machine, where.Cwd = h.Machine(), s.process.Cwd()
	where.Project, where.Branch = place.Project(where.Cwd)
	return where
}

// refresh records a place that has changed, for the commands that ask no multiplexer.
func (h *Hub) refresh(r *record, where place.Place) {
	where.Machine = r.Place.Machine
	if r.Place == where {
		return
	}
	r.Place = where
	lock, err := h.agents.Lock(0)
	if err != nil {
		return // the next look will do it
	}
	defer lock.Release()
	if now := h.agents.ByAddress(r.Address); now != nil && now.Process == r.Process {
		now.Place = where
		_ = h.agents.Save(now, false)
	}
}
