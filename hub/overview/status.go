// Package overview tells the person what needs their attention ([Count]) and what has happened ([Log]).
package overview

import (
	"slices"

	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// Outstanding returns the ids of the messages that [Count] counts: those
// that wait for the human, in reading order, and those that are stuck. It opens none.
func Outstanding(h *store.Store) (unread, stuck []string) {
	entries, _ := h.Entries(&directory.Record{Address: naming.Human + "://"})
	for _, entry := range entries {
		if entry.State.Waiting() {
			unread = append(unread, entry.ID)
		}
	}
	stuck = h.Flagged(store.FlagStuck)
	slices.Sort(stuck)
	return unread, stuck
}

// A Status counts what needs the person's attention.
type Status struct {
	Unread    int `json:"unread"`    // messages for the human
	Stuck     int `json:"stuck"`     // messages that agents should have read by now
	Waiting   int `json:"waiting"`   // agents at a dialog
	Approvals int `json:"approvals"` // first contacts to decide
	Stalled   int `json:"stalled"`   // agents whose message was refused because it needs the person's permission
}

// Count returns the status. It is cheap enough for a status bar: it queries no multiplexer, and
// checks liveness only for agents that are recorded as waiting or stalled.
func Count(h *store.Store) Status {
	delivery.QuickCleanup(h)
	status := Status{
		Unread: h.WaitingCount(&directory.Record{Address: naming.Human + "://"}),
		Stuck:  h.FlagCount(store.FlagStuck), Approvals: h.FlagCount(store.FlagApproval), Stalled: len(policy.Stalls(h)),
	}
	for _, mailboxName := range h.Flagged(store.FlagWaiting) {
		if r, err := h.Agents.Read(mailboxName); err == nil && r.Life() != place.Dead &&
			(h.Activity(r).State == profile.Waiting || identity.State(h, r) == profile.Waiting) {
			status.Waiting++
		} else if err != nil || r.Life() == place.Dead {
			h.SetFlag(store.FlagWaiting, mailboxName, false)
		}
	}
	return status
}
