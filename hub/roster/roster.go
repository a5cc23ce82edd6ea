// Package roster lists the agents, and finds those that some words name. Start with [List] and [Recipients].
package roster

import (
	"cmp"
	"slices"

	"panetalk/hub/identity"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
)

// List lists the live agents, and with all the offline ones too. It queries each multiplexer once, so
// places are current, and agents that run in a pane without having joined are found.
func List(h *store.Store, all bool) ([]profile.Agent, error) {
	records, err := Discover(h)
	return Describe(h, records, all), err
}

// Recorded is [List] from the records alone: it queries no multiplexer.
func Recorded(h *store.Store, all bool) ([]profile.Agent, error) {
	records, err := h.Records()
	return Describe(h, records, all), err
}

// Describe returns the live agents among some records, or all of them, in the order of the roster.
func Describe(h *store.Store, records []*directory.Record, all bool) []profile.Agent {
	leftOut := func(agent profile.Agent) bool { return !all && agent.State == profile.Offline }
	agents := slices.DeleteFunc(inParallel(records, func(r *directory.Record) profile.Agent {
		agent := identity.Describe(h, r)
		if !leftOut(agent) {
			addWork(h, r, &agent)
			agent.Mail = h.WaitingCount(r)
		}
		return agent
	}), leftOut)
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
