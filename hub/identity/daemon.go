package identity

import (
	"cmp"
	"slices"
	"strings"

	"panetalk/harness"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// ConversationID returns the harness's own id for the caller's conversation, or "" if no plugin has attached one.
func (c *Caller) ConversationID() string { return c.Current().Conversation }

// A conversation whose pane is unknown is recorded under its shared daemon's process. Its client
// process is then in some pane, and looks like an agent with no plugin.

// unplaced reports whether r is such a conversation.
func unplaced(r *directory.Record) bool {
	return r.Conversation != "" && r.Place.Pane == "" && IsSharedDaemon(r.Process)
}

// MayBeClientOfAny reports whether a harness that has not joined may be the client process of one of the
// records. Such a process is left out of the roster, or one agent would count as two.
func MayBeClientOfAny(records []*directory.Record, process place.Process) bool {
	name := harness.Of(process)
	return slices.ContainsFunc(records, func(r *directory.Record) bool { return unplaced(r) && r.Harness == name }) &&
		!slices.Contains(process.Args(), harness.Lookup(name).NoDaemon)
}

// MayBeClientOf reports whether the agent at an address may be r's client process.
func MayBeClientOf(h *store.Store, r *directory.Record, address string) bool {
	if !strings.HasPrefix(address, "agent://"+r.Harness+"/") || !unplaced(r) {
		return false
	}
	other := h.Agents.ByAddress(address)
	return other == nil || other.Conversation == ""
}

// treeShows reports whether the caller's ancestors show where an agent is. Below a shared daemon
// they never do, since the daemon descends from whichever pane started it.
func (c *Caller) treeShows(r *directory.Record) bool {
	return c.DescendsFrom(r.Process) && !slices.ContainsFunc(c.Ancestry, harness.IsSharedDaemon)
}

// underDaemon identifies an agent by thread id alone: the daemon's other environment variables come from the pane that started it.
func underDaemon(h *store.Store, daemon place.Process, thread string) *directory.Record {
	if thread == "" {
		return nil
	}
	r := unjoined(h, daemon)
	r.Address = ConversationAddress(h, r.Harness, thread)
	return cmp.Or(h.Agents.ByAddress(r.Address), r)
}

// IsSharedDaemon reports whether a process is a daemon that holds many conversations.
func IsSharedDaemon(id place.ID) bool {
	process, err := place.Find(id.PID)
	return err == nil && process.ID == id && harness.IsSharedDaemon(process)
}
