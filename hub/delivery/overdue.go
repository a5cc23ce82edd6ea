package delivery

import (
	"cmp"
	"fmt"
	"time"

	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// DefaultTTL returns how long mail to an address lasts if its sender does not say. The person's lasts for ever.
func DefaultTTL(h *store.Store, to string) time.Duration {
	if naming.Kind(to) == naming.Human {
		return 0
	}
	return h.Rules().Limits.MailTTL.Duration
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

// IsStuck reports whether mail that should have woken an agent is overdue. It is derived, and never final.
func IsStuck(h *store.Store, message *mailbox.Message) bool {
	return stranded(h, message) || !message.Entry.State.Final() && rules.Wakes(message.Priority) &&
		naming.Kind(message.To.Address) == naming.Agent &&
		message.Sent.Past(h.Rules().Limits.StuckAfter.Duration) &&
		!message.Has(mailbox.ReceiptFailed) && !message.Has(mailbox.ReceiptRead) && !message.Has(mailbox.ReceiptAnswered) &&
		!h.Paused(identity.RecordOf(h, message.To))
}

// stranded reports mail that waits for a conversation which its process has left.
func stranded(h *store.Store, message *mailbox.Message) bool {
	return message.Entry.State.Waiting() && naming.Kind(message.To.Address) == naming.Agent &&
		naming.Kind(message.From.Address) != naming.Hub && identity.RecordOf(h, message.To).ReplacedBy != ""
}

// NoteStuck flags a message that is overdue, and tells its sender once.
func NoteStuck(h *store.Store, message *mailbox.Message) {
	if message.Has(mailbox.ReceiptStuck) || !IsStuck(h, message) {
		return
	}
	to := identity.RecordOf(h, message.To)
	why := cmp.Or(WhyWaiting(h, to, false), fmt.Sprintf("%s is %s", identity.Label(h, to), identity.State(h, to)))
	h.SetFlag(store.FlagStuck, message.ID, true)
	if stranded(h, message) {
		ReportTrouble(h, message, mailbox.ReceiptStuck, "its reader has begun a new conversation, "+
			"which does not get it. It is kept in case the old one is resumed; "+
			"to reach the new one, cancel it and send it to "+identity.Present(h, to.Address).Address)
		return
	}
	ReportTrouble(h, message, mailbox.ReceiptStuck, fmt.Sprintf("it is unread after %s (%s). It is kept, so do not send it again",
		h.Rules().Limits.StuckAfter.Duration, why))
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
	case to.HasAbility(profile.CanSteer) && !to.HasAbility(profile.CanWake) && identity.State(h, to) == profile.Idle:
		return identity.Label(h, to) + " is idle, and its harness cannot be woken: the message waits for its next prompt"
	}
	return ""
}
