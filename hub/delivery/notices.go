package delivery

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// retriedTimeout bounds the wait for a mailbox's lock where the next sweep tries again.
const retriedTimeout = 200 * time.Millisecond

// A Notice is a message from the hub itself.
type Notice struct {
	To       *directory.Record
	Cause    []string // its id is derived from this, so it is delivered once however many processes see the cause
	Priority string
	Subject  string
	Ref      string
	Thread   string
	tester   bool // that thread is the tester's
	retried  bool // if it fails, a later sweep posts it
	Text     string
}

// Notify posts a notice, and reports whether that is done with: it is stored, or may never be.
func Notify(h *store.Store, n Notice) bool {
	header := mailbox.Header{
		ID: mailbox.Prefix + naming.Derived(n.Cause...), From: identity.PartyOf(h, identity.NonAgent(h, naming.Hub)), To: identity.PartyOf(h, n.To),
		Priority: n.Priority, Sent: clock.Now(), TTL: DefaultTTL(h, n.To.Address),
		Subject: n.Subject, Ref: n.Ref, Thread: n.Thread, Tester: n.tester,
	}
	if _, found := h.Mail.Find(header.ID); found {
		return true
	}
	timeout := h.Timeout
	if n.retried {
		timeout = retriedTimeout
	}
	_, err := postWithin(h, timeout, header, n.Text, true)
	return err == nil || errors.Is(err, mailbox.ErrRepeat) || errs.As(err).Kind != errs.Broken
}

// TellPerson sends the person one notice about a message that waits.
func TellPerson(h *store.Store, id, subject, text string) {
	if message, err := h.Mail.Get(id, false); err == nil && !message.Tester {
		Notify(h, Notice{To: identity.NonAgent(h, naming.Human), Cause: []string{id, subject}, Priority: rules.Steering, Subject: subject, Ref: id, Text: text})
	}
}

// DefaultTTL returns how long mail to an address lasts if its sender does not say. The person's lasts for ever.
func DefaultTTL(h *store.Store, to string) time.Duration {
	if naming.Kind(to) == naming.Human {
		return 0
	}
	return h.Rules().Limits.MailTTL.Duration
}

// tellSender reports a bad receipt to a message's sender, once, without waking it unless it asked.
func tellSender(h *store.Store, message *mailbox.Message, state, detail string) bool {
	if naming.Kind(message.From.Address) == naming.Hub || message.From.Address == "" || message.From.Peer != "" { // its own hub does
		return true
	}
	priority := rules.Info
	if message.Notify {
		priority = rules.Steering
	}
	verb := map[string]string{mailbox.ReceiptStuck: "is stuck", mailbox.ReceiptCancelled: "was cancelled"}[state]
	return Notify(h, Notice{
		To: identity.RecordOf(h, message.From), Cause: []string{message.ID, state}, Priority: priority,
		Subject: state, Ref: message.ID, Thread: message.Thread, tester: message.Tester, retried: true,
		Text: fmt.Sprintf("Your message %s to %s %s: %s\nSee: panetalk trace %[1]s",
			message.ID, message.To.Label(), cmp.Or(verb, "has "+state), cmp.Or(strings.TrimSpace(detail), "it will not arrive")),
	})
}

// ReportTrouble gives an open message a bad receipt, and tells its sender. If that fails, the sweep does.
func ReportTrouble(h *store.Store, message *mailbox.Message, state, detail string) {
	tellSender(h, message, state, detail)
	AddReceipt(h, message, mailbox.Receipt{State: state, Detail: detail})
}

// GiveUp ends a message that will not arrive, and reports false if another process moved it first.
// It stays in its queue, where the sweep finds it, until its sender has been told.
func GiveUp(h *store.Store, message *mailbox.Message, state mailbox.State, detail string) bool {
	if h.Mail.Mark(&message.Entry, state) != nil {
		return false
	}
	AddReceipt(h, message, mailbox.Receipt{State: state.Receipt(), Detail: detail})
	Archive(h, message)
	return true
}

// Archive moves a finished message out of its queue, once its sender knows of any loss.
func Archive(h *store.Store, message *mailbox.Message) {
	state := message.Entry.State
	receipt, _ := message.Receipt(state.Receipt())
	if state == mailbox.Done || tellSender(h, message, state.Receipt(), receipt.Detail) {
		_ = h.Mail.Move(&message.Entry, state) // or else the next sweep does
	}
}

// Expire finishes a message that has outlived its time, and reports whether it had.
func Expire(h *store.Store, message *mailbox.Message) bool {
	state, mailTTL := message.Entry.State, h.Rules().Limits.MailTTL.Duration
	switch {
	case state.Final() || !message.Sent.Past(message.TTL):
		return false
	case naming.Kind(message.To.Address) == naming.Human && !message.OwnTTL && message.TTL == mailTTL:
		return false // an earlier release, here or on a linked machine, gave it the default
	case state != mailbox.New && !message.Sent.Past(mailTTL):
		return false // a reader has it, and may be placing it this moment
	case state == mailbox.Unread:
		h.SetFlag(store.FlagStuck, message.ID, false)
		_ = h.Mail.Move(&message.Entry, mailbox.Done)
	default:
		GiveUp(h, message, mailbox.Expired, fmt.Sprintf("it did not reach its reader within %s", message.TTL))
	}
	return true
}

// IsStuck reports whether mail that should have woken an agent is overdue. It is derived, and never final.
func IsStuck(h *store.Store, message *mailbox.Message) bool {
	return stranded(h, message) || !message.Entry.State.Final() && rules.Wakes(message.Priority) && naming.Kind(message.To.Address) == naming.Agent &&
		message.Sent.Past(h.Rules().Limits.StuckAfter.Duration) &&
		!message.Has(mailbox.ReceiptFailed) && !message.Has(mailbox.ReceiptRead) && !message.Has(mailbox.ReceiptAnswered) && !h.Paused(identity.RecordOf(h, message.To))
}

func NoteStuck(h *store.Store, message *mailbox.Message) {
	if message.Has(mailbox.ReceiptStuck) || !IsStuck(h, message) {
		return
	}
	to := identity.RecordOf(h, message.To)
	why := cmp.Or(WhyWaiting(h, to, false), fmt.Sprintf("%s is %s", identity.Label(h, to), identity.State(h, to)))
	h.SetFlag(store.FlagStuck, message.ID, true)
	if stranded(h, message) {
		ReportTrouble(h, message, mailbox.ReceiptStuck, "its reader has begun a new conversation, which does not get it. It is kept in case the old one is resumed; "+
			"to reach the new one, cancel it and send it to "+identity.Present(h, to.Address).Address)
		return
	}
	ReportTrouble(h, message, mailbox.ReceiptStuck, fmt.Sprintf("it is unread after %s (%s). It is kept, so do not send it again", h.Rules().Limits.StuckAfter.Duration, why))
}

// retryNotices posts whichever notices of an open message's bad receipts are missing.
func retryNotices(h *store.Store, message *mailbox.Message) {
	for _, receipt := range message.Receipts {
		if receipt.State == mailbox.ReceiptStuck || receipt.State == mailbox.ReceiptFailed {
			tellSender(h, message, receipt.State, receipt.Detail)
		}
	}
}

// reportTorn tells the sender of a message whose file is not whole, or else the person.
func reportTorn(h *store.Store, id string) bool {
	n := Notice{
		To: identity.NonAgent(h, naming.Human), Cause: []string{id, "damaged"}, Priority: rules.Steering, Subject: "damaged", Ref: id, retried: true,
		Text: fmt.Sprintf("The stored message %s is damaged, and may not have arrived. What is left of it is in %s", id, h.Mail.DamagedDir()),
	}
	for event := range h.EventsBackward {
		if event.ID != id || event.Kind != mailbox.ReceiptAccepted {
			continue
		}
		n.Thread = event.Thread
		if sender := identity.RecordOf(h, mailbox.Party{Address: event.From}); sender.IsRemote() {
			return true // its machine asks after it, and sends it again
		} else if naming.Kind(event.From) != naming.Hub {
			n.To, n.Text = sender, fmt.Sprintf("Your message %s to %s was damaged on disk, and may not have arrived: send it again.", id, event.ToName)
		}
		break
	}
	return Notify(h, n)
}

// AskPerson puts the first contact of two agents to the person, once, if err says that it needs approval.
func AskPerson(h *store.Store, from, to *directory.Record, err error) {
	if errs.As(err).Code != "approval-required" || policy.BindingConsent(h, from, to) != "" || policy.SetConsent(h, from, to, policy.PairAsked, true) != nil {
		return
	}
	h.Replicator.ApprovalRequested(from.Address, to.Address)
	Notify(h, Notice{
		To: identity.NonAgent(h, naming.Human), Cause: []string{naming.Random()}, Priority: rules.Steering, Subject: "approval-required",
		Text: fmt.Sprintf("%s asks to write to %s for the first time.\nApprove: panetalk approve %s %s [--remember]\nRefuse: panetalk deny %[3]s %[4]s",
			identity.Label(h, from), identity.Label(h, to), from.Address, to.Address),
	})
}

// WhyWaiting tells the sender what stands between the message and its reader, if anything does.
func WhyWaiting(h *store.Store, to *directory.Record, heard bool) string {
	if why := h.Replicator.Unreachable(to); why != "" {
		return why
	}
	switch {
	case !to.IsAgent():
		return ""
	case h.Paused(to):
		return identity.Label(h, to) + " is paused: the message waits until a person resumes it"
	case identity.State(h, to) == profile.Offline:
		return identity.Label(h, to) + " is offline: the message waits for its return"
	case !heard && len(to.Can) == 0 && to.Harness != directory.ScriptHarness:
		return identity.Label(h, to) + " has no panetalk plugin running: the message waits until one joins, or it runs panetalk inbox"
	}
	return ""
}

func SetAside(h *store.Store, entry mailbox.Entry) {
	if !reportTorn(h, entry.ID) {
		return // it stays, so that the next look tries again
	}
	if path, err := h.Mail.SetAside(entry); err == nil {
		h.Warnf("%s is not a whole message, and was set aside as %s", entry.ID, path)
		h.Log(store.Event{Kind: "damaged", ID: entry.ID, Detail: "set aside as " + path, Problem: true})
	}
}

// stranded reports mail that waits for a conversation which its process has left.
func stranded(h *store.Store, message *mailbox.Message) bool {
	return message.Entry.State.Waiting() && naming.Kind(message.To.Address) == naming.Agent &&
		naming.Kind(message.From.Address) != naming.Hub && identity.RecordOf(h, message.To).ReplacedBy != ""
}
