package overview

import (
	"slices"
	"strings"
	"time"

	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/threads"
)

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
	delivery.Cleanup(h)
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
