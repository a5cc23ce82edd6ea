package delivery

import (
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// AnswerID is the id of the first reply to a message. Since it is fixed
// beforehand, the one rename that delivers it also uses the answer up.
func AnswerID(original *mailbox.Header, from *directory.Record) string {
	who := original.To.Address
	if from.IsPerson() {
		who = from.Address // who may answer from any linked machine
	}
	return mailbox.Prefix + naming.HashID(original.ID, "answer", who)
}

// markAnswered gives the message that a reply is to its receipt.
func markAnswered(h *store.Store, reply *mailbox.Header) {
	if original, err := h.Mail.Get(reply.ReplyTo, false); err == nil {
		AddReceipt(h, original, mailbox.Receipt{State: mailbox.ReceiptAnswered, Reply: reply.ID, Detail: reply.Report})
	}
}

// IsAnswered does not go by the receipt alone, which may lag.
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
