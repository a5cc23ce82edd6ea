package hub

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// The receipts.
const (
	accepted  = "accepted"
	fetched   = "fetched"
	placed    = "placed"
	read      = "read"
	answered  = "answered"
	failed    = "failed"
	stuck     = "stuck"
	expired   = "expired"
	cancelled = "cancelled"
)

// A Trace is a message and what has become of it.
type Trace struct {
	Message
	// State is accepted, fetched, placed, read or answered; or failed, stuck, expired or cancelled.
	State    string    `json:"state"`
	Detail   string    `json:"detail"`
	Receipts []Receipt `json:"receipts"`
	Replies  []string  `json:"replies"`
	// Withheld says that the body and subject are left out, since the caller may not read them.
	Withheld bool `json:"withheld,omitempty"`
}

// A Receipt is one state that a message has reached, and when.
type Receipt struct {
	State string    `json:"state"`
	At    time.Time `json:"at"`
}

// Trace returns the story of the message that has an id, or a unique part of one.
func (c *Caller) Trace(id string) (Trace, error) {
	message, err := c.hub.messageFor(c.self, id, true)
	if err != nil {
		return Trace{}, err
	}
	if !c.hub.expire(message) {
		c.hub.noteStuck(message)
	}
	return c.hub.traceFor(c.current(), message), nil
}

func (h *Hub) message(id string, withBody bool) (*mail.Message, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	if id == "" {
		return nil, failure(BadInput, "usage", "no message id was given: ids look like m_3c9e…, and panetalk log lists them")
	}
	if !ident.Is(mail.Prefix, id) {
		switch ids := h.mail.Search(id); {
		case len(ids) == 1:
			id = ids[0]
		case len(ids) > 1:
			return nil, failure(Tie, "ambiguous-id", "%.80q is part of %d ids, such as %s and %s: give more of it", id, len(ids), ids[0], ids[1])
		}
	}
	message, err := h.mail.Get(id, withBody)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, failure(NotFound, "no-such-id", "no message has the id %.80q: panetalk log lists the latest", id)
	}
	return message, h.fault(err)
}

// receipt records something that happened to a message.
func (h *Hub) receipt(message *mail.Message, receipt mail.Receipt) {
	receipt.At = time.Now().UTC()
	h.mail.Stamp(message, receipt)
	h.spread(message, receipt)
	if receipt.State != stuck && message.Has(stuck) {
		h.flag(flagStuck, message.ID, h.isStuck(message))
	}
	if receipt.State != fetched {
		problem := receipt.State == failed || receipt.State == stuck || receipt.State == expired
		h.logMessage(&message.Header, receipt.State, receipt.Detail, problem)
	}
}

func (h *Hub) trace(message *mail.Message) Trace {
	trace := Trace{Message: messageOf(message), Receipts: []Receipt{{accepted, message.Sent.Wall}}, Replies: []string{}}
	for _, receipt := range message.Receipts {
		if receipt.Reply != "" && !slices.Contains(trace.Replies, receipt.Reply) {
			trace.Replies = append(trace.Replies, receipt.Reply)
		}
		if !slices.ContainsFunc(trace.Receipts, func(r Receipt) bool { return r.State == receipt.State }) {
			trace.Receipts = append(trace.Receipts, Receipt{receipt.State, receipt.At})
		}
	}
	// A quick answer can be written down before the placing that led to it.
	if i := slices.IndexFunc(trace.Receipts, func(r Receipt) bool { return r.State == answered }); i >= 0 {
		last := trace.Receipts[i]
		trace.Receipts = append(slices.Delete(trace.Receipts, i, i+1), last)
	}
	trace.State = h.stateOf(message)
	if receipt, ok := message.Receipt(trace.State); ok {
		trace.Detail = receipt.Detail
	}
	if trace.Detail == "" && outcomeNow(message) == Queued {
		trace.Detail = h.whyWaiting(h.recordOf(message.To), false)
	}
	return trace
}

// stateOf goes by the file's name, and by receipts only for what a name cannot say.
func (h *Hub) stateOf(message *mail.Message) string {
	switch state := message.Entry.State; {
	case state == mail.Expired:
		return expired
	case state == mail.Cancelled:
		return cancelled
	case state == mail.Refused:
		return failed
	case h.isAnswered(message):
		return answered
	case message.Has(read):
		return read
	case message.Has(failed):
		return failed
	case h.isStuck(message):
		return stuck
	case state == mail.New, underWay(message):
		return accepted
	case state.Waiting():
		return fetched
	}
	return placed
}

// Cancel withdraws a message that no reader has fetched. Its sender or a person may.
func (c *Caller) Cancel(id string) (Trace, error) {
	h := c.hub
	message, err := h.messageFor(c.self, id, true)
	if err != nil {
		return Trace{}, err
	}
	if !owns(c.current(), message.From.Address) && !isPerson(c.self) {
		return Trace{}, failure(Refused, "not-yours", "%s was sent by %s: only its sender or a person can cancel it", message.ID, partyLabel(message.From))
	}
	if message.Entry.State == mail.New && !owns(c.current(), message.From.Address) {
		h.giveUp(message, mail.Cancelled, "by "+h.label(c.self))
	}
	if message.Entry.State == mail.New {
		if err := h.mail.Move(&message.Entry, mail.Cancelled); errors.Is(err, fs.ErrNotExist) {
			return c.Cancel(message.ID) // it has moved on: say to what
		} else if err != nil {
			return Trace{}, h.fault(err)
		}
		h.receipt(message, mail.Receipt{State: cancelled, Detail: "by " + h.label(c.self)})
	}
	if underWay(message) {
		if message, err = h.recall(message); err != nil {
			return Trace{}, err
		}
	}
	trace := h.trace(message)
	if trace.State != cancelled {
		return trace, failure(Refused, "too-late", "%s is already %s and cannot be taken back: send a correction instead", message.ID, trace.State)
	}
	return trace, nil
}
