package identity

import (
	"cmp"
	"slices"

	"panetalk/harness"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// An agent in a container that shares this hub is recorded under its pid in there, and cannot see which pane shows it.

// Contained reports whether r is an agent in another pid namespace of this boot, and may be running.
func Contained(r *directory.Record) bool {
	here := place.CurrentNamespace()
	return r.Process.Boot == here.Boot && r.Process.Namespace != here.Namespace && r.Process.InContainer() && r.Life() == place.Unknown
}

// recordedAs returns the record that a process holds, also under the id that it has inside a container, or nil.
func recordedAs(h *store.Store, p place.Process) *directory.Record {
	if r := h.Agents.ByProcess(p.ID); r != nil {
		return r
	}
	if inner := p.IDInContainer(); inner != p.ID {
		return h.Agents.ByProcess(inner)
	}
	return nil
}

// behindClient returns the agent that a pane may show through a container's client. It has no address
// unless exactly one record matches: advice must not name the wrong recipient.
func behindClient(h *store.Store, processes []place.Process) (agent profile.Agent, found bool) {
	for _, p := range processes {
		name, attached := harness.InContainer(p, h.Rules().Guard.Agents...)
		if !attached {
			continue
		}
		records, _ := h.Records()
		records = slices.DeleteFunc(records, func(r *directory.Record) bool {
			// as under Docker Desktop
			elsewhere := Contained(r) || !r.IsRemote() && r.Process.Boot != place.Boot() && r.Life() == place.Unknown
			return !elsewhere || r.Place.Pane != "" || name != "" && r.Harness != name
		})
		if len(records) == 1 && name != "" {
			return Describe(h, records[0]), true
		}
		if len(records) > 0 || name != "" {
			agent.Harness = cmp.Or(name, "container")
			return agent, true
		}
	}
	return agent, false
}
