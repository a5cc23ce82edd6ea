package hub

import (
	"cmp"
	"fmt"
	"strings"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
)

// A notice is a message from the hub itself.
type notice struct {
	to       *record
	cause    []string // its id is derived from this, so it is delivered once however many processes see the cause
	priority string
	subject  string
	ref      string
	thread   string
	tester   bool // that thread is the tester's
	text     string
}

func (h *Hub) notify(n notice) {
	header := mail.Header{
		ID: mail.Prefix + ident.Derived(n.cause...), From: h.party(h.nonAgent(ident.Hub)), To: h.party(n.to),
		Priority: n.priority, Sent: clock.Now(), TTL: h.rules().Limits.MailTTL.Duration,
		Subject: n.subject, Ref: n.ref, Thread: n.thread, Tester: n.tester,
	}
	_, _ = h.post(header, n.text, true) // trace and the log tell the same
}

// trouble gives a message a bad receipt, and tells its sender once, without waking it unless it asked.
func (h *Hub) trouble(message *mail.Message, state, detail string) {
	if ident.Kind(message.From.Address) != ident.Hub && message.From.Peer == "" { // else its own hub does
		priority := Info
		if message.Notify {
			priority = Steering
		}
		verb := "has " + state
		if state == stuck {
			verb = "is stuck"
		}
		h.notify(notice{
			to: h.recordOf(message.From), cause: []string{message.ID, state}, priority: priority,
			subject: state, ref: message.ID, thread: message.Thread, tester: message.Tester,
			text: fmt.Sprintf("Your message %s to %s %s: %s\nSee: panetalk trace %s", message.ID, partyLabel(message.To), verb, strings.TrimSpace(detail), message.ID),
		})
	}
	h.receipt(message, mail.Receipt{State: state, Detail: detail})
}

// expire finishes a message that has outlived its time, and reports whether it had.
func (h *Hub) expire(message *mail.Message) bool {
	state := message.Entry.State
	if state.Final() || !message.Sent.Past(message.TTL) {
		return false
	}
	if state != mail.New && !message.Sent.Past(h.rules().Limits.MailTTL.Duration) {
		return false // a reader has it, and may be placing it this moment
	}
	if state == mail.Unread {
		h.flag(flagStuck, message.ID, false)
		_ = h.mail.Move(&message.Entry, mail.Done)
		return true
	}
	if h.mail.Move(&message.Entry, mail.Expired) == nil {
		h.trouble(message, expired, fmt.Sprintf("it did not reach its reader within %s", message.TTL))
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
