package hub

import (
	"slices"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// historyLimit bounds the look back of [Caller.History], [Caller.Pending] and [Caller.Thread].
const historyLimit = 1000

// History returns the latest mail that the caller has been given, oldest first, marked as repeats.
// It warns if there may be more.
func (c *Caller) History() []Message {
	r := c.current()
	ids, cut := c.hub.journal(r)
	messages, tooLarge := c.hub.latest(ids, true)
	history := []Message{}
	for _, message := range messages {
		if state := message.Entry.State; owns(r, message.To.Address) && (state == mail.Done || state == mail.Unread) {
			one := messageOf(message)
			one.Repeat = true
			history = append(history, one)
		}
	}
	if cut || tooLarge {
		c.hub.warnf("earlier mail is left out: find its id with panetalk log --limit 0, and print it with panetalk show ID")
	}
	return history
}

// journal returns the ids of the latest messages from and to someone, oldest first, and whether there are more.
func (h *Hub) journal(r *record) (ids []string, cut bool) {
	for _, address := range r.Addresses() {
		some := h.mail.Journal(ident.Box(address), historyLimit+1)
		ids, cut = append(ids, some[max(0, len(some)-historyLimit):]...), cut || len(some) > historyLimit
	}
	return ids, cut
}

// latest loads the last of some messages, as many as fit one reading, and reports whether any did not fit.
func (h *Hub) latest(ids []string, withBody bool) (messages []*mail.Message, cut bool) {
	size := 0
	for _, id := range slices.Backward(ids) {
		if size >= maxBatch {
			cut = true
			break
		}
		if message, err := h.mail.Get(id, withBody); err == nil {
			messages, size = append(messages, message), size+len(message.Body)
		}
	}
	slices.Reverse(messages)
	return messages, cut
}

// Pending lists what is open both ways, oldest first: mail that has not arrived, and requests that
// have no answer. Mail that a pause holds from the caller is not shown. It warns of what it leaves out.
func (c *Caller) Pending() (in, out []Trace) {
	h, r := c.hub, c.current()
	in, out = []Trace{}, []Trace{}
	size := 0
	for _, message := range h.pending(r) {
		incoming := owns(r, message.To.Address)
		if incoming && message.Entry.State == mail.New && h.paused(r) {
			continue
		}
		if size += message.Size; size <= maxBatch {
			if whole, err := h.mail.Get(message.ID, true); err == nil {
				message = whole
			}
		}
		if incoming {
			in = append(in, h.trace(message))
		} else {
			out = append(out, h.trace(message))
		}
	}
	if size > maxBatch {
		h.warnf("bodies after the first %d MiB are left out: print one with panetalk show ID", maxBatch>>20)
	}
	return in, out
}

// pending returns the headers of what is open from and to someone. Waiting mail is found however old it is.
func (h *Hub) pending(r *record) []*mail.Message {
	ids, cut := h.journal(r)
	recent, _ := h.latest(ids, false)
	if cut && len(recent) > 0 && !recent[0].Sent.Past(h.rules().Limits.MailTTL.Duration) {
		h.warnf("requests that were read before your last %d messages are left out: see panetalk log --limit 0", historyLimit)
	}
	slices.Sort(ids)
	older, _ := h.latest(slices.DeleteFunc(h.mail.Open(), func(id string) bool {
		_, listed := slices.BinarySearch(ids, id)
		return listed
	}), false)
	slices.SortFunc(older, func(a, b *mail.Message) int { return a.Sent.Wall.Compare(b.Sent.Wall) })
	return slices.DeleteFunc(append(older, recent...), func(m *mail.Message) bool {
		mine := (m.To.Peer == "" && owns(r, m.To.Address)) || owns(r, m.From.Address)
		return !mine || h.expire(m) || ident.Kind(m.From.Address) == ident.Hub || !h.open(m)
	})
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
