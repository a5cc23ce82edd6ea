package mailbox

import (
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/resolve"
)

// Label returns the shortest words by which people know the party, safe to show.
func (p Party) Label() string {
	return profile.Agent{Agent: resolve.Agent{Address: p.Address, Name: p.Name, Role: p.Role, Place: p.Place}}.Label()
}

// MaxField is the length in bytes of the longest key, subject, ref or thread.
const MaxField = 1 << 10

// Receipt returns the receipt that a state proves, or "" for one in which a message still waits.
func (state State) Receipt() string {
	switch state {
	case Unread, Done:
		return ReceiptPlaced
	case Expired:
		return ReceiptExpired
	case Cancelled:
		return ReceiptCancelled
	case Refused:
		return ReceiptFailed
	default:
		return ""
	}
}

// InTransit reports whether a message has left for another machine, and is not known to be with its reader.
func (message *Message) InTransit() bool {
	entry := message.Entry
	return entry.Outbound() && entry.State.Waiting() && entry.State != New && !message.Has(ReceiptFetched)
}

// InPlaceOfReplyTo returns, for the hub's notice that a request has no answer, that request's id; else "".
func (header *Header) InPlaceOfReplyTo() string {
	if naming.Kind(header.From.Address) == naming.Hub && header.Subject == ReceiptUnanswered {
		return header.Ref
	}
	return ""
}

// The receipts.
const (
	ReceiptAccepted  = "accepted"
	ReceiptFetched   = "fetched"
	ReceiptPlaced    = "placed"
	ReceiptRead      = "read"
	ReceiptAnswered  = "answered"
	ReceiptFailed    = "failed"
	ReceiptStuck     = "stuck"
	ReceiptExpired   = "expired"
	ReceiptCancelled = "cancelled"
	// ReceiptUnanswered is for a request whose reader came to rest without replying, and whose closing words could not go.
	ReceiptUnanswered = "unanswered"
)
