package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
)

// An Event is one line of the audit trail. It never holds a message's body.
type Event struct {
	At time.Time `json:"at"`
	// Kind is a receipt's state, a control's verb, or one of refused,
	// claim-refused, keys-allowed, keys-refused, joined, left, spawned,
	// stopped, renamed, takeover, link-dropped, thread-created, thread-stopped, relay-approved and damaged.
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

const logFile = "log.jsonl"

// MaxDetail is the most that is kept of the detail of an event or a receipt.
const MaxDetail = 1000

// Notifier returns the notifier that fires at each event in the hub.
func (h *Store) Notifier() disk.Notifier { return disk.Notifier(h.file("bell")) }

// Changes returns a channel that yields whenever anything in the hub may have
// changed: at once, on each event, and on a slow timer. It is closed when ctx ends.
func (h *Store) Changes(ctx context.Context) <-chan struct{} { return h.Notifier().Listen(ctx) }

// Log appends an event to the audit trail.
func (h *Store) Log(event Event) {
	event.At, event.Detail = cmp.Or(event.At, time.Now().UTC()), fmt.Sprintf("%.*s", MaxDetail, event.Detail)
	_ = disk.Append(h.Mail.DayFile(mailbox.Today(), logFile), disk.JSON(event)) // the log may lag, and no decision depends on it
	h.Notifier().Notify()
}

// EventsBackward yields the audit trail, newest first.
func (h *Store) EventsBackward(yield func(Event) bool) {
	for _, day := range h.Mail.Days() {
		for line := range disk.Backward(h.Mail.DayFile(day, logFile)) {
			var event Event
			if json.Unmarshal(line, &event) == nil && event.Kind != "" && !yield(event) {
				return
			}
		}
	}
}

// LastChange returns a time that advances with each event while [Store.Changes] is open, so that a caller
// can tell a timer tick from an event. It is as coarse as the file system's clock.
func (h *Store) LastChange() time.Time { return h.Notifier().LastNotified() }
