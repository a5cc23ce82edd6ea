package mail

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/threads"
	"panetalk/hub/turns"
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

// TraceOf returns the delivery history of the message that has an id, or a unique part of one.
func TraceOf(c *identity.Caller, id string) (Trace, error) {
	message, err := messageFor(c.Store, c.Self, id, true)
	if err != nil {
		return Trace{}, err
	}
	if !delivery.Expire(c.Store, message) {
		delivery.ReportIfStuck(c.Store, message)
	}
	return traceFor(c, message), nil
}

// messageFor returns the message that has an id, or a unique part of one, unless r may not know of it.
func messageFor(h *store.Store, r *directory.Record, id string, withBody bool) (*mailbox.Message, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	if id == "" {
		return nil, errs.Usage.New("no message id was given: ids look like m_3c9e…, and panetalk log lists them")
	}
	if !naming.IsID(mailbox.Prefix, id) {
		switch ids := h.Mail.Search(id); {
		case len(ids) == 1:
			id = ids[0]
		case len(ids) > 1:
			return nil, errs.AmbiguousID.New("%.80q is part of %d ids, such as %s and %s: give more of it",
				id, len(ids), ids[0], ids[1])
		}
	}
	message, err := h.Mail.Get(id, withBody)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errs.NoSuchID.New("no message has the id %.80q: panetalk log lists the latest", id)
	} else if err == nil && !threads.Visible(h, r, message.Thread) {
		return nil, threads.NotTestersOwn("the thread of that message")
	}
	return message, h.Wrap(err)
}

func newTrace(h *store.Store, message *mailbox.Message) Trace {
	trace := Trace{Message: MessageOf(message), Receipts: []Receipt{{mailbox.ReceiptAccepted, message.Sent.Wall}},
		Replies: []string{}}
	for _, receipt := range message.Receipts {
		if receipt.Reply != "" && !slices.Contains(trace.Replies, receipt.Reply) {
			trace.Replies = append(trace.Replies, receipt.Reply)
		}
		if !slices.ContainsFunc(trace.Receipts, func(r Receipt) bool { return r.State == receipt.State }) {
			trace.Receipts = append(trace.Receipts, Receipt{receipt.State, receipt.At})
		}
	}
	// A quick "read" or "answered" receipt can be written before the "placed" receipt that led to it.
	for _, late := range []string{mailbox.ReceiptRead, mailbox.ReceiptAnswered} {
		if i := slices.IndexFunc(trace.Receipts, func(r Receipt) bool { return r.State == late }); i >= 0 {
			last := trace.Receipts[i]
			trace.Receipts = append(slices.Delete(trace.Receipts, i, i+1), last)
		}
	}
	trace.State = stateOf(h, message)
	if receipt, ok := message.Receipt(trace.State); ok {
		trace.Detail = receipt.Detail
	}
	if trace.Detail == "" && outcomeNow(message) == Queued {
		trace.Detail = delivery.WhyWaiting(h, identity.RecordOf(h, message.To), false)
	}
	return trace
}

// stateOf uses the file's name, and the receipts only for states that a name does not hold.
func stateOf(h *store.Store, message *mailbox.Message) string {
	switch state := message.Entry.State; {
	case outcomeOf(state) == NotDelivered:
		return state.Receipt()
	case delivery.IsAnswered(h, message):
		return mailbox.ReceiptAnswered
	case message.Has(mailbox.ReceiptRead):
		return mailbox.ReceiptRead
	case message.Has(mailbox.ReceiptFailed):
		return mailbox.ReceiptFailed
	case delivery.IsStuck(h, message):
		return mailbox.ReceiptStuck
	case state == mailbox.New, message.InTransit():
		return mailbox.ReceiptAccepted
	case state.Waiting():
		return mailbox.ReceiptFetched
	}
	return mailbox.ReceiptPlaced
}

// Show returns the message that has an id, or a unique part of one, if the caller may read it.
func Show(c *identity.Caller, id string) (Message, error) {
	trace, err := TraceOf(c, id)
	if err == nil && trace.Withheld {
		return Message{}, errs.NotYours.New(
			"%s is mail from %s to %s, and only they, its thread's members and the user may read it: "+
				"panetalk trace %[1]s shows its receipts",
			trace.ID, trace.FromName, trace.ToName)
	}
	return trace.Message, err
}

// traceFor is [newTrace] without the content that the caller may not read.
func traceFor(c *identity.Caller, message *mailbox.Message) Trace {
	turns.RecordTesterMailShown(c, message)
	trace := newTrace(c.Store, message)
	if !threads.MayRead(c.Store, c.Current(), message) {
		trace.Body, trace.Subject, trace.Ref, trace.Withheld = "", "", "", true
	}
	return trace
}
