package hub

import (
	"time"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// mayRead reports whether r may see what a message says. Its sender, its recipient, the members
// of its thread and the person may. Who wrote to whom, and the receipts, are open to all.
func (h *Hub) mayRead(r *record, message *mail.Message) bool {
	if isPerson(r) || owns(r, message.From.Address) || owns(r, message.To.Address) {
		return true
	}
	if message.Thread == "" {
		return false
	}
	t, _ := h.loadThread(message.Thread)
	if t == nil || !t.has(r) {
		return false
	}
	// Anyone can become a member by writing to a thread, which must not open its past.
	for address, since := range t.Uninvited {
		if owns(r, address) && message.Sent.Wall.Before(since) {
			return false
		}
	}
	return true
}

// noteUninvited is called before a message's sender and recipient become members of its thread.
// Whoever such a sender brings in sees no more of the past than the sender does.
func (h *Hub) noteUninvited(t *thread, header *mail.Header) {
	from := h.recordOf(header.From)
	if len(t.Members) == 0 || isPerson(from) || ident.Kind(from.Address) == ident.Hub {
		return
	}
	since, uninvited := t.Uninvited[header.From.Address]
	if !t.has(from) {
		since, uninvited = header.Sent.Wall, true
	}
	for _, party := range [...]mail.Party{header.From, header.To} {
		if uninvited && !t.has(h.recordOf(party)) {
			if t.Uninvited == nil {
				t.Uninvited = map[string]time.Time{}
			}
			t.Uninvited[party.Address] = since
		}
	}
}

// traceFor is [Hub.trace] without the words that r may not read.
func (h *Hub) traceFor(r *record, message *mail.Message) Trace {
	trace := h.trace(message)
	if !h.mayRead(r, message) {
		trace.Body, trace.Subject, trace.Withheld = "", "", true
	}
	return trace
}

// Show returns the message that has an id, or a unique part of one, if the caller may read it.
func (c *Caller) Show(id string) (Message, error) {
	trace, err := c.Trace(id)
	if err == nil && trace.Withheld {
		return Message{}, failure(Refused, "not-yours",
			"%s is mail from %s to %s, and only they, its thread's members and the person may read it: panetalk trace %[1]s shows its receipts",
			trace.ID, trace.FromName, trace.ToName)
	}
	return trace.Message, err
}

// ForPerson returns a message to the person, for a status bar to announce on their screen.
func (h *Hub) ForPerson(id string) (Message, bool) {
	message, err := h.mail.Get(id, true)
	if err != nil || ident.Kind(message.To.Address) != ident.Human {
		return Message{}, false
	}
	return messageOf(message), true
}
