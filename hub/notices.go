package hub

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
)

// retriedTimeout bounds the wait for a mailbox's lock where the next sweep tries again.
const retriedTimeout = 200 * time.Millisecond

// A notice is a message from the hub itself.
type notice struct {
	to       *record
	cause    []string // its id is derived from this, so it is delivered once however many processes see the cause
	priority string
	subject  string
	ref      string
	thread   string
	tester   bool // that thread is the tester's
	retried  bool // if it fails, a later sweep posts it
	text     string
}

// notify posts a notice, and reports whether that is done with: it is stored, or may never be.
func (h *Hub) notify(n notice) bool {
	header := mail.Header{
		ID: mail.Prefix + ident.Derived(n.cause...), From: h.party(h.nonAgent(ident.Hub)), To: h.party(n.to),
		Priority: n.priority, Sent: clock.Now(), TTL: h.defaultTTL(n.to.Address),
		Subject: n.subject, Ref: n.ref, Thread: n.thread, Tester: n.tester,
	}
	if _, found := h.mail.Find(header.ID); found {
		return true
	}
	timeout := h.patience
	if n.retried {
		timeout = retriedTimeout
	}
	_, err := h.postWithin(timeout, header, n.text, true)
	return err == nil || errors.Is(err, mail.ErrRepeat) || asError(err).Kind != Broken
}

// TellPerson sends the person one notice about a message that waits.
func (h *Hub) TellPerson(id, subject, text string) {
	if message, err := h.mail.Get(id, false); err == nil && !message.Tester {
		h.notify(notice{to: h.nonAgent(ident.Human), cause: []string{id, subject}, priority: Steering, subject: subject, ref: id, text: text})
	}
}

// defaultTTL returns how long mail to an address lasts if its sender does not say. The person's lasts for ever.
func (h *Hub) defaultTTL(to string) time.Duration {
	if ident.Kind(to) == ident.Human {
		return 0
	}
	return h.rules().Limits.MailTTL.Duration
}

// tellSender reports a bad receipt to a message's sender, once, without waking it unless it asked.
func (h *Hub) tellSender(message *mail.Message, state, detail string) bool {
	if ident.Kind(message.From.Address) == ident.Hub || message.From.Address == "" || message.From.Peer != "" { // its own hub does
		return true
	}
	priority := Info
	if message.Notify {
		priority = Steering
	}
	verb := map[string]string{stuck: "is stuck", cancelled: "was cancelled"}[state]
	return h.notify(notice{
		to: h.recordOf(message.From), cause: []string{message.ID, state}, priority: priority,
		subject: state, ref: message.ID, thread: message.Thread, tester: message.Tester, retried: true,
		text: fmt.Sprintf("Your message %s to %s %s: %s\nSee: panetalk trace %[1]s",
			message.ID, partyLabel(message.To), cmp.Or(verb, "has "+state), cmp.Or(strings.TrimSpace(detail), "it will not arrive")),
	})
}

// trouble gives an open message a bad receipt, and tells its sender. If that fails, the sweep does.
func (h *Hub) trouble(message *mail.Message, state, detail string) {
	h.tellSender(message, state, detail)
	h.receipt(message, mail.Receipt{State: state, Detail: detail})
}

// giveUp ends a message that will not arrive, and reports false if another process moved it first.
// It stays in its queue, where the sweep finds it, until its sender has been told.
func (h *Hub) giveUp(message *mail.Message, state mail.State, detail string) bool {
	if h.mail.Mark(&message.Entry, state) != nil {
		return false
	}
	h.receipt(message, mail.Receipt{State: receiptFor(state), Detail: detail})
	h.archive(message)
	return true
}

// archive moves a finished message out of its queue, once its sender knows of any loss.
func (h *Hub) archive(message *mail.Message) {
	state := message.Entry.State
	receipt, _ := message.Receipt(receiptFor(state))
	if state == mail.Done || h.tellSender(message, receiptFor(state), receipt.Detail) {
		_ = h.mail.Move(&message.Entry, state) // or else the next sweep does
	}
}

// expire finishes a message that has outlived its time, and reports whether it had.
func (h *Hub) expire(message *mail.Message) bool {
	state, mailTTL := message.Entry.State, h.rules().Limits.MailTTL.Duration
	switch {
	case state.Final() || !message.Sent.Past(message.TTL):
		return false
	case ident.Kind(message.To.Address) == ident.Human && !message.OwnTTL && message.TTL == mailTTL:
		return false // an earlier release, here or on a linked machine, gave it the default
	case state != mail.New && !message.Sent.Past(mailTTL):
		return false // a reader has it, and may be placing it this moment
	case state == mail.Unread:
		h.flag(flagStuck, message.ID, false)
		_ = h.mail.Move(&message.Entry, mail.Done)
	default:
		h.giveUp(message, mail.Expired, fmt.Sprintf("it did not reach its reader within %s", message.TTL))
	}
	return true
}

// isStuck reports whether mail that should have woken an agent is overdue. It is derived, and never final.
func (h *Hub) isStuck(message *mail.Message) bool {
	return h.stranded(message) || !message.Entry.State.Final() && rules.Wakes(message.Priority) && ident.Kind(message.To.Address) == ident.Agent &&
		message.Sent.Past(h.rules().Limits.StuckAfter.Duration) &&
		!message.Has(failed) && !message.Has(read) && !message.Has(answered) && !h.paused(h.recordOf(message.To))
}

func (h *Hub) noteStuck(message *mail.Message) {
	if message.Has(stuck) || !h.isStuck(message) {
		return
	}
	to := h.recordOf(message.To)
	why := cmp.Or(h.whyWaiting(to, false), fmt.Sprintf("%s is %s", h.label(to), h.state(to)))
	h.flag(flagStuck, message.ID, true)
	if h.stranded(message) {
		h.trouble(message, stuck, "its reader has begun a new conversation, which does not get it. It is kept in case the old one is resumed; "+
			"to reach the new one, cancel it and send it to "+h.present(to.Address).Address)
		return
	}
	h.trouble(message, stuck, fmt.Sprintf("it is unread after %s (%s). It is kept, so do not send it again", h.rules().Limits.StuckAfter.Duration, why))
}

// retryNotices posts whichever notices of an open message's bad receipts are missing.
func (h *Hub) retryNotices(message *mail.Message) {
	for _, receipt := range message.Receipts {
		if receipt.State == stuck || receipt.State == failed {
			h.tellSender(message, receipt.State, receipt.Detail)
		}
	}
}

// reportTorn tells the sender of a message whose file is not whole, or else the person.
func (h *Hub) reportTorn(id string) bool {
	n := notice{
		to: h.nonAgent(ident.Human), cause: []string{id, "damaged"}, priority: Steering, subject: "damaged", ref: id, retried: true,
		text: fmt.Sprintf("The stored message %s is damaged, and may not have arrived. What is left of it is in %s", id, h.file("damaged")),
	}
	for event := range h.eventsBackward {
		if event.ID != id || event.Kind != accepted {
			continue
		}
		n.thread = event.Thread
		if sender := h.recordOf(mail.Party{Address: event.From}); isRemote(sender) {
			return true // its machine asks after it, and sends it again
		} else if ident.Kind(event.From) != ident.Hub {
			n.to, n.text = sender, fmt.Sprintf("Your message %s to %s was damaged on disk, and may not have arrived: send it again.", id, event.ToName)
		}
		break
	}
	return h.notify(n)
}
