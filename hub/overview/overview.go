// Package overview tells the person what needs them ([Count]) and what has happened ([Log]).
package overview

import (
	"slices"
	"strings"
	"time"

	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/threads"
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

// A Status counts what needs the person.
type Status struct {
	Unread    int `json:"unread"`    // messages for the human
	Stuck     int `json:"stuck"`     // messages that agents should have read by now
	Waiting   int `json:"waiting"`   // agents at a dialog
	Approvals int `json:"approvals"` // first contacts to decide
	Stalled   int `json:"stalled"`   // agents whose message was refused for want of the person's word
}

// Count is cheap enough for a status bar: it asks no multiplexer, and checks
// the life only of agents that are recorded as waiting or stalled.
func Count(h *store.Store) Status {
	delivery.QuickSweep(h)
	status := Status{
		Unread: h.WaitingCount(&directory.Record{Address: naming.Human + "://"}),
		Stuck:  h.FlagCount(store.FlagStuck), Approvals: h.FlagCount(store.FlagApproval), Stalled: len(policy.Stalls(h)),
	}
	for _, box := range h.Flagged(store.FlagWaiting) {
		if r, err := h.Agents.Read(box); err == nil && r.Life() != place.Dead &&
			(h.Activity(r).State == profile.Waiting || identity.State(h, r) == profile.Waiting) {
			status.Waiting++
		} else if err != nil || r.Life() == place.Dead {
			h.SetFlag(store.FlagWaiting, box, false)
		}
	}
	return status
}

// A LogFilter picks events. The zero value picks all.
type LogFilter struct {
	Since    time.Duration
	Agent    string // an address or name; any other words are resolved
	Problems bool
	Limit    int // only so many of the latest
}

// Log returns events, oldest first. It reads from the end, and no further than it must.
func Log(c *identity.Caller, filter LogFilter) ([]store.Event, error) {
	h := c.Store
	delivery.Sweep(h)
	var about []*directory.Record
	var unknown error
	if filter.Agent != "" {
		about, unknown = roster.Recipients(c, filter.Agent, true)
	}
	events := []store.Event{}
	for event := range h.EventsBackward {
		if (filter.Since > 0 && time.Since(event.At) > filter.Since) || (filter.Limit > 0 && len(events) == filter.Limit) {
			break
		}
		visible := event.From == c.Self.Address || threads.Visible(h, c.Self, event.Thread)
		if visible && (event.Problem || !filter.Problems) && (filter.Agent == "" || concerns(&event, filter.Agent, about)) {
			events = append(events, event)
		}
	}
	if len(events) == 0 {
		return events, unknown
	}
	slices.Reverse(events)
	slices.SortStableFunc(events, func(a, b store.Event) int { return a.At.Compare(b.At) })
	return events, nil
}

func concerns(e *store.Event, words string, agents []*directory.Record) bool {
	return slices.ContainsFunc([]string{e.From, e.To, e.FromName, e.ToName}, func(field string) bool {
		return strings.EqualFold(field, words) ||
			slices.ContainsFunc(agents, func(r *directory.Record) bool { return r != nil && field != "" && r.Owns(field) })
	})
}
