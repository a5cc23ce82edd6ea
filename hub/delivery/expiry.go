package delivery

import (
	"fmt"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/mailbox"
)

// DefaultTTL returns how long mail to an address lasts if its sender sets no TTL. Mail to the person never expires.
func DefaultTTL(h *store.Store, to string) time.Duration {
	if naming.Kind(to) == naming.Human {
		return 0
	}
	return h.Rules().Limits.MailTTL.Duration
}

// Expire finishes a message that is past its TTL, and reports whether it was.
func Expire(h *store.Store, message *mailbox.Message) bool {
	state, mailTTL := message.Entry.State, h.Rules().Limits.MailTTL.Duration
	switch {
	case state.Final() || !message.Sent.OlderThan(message.TTL):
		return false
	case naming.Kind(message.To.Address) == naming.Human && !message.OwnTTL && message.TTL == mailTTL:
		return false // an earlier release, here or on a linked machine, gave it the default
	case state != mailbox.New && !message.Sent.OlderThan(mailTTL):
		return false // a reader has it, and may be adding it to its conversation right now
	case state == mailbox.InConversation:
		h.SetFlag(store.FlagStuck, message.ID, false)
		_ = h.Mail.Move(&message.Entry, mailbox.Done)
	default:
		MarkUndeliverable(h, message, mailbox.Expired, fmt.Sprintf("it did not reach its reader within %s", message.TTL))
	}
	return true
}

// MarkUndeliverable ends a message that will not arrive, and reports false if another process moved it first.
// It stays in its queue, where the cleanup finds it, until its sender has been told.
func MarkUndeliverable(h *store.Store, message *mailbox.Message, state mailbox.State, detail string) bool {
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
		_ = h.Mail.Move(&message.Entry, state) // or else the next cleanup does
	}
}
