package hub

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// maxBatch bounds the memory of one reading; the rest waits for the next.
const maxBatch = 64 << 20

// entries lists what is in a reader's mailboxes, in reading order.
func (h *Hub) entries(r *record) ([]mail.Entry, error) {
	var all []mail.Entry
	for _, address := range r.Addresses() {
		entries, err := h.mail.List(ident.Box(address))
		if err != nil {
			return nil, h.fault(err)
		}
		all = append(all, entries...)
	}
	slices.SortStableFunc(all, func(a, b mail.Entry) int { return cmp.Compare(a.Rank, b.Rank) })
	return all, nil
}

func (h *Hub) waitingCount(r *record) (count int) {
	entries, _ := h.entries(r)
	for _, entry := range entries {
		if entry.State.Waiting() {
			count++
		}
	}
	return count
}

// load reads the entries that pass a test. It sets damaged files aside, and expires what is overdue.
func (h *Hub) load(r *record, withBody bool, test func(mail.Entry) bool) ([]*mail.Message, error) {
	entries, err := h.entries(r)
	var messages []*mail.Message
	size := 0
	for _, entry := range slices.DeleteFunc(entries, func(e mail.Entry) bool { return !test(e) }) {
		if size > maxBatch {
			h.warnf("more mail is waiting than fits one reading: read again")
			break
		}
		switch message, err := h.mail.Load(entry, withBody); {
		case errors.Is(err, fs.ErrNotExist): // cancelled, or taken by another reader
		case errors.Is(err, mail.ErrDamaged):
			h.setAside(entry)
		case err != nil:
			return nil, h.fault(err)
		case !h.expire(message):
			messages, size = append(messages, message), size+len(message.Body)
		}
	}
	return messages, err
}

func (h *Hub) setAside(entry mail.Entry) {
	if !h.reportTorn(entry.ID) {
		return // it stays, so that the next look tries again
	}
	if path, err := h.mail.SetAside(entry); err == nil {
		h.warnf("%s is not a whole message, and was set aside as %s", entry.ID, path)
		h.log(Event{Kind: "damaged", ID: entry.ID, Detail: "set aside as " + path, Problem: true})
	}
}

// fitting returns as many of the first messages as fit in limit bytes of text, and at least one. 0 is any amount.
func fitting(messages []*mail.Message, limit int) []*mail.Message {
	for i, size := 0, 0; limit > 0 && i < len(messages); i++ {
		if size += len(messageOf(messages[i]).Text(limit)) + 1; i > 0 && size > limit {
			return messages[:i]
		}
	}
	return messages
}

// A reading says which mail a reader takes, and on what terms.
type reading struct {
	due      func(mail.Entry) bool    // by its name alone, so that most looks open nothing
	want     func(*mail.Message) bool // of those
	limit    int                      // as for fitting
	confirms bool                     // a plugin says later that it is placed; else show's word counts
}

// handOver is the one way out of a mailbox. Under the reader's lock it gives
// mail to show, if there is any, and returns how much.
func (h *Hub) handOver(r *record, terms reading, show func([]Message) error) (int, error) {
	if entries, err := h.entries(r); err != nil || !slices.ContainsFunc(entries, terms.due) || h.paused(r) {
		return 0, err
	}
	lock, err := disk.Acquire(h.mail.BoxFile(ident.Box(r.Address), "reader.lock"), h.patience)
	if err != nil {
		return 0, h.fault(err)
	}
	defer lock.Release()
	messages, err := h.load(r, true, terms.due)
	if err != nil {
		return 0, err
	}
	messages = slices.DeleteFunc(messages, func(m *mail.Message) bool { return !terms.want(m) })
	state := mail.Fetched
	if terms.confirms {
		state = mail.Handed
	}
	taken, shown, err := h.fetch(r, fitting(messages, terms.limit), state)
	if err != nil || len(taken) == 0 {
		return 0, err
	}
	if err := show(shown); err != nil {
		return 0, err
	}
	if !terms.confirms {
		for _, message := range taken {
			err = cmp.Or(err, h.place(message, false))
		}
	}
	_ = disk.SyncFolder(h.mail.BoxFile(ident.Box(r.Address), "queue")) // so that a power cut repeats nothing unmarked
	return len(taken), err
}

// fetch marks messages as on their way, and returns those that nobody cancelled
// first. One that was on its way before is a repeat.
func (h *Hub) fetch(r *record, messages []*mail.Message, state mail.State) (taken []*mail.Message, shown []Message, err error) {
	for _, message := range messages {
		repeat := message.Entry.State != mail.New
		if message.Entry.State != mail.Handed && message.Entry.State != state {
			if err := h.mail.Move(&message.Entry, state); errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil && len(taken) == 0 {
				return nil, nil, h.fault(err)
			} else if err != nil {
				break
			}
		}
		if !repeat && !message.Has(fetched) {
			h.receipt(message, mail.Receipt{State: fetched})
		}
		one := messageOf(message)
		one.Repeat = repeat
		taken, shown = append(taken, message), append(shown, one)
	}
	h.noteCause(r, taken)
	h.noteTester(r, taken...)
	return taken, shown, nil
}

// noteCause records that mail now drives the reader: what it sends next
// continues that chain.
func (h *Hub) noteCause(r *record, messages []*mail.Message) {
	hops := -1
	for _, message := range messages {
		if ident.Kind(message.From.Address) != ident.Hub {
			hops = max(hops, message.Hops)
		}
	}
	if hops < 0 || !isAgent(r) {
		return
	}
	_ = h.act(r, func(a *activity) { // on failure the activity is dropped, which grants nothing
		a.Hops, a.HopsAt = hops, clock.Moment{}
		if hops > 0 {
			a.HopsAt = clock.Now()
		}
	})
}

// place records that a message is in its reader's conversation. It leaves the
// queue for good, unless the host is yet to say that it was read.
func (h *Hub) place(message *mail.Message, awaitRead bool) error {
	if !message.Entry.State.Waiting() {
		return nil
	}
	next := mail.Done
	if awaitRead {
		next = mail.Unread
	}
	if err := h.mail.Move(&message.Entry, next); errors.Is(err, fs.ErrNotExist) {
		return nil // another process placed it
	} else if err != nil {
		return h.fault(err)
	}
	h.receipt(message, mail.Receipt{State: placed})
	return nil
}
