package delivery

import (
	"cmp"
	"fmt"

	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// IsStuck reports whether mail that should have woken an agent is overdue. It is derived, and never final.
func IsStuck(h *store.Store, message *mailbox.Message) bool {
	return stranded(h, message) || !message.Entry.State.Final() && rules.Wakes(message.Priority) &&
		naming.Kind(message.To.Address) == naming.Agent &&
		message.Sent.OlderThan(h.Rules().Limits.StuckAfter.Duration) &&
		!message.Has(mailbox.ReceiptFailed) && !message.Has(mailbox.ReceiptRead) && !message.Has(mailbox.ReceiptAnswered) &&
		!h.Paused(identity.RecordOf(h, message.To))
}

// stranded reports whether a message waits for a conversation that its process has replaced with a new one.
func stranded(h *store.Store, message *mailbox.Message) bool {
	return message.Entry.State.Waiting() && naming.Kind(message.To.Address) == naming.Agent &&
		naming.Kind(message.From.Address) != naming.Hub && identity.RecordOf(h, message.To).ReplacedBy != ""
}

// ReportIfStuck flags a message that is overdue, and tells its sender once.
func ReportIfStuck(h *store.Store, message *mailbox.Message) {
	if message.Has(mailbox.ReceiptStuck) || !IsStuck(h, message) {
		return
	}
	to := identity.RecordOf(h, message.To)
	why := cmp.Or(WhyWaiting(h, to, false), fmt.Sprintf("%s is %s", identity.Label(h, to), identity.State(h, to)))
	h.SetFlag(store.FlagStuck, message.ID, true)
	if stranded(h, message) {
		ReportProblem(h, message, mailbox.ReceiptStuck, "its reader has begun a new conversation, "+
			"which does not get it. It is kept in case the old one is resumed; "+
			"to reach the new one, cancel it and send it to "+identity.LatestRecord(h, to.Address).Address)
		return
	}
	ReportProblem(h, message, mailbox.ReceiptStuck, fmt.Sprintf("it is unread after %s (%s). It is kept, so do not send it again",
		h.Rules().Limits.StuckAfter.Duration, why))
}

// WhyWaiting explains to a sender why a message cannot reach its recipient yet, or returns "".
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
