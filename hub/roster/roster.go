// Package roster lists the agents, and finds those that some words name. Start with [List] and [Recipients].
package roster

import (
	"cmp"
	"context"
	"slices"

	"panetalk/harness"
	"panetalk/hub/identity"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/mux"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// List lists the live agents, or with all the offline ones too. It asks each
// multiplexer once, so places are fresh, and agents that merely sit in a pane are found.
func List(h *store.Store, all bool) ([]profile.Agent, error) {
	records, err := Survey(h)
	return Describe(h, records, all), err
}

// Recorded is [List] from the records alone: it asks no multiplexer.
func Recorded(h *store.Store, all bool) ([]profile.Agent, error) {
	records, err := h.Records()
	return Describe(h, records, all), err
}

// Describe returns the live agents among some records, or all of them, in the order of the roster.
func Describe(h *store.Store, records []*directory.Record, all bool) []profile.Agent {
	agents := []profile.Agent{}
	for _, r := range records {
		if agent := identity.Describe(h, r); all || agent.State != profile.Offline {
			addWork(h, r, &agent)
			agent.Mail = h.WaitingCount(r)
			agents = append(agents, agent)
		}
	}
	slices.SortFunc(agents, func(a, b profile.Agent) int {
		return cmp.Or(cmp.Compare(a.Machine, b.Machine), cmp.Compare(a.Project, b.Project), cmp.Compare(a.Session, b.Session),
			cmp.Compare(len(a.Window), len(b.Window)), cmp.Compare(a.Window, b.Window),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Address, b.Address))
	})
	return agents
}

// Entry returns one agent as the roster lists it.
func Entry(h *store.Store, r *directory.Record) profile.Agent {
	return Describe(h, []*directory.Record{r}, true)[0]
}

func addWork(h *store.Store, r *directory.Record, agent *profile.Agent) {
	work := h.Work(r)
	agent.Title, agent.HarnessName = Title(h, r, work)
	agent.Files = append(agent.Files, work.Files...)
}

// Title returns the title that all may see of an agent's work, and the name that its person gave it in the harness.
func Title(h *store.Store, r *directory.Record, work store.Work) (title, name string) {
	title, name = cmp.Or(work.Name, work.Title, work.Prompt, r.Mirror.Title), cmp.Or(work.Name, r.Mirror.HarnessName)
	if title == "" || !h.Rules().Titles {
		return "", ""
	}
	return title, name
}

// Survey returns every record with its present place, and the harnesses that have none.
func Survey(h *store.Store) ([]*directory.Record, error) {
	records, err := h.Records()
	if err != nil {
		return nil, err
	}
	var places []place.Place
	live := map[place.ID][]*directory.Record{}
	for _, r := range records {
		if r.Life() == place.Alive || identity.Contained(r) {
			live[r.Process] = append(live[r.Process], r)
			places = append(places, r.Place)
		}
	}
	seen, anyContained := sightings{}, slices.ContainsFunc(records, identity.Contained)
	for _, pane := range muxes.All.Survey(context.Background(), places...) {
		seen.add(pane, live, anyContained, h.Rules().Guard.Agents)
	}
	for id, sighting := range seen {
		where := placeOf(h, sighting)
		for _, r := range live[id] {
			refresh(h, r, where)
		}
		if len(live[id]) > 0 || identity.MayShowOneOf(records, sighting.process) {
			continue
		}
		if r, _ := identity.Nearest(h, place.Ancestry(id.PID)); r != nil && r.Process == id && !r.Stored() {
			r.Place, r.Guarded = where, identity.GuardsFirst(sighting.process.Env("PATH"))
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
func (s sightings) add(pane mux.Pane, joined map[place.ID][]*directory.Record, anyContained bool, more []string) {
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

func placeOf(h *store.Store, s sighting) place.Place {
	where := s.pane.Place
	where.Machine, where.Cwd = h.Machine(), s.process.Cwd()
	where.Project, where.Branch = place.Project(where.Cwd)
	return where
}

// refresh records a place that has changed, for the commands that ask no multiplexer.
func refresh(h *store.Store, r *directory.Record, where place.Place) {
	where.Machine = r.Place.Machine
	if r.Place == where {
		return
	}
	r.Place = where
	lock, err := h.Agents.Lock(0)
	if err != nil {
		return // the next look will do it
	}
	defer lock.Release()
	if now := h.Agents.ByAddress(r.Address); now != nil && now.Process == r.Process {
		now.Place = where
		_ = h.Agents.Save(now, false)
	}
}
