package bridge

import (
	"maps"
	"slices"
	"time"

	"panetalk/hub"
	"panetalk/internal/textutil"
)

const (
	receiptPoll = 250 * time.Millisecond
	pollFor     = 15 * time.Second // after that, receipts are checked on the mailbox's slow timer
	logLag      = 2 * time.Second  // writers may append to the log out of order
)

// A receipt is a status update for a message that the agent sent. All of it is safe to show.
type receipt struct {
	ID      string `json:"id"`
	To      string `json:"to"`
	State   string `json:"state"`
	Detail  string `json:"detail"`
	Problem bool   `json:"problem"`
}

// An outbox follows what an agent sent, whether by tool, command or shell. It
// reads the log's tail and watches nothing, so other agents' traffic never wakes it.
type outbox struct {
	caller *hub.Caller
	since  time.Time
	latest time.Time // of any event about this agent's messages
	told   map[hub.Event]bool
}

func followSent(caller *hub.Caller) *outbox {
	return &outbox{caller: caller, since: time.Now(), told: map[hub.Event]bool{}}
}

func (o *outbox) isRecent() bool { return time.Since(o.latest) < pollFor }

// isNew reports whether an event is a receipt to show. It skips a "placed" or "read" that was logged after the answer it led to.
func (o *outbox) isNew(e hub.Event) bool {
	if e.Kind == "placed" || e.Kind == "read" {
		trace, _ := o.caller.Trace(e.ID)
		return trace.State != "answered"
	}
	return slices.Contains([]string{"answered", "failed", "stuck", "expired", "cancelled"}, e.Kind)
}

// newReceipts returns the latest receipt of each message that has got one since the last poll.
func (o *outbox) newReceipts() (changed []receipt) {
	now := time.Now()
	events, _ := o.caller.Log(hub.LogFilter{Since: now.Sub(o.since)})
	for _, e := range events {
		if e.From != o.caller.Address() || e.ID == "" || o.told[e] {
			continue
		}
		o.told[e], o.latest = true, now
		if o.isNew(e) {
			changed = slices.DeleteFunc(changed, func(r receipt) bool { return r.ID == e.ID && !r.Problem })
			changed = append(changed, receipt{e.ID, e.ToName, e.Kind, textutil.Escape(e.Detail), e.Problem})
		}
	}
	if from := now.Add(-logLag); from.After(o.since) {
		o.since = from
	}
	maps.DeleteFunc(o.told, func(e hub.Event, _ bool) bool { return e.At.Before(o.since) })
	return changed
}
