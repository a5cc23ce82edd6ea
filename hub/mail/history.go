package mail

import (
	"slices"

	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
)

// HistoryLimit is how many messages back [History], [Pending] and [ThreadMessages] go.
const HistoryLimit = 1000

// History returns the latest mail that the caller has been given, oldest first, marked as repeats.
// It warns if there may be more.
func History(c *identity.Caller) []Message {
	r := c.Current()
	ids, cut := journalOf(c.Store, r)
	messages, tooLarge := loadLatest(c.Store, ids, !c.OmitBodies)
	history := []Message{}
	for _, message := range messages {
		if state := message.Entry.State; r.Owns(message.To.Address) && (state == mailbox.Done || state == mailbox.InConversation) {
			history = append(history, shownAs(message, true))
		}
	}
	if cut || tooLarge {
		c.Store.Warnf("earlier mail is left out: find its id with panetalk log --limit 0, and print it with panetalk show ID")
	}
	return history
}

// journalOf returns the ids of the latest messages from and to someone, oldest first, and whether there are more.
func journalOf(h *store.Store, r *directory.Record) (ids []string, cut bool) {
	for _, address := range r.Addresses() {
		some := h.Mail.RecentIDs(naming.MailboxName(address), HistoryLimit+1)
		ids, cut = append(ids, some[max(0, len(some)-HistoryLimit):]...), cut || len(some) > HistoryLimit
	}
	return ids, cut
}

// loadLatest loads the last of some messages, as many as fit in maxBatch, and reports whether any did not fit.
func loadLatest(h *store.Store, ids []string, withBody bool) (messages []*mailbox.Message, cut bool) {
	size := 0
	for _, id := range slices.Backward(ids) {
		if size >= maxBatch {
			cut = true
			break
		}
		if message, err := h.Mail.Get(id, withBody); err == nil {
			messages, size = append(messages, message), size+len(message.Body)
		}
	}
	slices.Reverse(messages)
	return messages, cut
}

// Pending lists what is open both ways, oldest first: mail that has not arrived, and requests that
// have no answer. Mail that a pause holds from the caller is not shown. It warns of what it leaves out.
func Pending(c *identity.Caller) (in, out []Trace) {
	h, r := c.Store, c.Current()
	in, out = []Trace{}, []Trace{}
	size := 0
	for _, message := range pendingOf(h, r) {
		incoming := r.Owns(message.To.Address)
		if incoming && message.Entry.State == mailbox.New && h.Paused(r) {
			continue
		}
		size += message.Size
		if size <= maxBatch {
			if whole, err := h.Mail.Get(message.ID, true); err == nil {
				message = whole
			}
		}
		if incoming {
			turns.RecordTesterMailShown(c, message)
			in = append(in, newTrace(h, message))
		} else {
			out = append(out, newTrace(h, message))
		}
	}
	if size > maxBatch {
		h.Warnf("bodies after the first %d MiB are left out: print one with panetalk show ID", maxBatch>>20)
	}
	return in, out
}

// pendingOf returns the headers of what is open from and to someone. Waiting mail is found however old it is.
func pendingOf(h *store.Store, r *directory.Record) []*mailbox.Message {
	ids, cut := journalOf(h, r)
	recent, _ := loadLatest(h, ids, false)
	if cut && len(recent) > 0 && !recent[0].Sent.OlderThan(h.Rules().Limits.MailTTL.Duration) {
		h.Warnf("requests that were read before your last %d messages are left out: see panetalk log --limit 0", HistoryLimit)
	}
	slices.Sort(ids)
	older, _ := loadLatest(h, slices.DeleteFunc(h.Mail.UnfinishedIDs(), func(id string) bool {
		_, listed := slices.BinarySearch(ids, id)
		return listed
	}), false)
	slices.SortFunc(older, func(a, b *mailbox.Message) int { return a.Sent.Wall.Compare(b.Sent.Wall) })
	return slices.DeleteFunc(append(older, recent...), func(m *mailbox.Message) bool {
		mine := (m.To.Peer == "" && r.Owns(m.To.Address)) || r.Owns(m.From.Address)
		return !mine || delivery.Expire(h, m) || naming.Kind(m.From.Address) == naming.Hub || !isOpen(h, m)
	})
}

func isOpen(h *store.Store, message *mailbox.Message) bool {
	switch state := message.Entry.State; {
	case outcomeOf(state) == NotDelivered, delivery.IsAnswered(h, message):
		return false
	case state.Waiting():
		return true
	}
	return message.Request && message.Priority != rules.Info && !message.Sent.OlderThan(h.Rules().Limits.MailTTL.Duration)
}
