package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/mail"
)

// An Event is one line of the audit trail. It never holds a message's body.
type Event struct {
	At time.Time `json:"at"`
	// Kind is a receipt's state, a control's verb, or one of refused,
	// claim-refused, keys-allowed, keys-refused, joined, left, spawned,
	// thread-created, thread-stopped, relay-approved and damaged.
	Kind     string `json:"kind"`
	ID       string `json:"id"`
	From     string `json:"from"`
	FromName string `json:"from_name"`
	To       string `json:"to"`
	ToName   string `json:"to_name"`
	Thread   string `json:"thread"`
	Detail   string `json:"detail"`
	Problem  bool   `json:"problem"`
}

// A LogFilter picks events. The zero value picks all.
type LogFilter struct {
	Since    time.Duration
	Agent    string // an address or name; any other words are resolved
	Problems bool
	Limit    int // only so many of the latest
}

const (
	logFile   = "log.jsonl"
	maxDetail = 1000
)

func (h *Hub) bell() disk.Bell { return disk.Bell(h.file("bell")) }

// Changes returns a channel that yields whenever anything in the hub may have
// changed: at once, on each event, and on a slow timer. It is closed when ctx ends.
func (h *Hub) Changes(ctx context.Context) <-chan struct{} { return h.bell().Listen(ctx) }

func (h *Hub) log(event Event) {
	event.At, event.Detail = cmp.Or(event.At, time.Now().UTC()), fmt.Sprintf("%.*s", maxDetail, event.Detail)
	_ = disk.Append(h.mail.DayFile(mail.Today(), logFile), disk.JSON(event)) // the log may lag, and never decides
	h.bell().Ring()
}

// logClaim records that someone was refused a name or a power, which may be another's.
func (h *Hub) logClaim(from, holder, why string) {
	h.log(Event{Kind: "claim-refused", From: from, FromName: h.label(h.recordOf(mail.Party{Address: from})), To: holder, Detail: why, Problem: true})
}

func (h *Hub) logMessage(header *mail.Header, kind, detail string, problem bool) {
	var at time.Time
	if kind == accepted {
		at = header.Sent.Wall // a quick reader writes its line first
	}
	h.log(Event{
		At: at, Kind: kind, ID: header.ID, From: header.From.Address, FromName: partyLabel(header.From),
		To: header.To.Address, ToName: partyLabel(header.To), Thread: header.Thread, Detail: detail, Problem: problem,
	})
}

// Log returns events, oldest first. It reads from the end, and no further than it must.
func (c *Caller) Log(filter LogFilter) ([]Event, error) {
	h := c.hub
	h.sweep()
	var about []*record
	var unknown error
	if filter.Agent != "" {
		about, unknown = c.recipients(filter.Agent, true)
	}
	events := []Event{}
	for event := range h.eventsBackward {
		if (filter.Since > 0 && time.Since(event.At) > filter.Since) || (filter.Limit > 0 && len(events) == filter.Limit) {
			break
		}
		visible := event.From == c.self.Address || h.sees(c.self, event.Thread)
		if visible && (event.Problem || !filter.Problems) && (filter.Agent == "" || event.concerns(filter.Agent, about)) {
			events = append(events, event)
		}
	}
	if len(events) == 0 {
		return events, unknown
	}
	slices.Reverse(events)
	slices.SortStableFunc(events, func(a, b Event) int { return a.At.Compare(b.At) })
	return events, nil
}

func (e *Event) concerns(words string, agents []*record) bool {
	return slices.ContainsFunc([]string{e.From, e.To, e.FromName, e.ToName}, func(field string) bool {
		return strings.EqualFold(field, words) ||
			slices.ContainsFunc(agents, func(r *record) bool { return r != nil && field != "" && owns(r, field) })
	})
}

func (h *Hub) eventsBackward(yield func(Event) bool) {
	for _, day := range h.mail.Days() {
		for line := range disk.Backward(h.mail.DayFile(day, logFile)) {
			var event Event
			if json.Unmarshal(line, &event) == nil && event.Kind != "" && !yield(event) {
				return
			}
		}
	}
}
