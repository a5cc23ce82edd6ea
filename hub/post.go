package hub

import (
	"errors"
	"time"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
)

// post stores a message, and reports whether a reader heard the bell. With
// once, an id that is known is mail.ErrRepeat.
func (h *Hub) post(header mail.Header, body string, once bool) (heard bool, err error) {
	return h.postWithin(h.patience, header, body, once)
}

func (h *Hub) postWithin(timeout time.Duration, header mail.Header, body string, once bool) (heard bool, err error) {
	leave, err := h.enterThread(&header)
	if err != nil {
		return false, err
	}
	defer leave()
	limit := h.rules().Limits.Mailbox
	if ident.Kind(header.From.Address) == ident.Hub {
		limit = 0 // a notice has nobody to be refused to
	}
	box := ident.Box(header.To.Address)
	slot, err := h.slot(header.To, mail.Slot{Box: box, Rank: rules.Rank(header.Priority), Limit: limit, Once: once, Patience: timeout})
	if err != nil {
		return false, err
	}
	entry, heard, err := h.mail.Put(slot, header, body, func() { h.chronicle(&header) })
	if errors.Is(err, mail.ErrFull) {
		return false, failure(Refused, "mailbox-full", "%s has %d messages waiting, which is the limit (%s): try again once it has read some",
			partyLabel(header.To), limit, h.cite(rules.Source{Key: "limits.mailbox"}))
	} else if err != nil && !errors.Is(err, mail.ErrUnsynced) {
		return false, err
	}
	h.markAnswered(&header)
	h.share(&header)
	return heard && !entry.Outbound(), err
}

// chronicle notes a message that has been accepted in the journals and the log.
func (h *Hub) chronicle(header *mail.Header) {
	box := ident.Box(header.To.Address)
	h.mail.Note(box, header.ID)
	if from := ident.Box(header.From.Address); from != box && from != ident.Hub {
		h.mail.Note(from, header.ID)
	}
	if header.Thread != "" {
		h.mail.Note(threadJournal(header.Thread), header.ID)
	}
	h.logMessage(header, accepted, header.Priority, false)
}
