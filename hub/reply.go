package hub

import (
	"cmp"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// answerable returns the message that an id names, if from may reply to it.
func (h *Hub) answerable(from *record, id string) (*mail.Message, error) {
	original, err := h.messageFor(from, id, false)
	switch {
	case err != nil:
		return nil, err
	case ident.Kind(original.From.Address) == ident.Hub:
		return nil, failure(BadInput, "not-answerable", "%s is a notice from the hub, and needs no answer", original.ID)
	case !owns(from, original.To.Address) && (!isPerson(from) || owns(from, original.From.Address)):
		return nil, failure(Refused, "not-yours", "%s was sent to %s, who alone can answer it: write a new message with panetalk send", original.ID, partyLabel(original.To))
	}
	return original, nil
}

// answerID is the id of the first reply to a message. Since it is fixed
// beforehand, the one rename that delivers it also uses the answer up.
func answerID(original *mail.Header, from *record) string {
	who := original.To.Address
	if isPerson(from) {
		who = from.Address // who may answer from any linked machine
	}
	return mail.Prefix + ident.Derived(original.ID, "answer", who)
}

// linkReply makes header a reply, and reports whether it is the one answer that a request is owed.
func (h *Hub) linkReply(header *mail.Header, original *mail.Message, from *record) (answer bool) {
	header.ReplyTo, header.Hops = original.ID, original.Hops+1
	header.Ref, header.Thread = cmp.Or(header.Ref, original.Ref), original.Thread
	// An answer ends an exchange, unless input is being asked for or given, or a person wants more.
	header.Request = header.Report == NeedsInput ||
		(header.Report != Complete && (original.Report == NeedsInput || header.AskedBy != ""))
	id := answerID(&original.Header, from)
	if _, used := h.mail.Find(id); used || !owns(from, original.To.Address) {
		return false
	}
	header.ID = id
	return original.Request
}

// markAnswered gives the message that a reply is to its receipt.
func (h *Hub) markAnswered(reply *mail.Header) {
	if original, err := h.mail.Get(reply.ReplyTo, false); err == nil {
		h.receipt(original, mail.Receipt{State: answered, Reply: reply.ID, Detail: reply.Report})
	}
}

// isAnswered does not go by the receipt alone, which may lag.
func (h *Hub) isAnswered(message *mail.Message) bool {
	if message.Has(answered) {
		return true
	}
	_, found := h.ownAnswer(message)
	return found
}

// ownAnswer returns the id of the first reply by a message's recipient, and whether there is one yet.
func (h *Hub) ownAnswer(message *mail.Message) (id string, found bool) {
	id = answerID(&message.Header, &record{Address: message.To.Address})
	_, found = h.mail.Find(id)
	return id, found
}
