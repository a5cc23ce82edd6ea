package hub

import (
	"slices"
	"strings"

	"panetalk/harness"
	"panetalk/place"
)

// A conversation whose pane is unknown is held by its shared daemon. The process
// that shows it is then in some pane, and looks like an agent with no plugin.

// unplaced reports whether r is such a conversation.
func unplaced(r *record) bool {
	return r.Conversation != "" && r.Place.Pane == "" && isShared(r.Process)
}

// mayShowOneOf reports whether a harness that has not joined may be the face of
// one of the records. It is not listed, or one agent would count as two.
func mayShowOneOf(records []*record, process place.Process) bool {
	name := harness.Of(process)
	return slices.ContainsFunc(records, func(r *record) bool { return unplaced(r) && r.Harness == name }) &&
		!slices.Contains(process.Args(), harness.Lookup(name).NoDaemon)
}

// mayBeFaceOf reports whether the agent at an address may be what shows r.
func (h *Hub) mayBeFaceOf(r *record, address string) bool {
	if !strings.HasPrefix(address, "agent://"+r.Harness+"/") || !unplaced(r) {
		return false
	}
	other := h.agents.ByAddress(address)
	return other == nil || other.Conversation == ""
}

// treeShows reports whether the caller's ancestors say where an agent is. The
// daemon descends from whichever pane came first, so below it they never do.
func (c *Caller) treeShows(r *record) bool {
	return c.descendsFrom(r.Process) && !slices.ContainsFunc(c.ancestry, harness.Shared)
}
