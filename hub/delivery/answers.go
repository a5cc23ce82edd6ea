package delivery

import (
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// AnswerID returns the id of the first reply to a message. The id is deterministic, so the rename
// that delivers the reply also ensures that there is only one first reply.
func AnswerID(original *mailbox.Header, from *directory.Record) string {
	who := original.To.Address
	if from.IsPerson() {
		who = from.Address // who may answer from any linked machine
	}
	return mailbox.Prefix + naming.HashID(original.ID, "answer", who)
}

// markAnswered adds the receipt "answered" to the message that reply answers.
func markAnswered(h *store.Store, reply *mailbox.Header) {
	if original, err := h.Mail.Get(reply.ReplyTo, false); err == nil {
		AddReceipt(h, original, mailbox.Receipt{State: mailbox.ReceiptAnswered, Reply: reply.ID, Detail: reply.Report})
	}
}

// IsAnswered reports whether a message has a reply. It does not rely on the receipt alone, which may lag.
func IsAnswered(h *store.Store, message *mailbox.Message) bool {
	if message.Has(mailbox.ReceiptAnswered) {
		return true
	}
	_, found := OwnAnswer(h, message)
	return found
}

// OwnAnswer returns the id of the first reply by a message's recipient, and whether there is one yet.
func OwnAnswer(h *store.Store, message *mailbox.Message) (id string, found bool) {
	id = AnswerID(&message.Header, &directory.Record{Address: message.To.Address})
	_, found = h.Mail.Find(id)
	return id, found
}
