package hub

import (
	"slices"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// historyLimit bounds the look back of [Caller.History] and [Caller.Pending].
const historyLimit = 1000

// History returns the latest mail that the caller has been given, oldest first, marked as repeats.
func (c *Caller) History() []Message {
	r := c.current()
	history := []Message{}
	for _, message := range c.hub.journal(r, true) {
		if state := message.Entry.State; owns(r, message.To.Address) && (state == mail.Done || state == mail.Unread) {
			one := messageOf(message)
			one.Repeat = true
			history = append(history, one)
		}
	}
	return history
}

// journal loads the latest messages from and to someone, oldest first.
func (h *Hub) journal(r *record, withBody bool) []*mail.Message {
	var ids []string
	for _, address := range r.Addresses() {
		ids = append(ids, h.mail.Journal(ident.Box(address), historyLimit)...)
	}
	return h.latest(ids, withBody)
}

// latest loads the last of some messages, as many as fit one reading.
func (h *Hub) latest(ids []string, withBody bool) (messages []*mail.Message) {
	size := 0
	for _, id := range slices.Backward(ids) {
		if message, err := h.mail.Get(id, withBody && size < maxBatch); err == nil && size < maxBatch {
			messages, size = append(messages, message), size+len(message.Body)
		}
	}
	slices.Reverse(messages)
	return messages
}

// Pending lists what is open both ways, oldest first: mail that has not
// arrived, and requests that have no answer. Mail that a pause holds from the caller is not shown.
func (c *Caller) Pending() (in, out []Trace) {
	h, r := c.hub, c.current()
	in, out = []Trace{}, []Trace{}
	for _, message := range h.journal(r, true) {
		if h.expire(message) || ident.Kind(message.From.Address) == ident.Hub || !h.open(message) {
			continue
		}
		if !owns(r, message.To.Address) {
			out = append(out, h.trace(message))
		} else if message.Entry.State != mail.New || !h.paused(r) {
			in = append(in, h.trace(message))
		}
	}
	return in, out
}

func (h *Hub) open(message *mail.Message) bool {
	switch state := message.Entry.State; {
	case outcomeOf(state) == NotDelivered, h.isAnswered(message):
		return false
	case state.Waiting():
		return true
	}
	return message.Request && message.Priority != Info && !message.Sent.Past(h.rules().Limits.MailTTL.Duration)
}
