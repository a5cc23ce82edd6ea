package policy

import (
	"cmp"

	"panetalk/hub/store"
	"panetalk/hub/store/mailbox"
)

// completions is the pseudo-sender under which the report that ends an exchange is recorded, like an idempotency key.
const completions = "complete"

// exchangeOf returns the id of the message that began the exchange that a message is in.
func exchangeOf(header *mailbox.Header) string { return cmp.Or(header.Exchange, header.ID) }

// isOpen reports whether nobody has reported a message's exchange complete.
func isOpen(h *store.Store, message *mailbox.Header) bool {
	return message.Report != mailbox.Complete && !isComplete(h, exchangeOf(message))
}

func isComplete(h *store.Store, exchange string) bool {
	_, reported := h.Mail.Find(h.Mail.Key(completions, exchange))
	return reported
}

// A Reply says how a reply relates to the message that it answers. The zero value is a new message.
type Reply struct {
	FirstReply   bool // it is the first reply to a request, by the one who was asked
	ExchangeOpen bool // their exchange is open
	Unrequested  bool // it is not, and the original needs no reply
}

// JoinExchange puts a reply by the recipient of original in its exchange. After that has ended, a reply that
// is allowed for another reason begins a new one. Each machine works this out from its own copies.
func JoinExchange(h *store.Store, header, original *mailbox.Header, first bool) Reply {
	reply := Reply{FirstReply: first && original.Request, ExchangeOpen: isOpen(h, original)}
	reply.Unrequested = !reply.FirstReply && !reply.ExchangeOpen
	if !reply.Unrequested {
		header.Exchange = exchangeOf(original)
	}
	return reply
}

// RecordCompletion ends the exchange of a reply that reports it complete. It is called before
// the commit, and counts only once the reply is stored, so one rename does both.
func RecordCompletion(h *store.Store, header *mailbox.Header) error {
	if header.Report != mailbox.Complete || header.ReplyTo == "" || isComplete(h, exchangeOf(header)) {
		return nil
	}
	return h.Mail.BindKey(completions, exchangeOf(header), header.ID)
}
