package mail

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"panetalk/hub/delivery"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
)

// maxBatch limits the memory that one read uses; the remaining mail waits for the next.
const maxBatch = 64 << 20

// Load reads the entries that pass a test. It sets damaged files aside, and expires what is overdue.
func Load(h *store.Store, r *directory.Record, withBody bool, test func(mailbox.Entry) bool) ([]*mailbox.Message, error) {
	entries, err := h.Entries(r)
	var messages []*mailbox.Message
	size := 0
	for _, entry := range slices.DeleteFunc(entries, func(e mailbox.Entry) bool { return !test(e) }) {
		if size > maxBatch {
			h.Warnf("more mail is waiting: read the inbox again")
			break
		}
		switch message, err := h.Mail.Reload(entry, withBody); {
		case errors.Is(err, fs.ErrNotExist): // it has been removed
		case errors.Is(err, mailbox.ErrDamaged):
			delivery.SetAside(h, entry)
		case err != nil:
			return nil, h.Wrap(err)
		case test(message.Entry) && !delivery.Expire(h, message): // another process may have moved it since the listing
			messages, size = append(messages, message), size+len(message.Body)
		}
	}
	return messages, err
}

// fitting returns as many of the first messages as fit in limit bytes of text, and at least one. 0 is any amount.
func fitting(messages []*mailbox.Message, limit int) []*mailbox.Message {
	for i, size := 0, 0; limit > 0 && i < len(messages); i++ {
		size += len(MessageOf(messages[i]).Text(limit)) + 1
		if i > 0 && size > limit {
			return messages[:i]
		}
	}
	return messages
}

// ReadOptions say which mail a reader takes, and how.
type ReadOptions struct {
	Due              func(mailbox.Entry) bool    // filters by file name alone, so that most polls open no file
	Want             func(*mailbox.Message) bool // filters the messages that are due
	Limit            int                         // as for fitting
	ConfirmsDelivery bool                        // a plugin confirms later that it is placed; otherwise it is placed once show succeeds
	OmitBodies       bool                        // show gets no bodies
}

// ReadMailbox is the only way out of a mailbox. Under the reader's lock it passes the
// messages to show, if there are any, and returns their number.
func ReadMailbox(h *store.Store, r *directory.Record, options ReadOptions, show func([]Message) error) (int, error) {
	if entries, err := h.Entries(r); err != nil || !slices.ContainsFunc(entries, options.Due) || h.Paused(r) {
		return 0, err
	}
	lock, err := h.LockReader(r)
	if err != nil {
		return 0, h.Wrap(err)
	}
	defer lock.Release()
	messages, err := Load(h, r, !options.OmitBodies, options.Due)
	if err != nil {
		return 0, err
	}
	messages = slices.DeleteFunc(messages, func(m *mailbox.Message) bool { return !options.Want(m) })
	state := mailbox.Fetched
	if options.ConfirmsDelivery {
		state = mailbox.Handed
	}
	taken, shown, err := fetch(h, r, fitting(messages, options.Limit), state)
	if err != nil || len(taken) == 0 {
		return 0, err
	}
	if err := show(shown); err != nil {
		return 0, err
	}
	if !options.ConfirmsDelivery {
		for _, message := range taken {
			err = cmp.Or(err, MarkPlaced(h, message, false))
		}
	}
	_ = h.Mail.SyncQueue(naming.MailboxName(r.Address)) // so that a power cut repeats nothing unmarked
	return len(taken), err
}

// fetch marks messages as being delivered, and returns those that nobody cancelled first. One that was already so marked is a repeat.
func fetch(
	h *store.Store, r *directory.Record, messages []*mailbox.Message, state mailbox.State,
) (taken []*mailbox.Message, shown []Message, err error) {
	for _, message := range messages {
		repeat := message.Entry.State != mailbox.New
		if message.Entry.State != mailbox.Handed && message.Entry.State != state {
			if err := h.Mail.Move(&message.Entry, state); errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil && len(taken) == 0 {
				return nil, nil, h.Wrap(err)
			} else if err != nil {
				break
			}
		}
		if !repeat && !message.Has(mailbox.ReceiptFetched) {
			delivery.AddReceipt(h, message, mailbox.Receipt{State: mailbox.ReceiptFetched})
		}
		taken, shown = append(taken, message), append(shown, shownAs(message, repeat))
	}
	turns.RecordHops(h, r, taken)
	turns.RecordTesterMail(h, r, taken...)
	turns.RecordWorkerMail(h, r, taken...)
	turns.RecordReceived(h, r, taken...)
	return taken, shown, nil
}

// MarkPlaced records that a message is in its reader's conversation. It leaves the queue
// for good, unless the harness has yet to report that it was read.
func MarkPlaced(h *store.Store, message *mailbox.Message, awaitRead bool) error {
	if !message.Entry.State.Waiting() {
		return nil
	}
	next := mailbox.Done
	if awaitRead {
		next = mailbox.InConversation
	}
	if err := h.Mail.Move(&message.Entry, next); errors.Is(err, fs.ErrNotExist) {
		if moved, found := h.Mail.Find(message.ID); found { // another process placed it
			message.Entry = moved
		}
		return nil
	} else if err != nil {
		return h.Wrap(err)
	}
	delivery.AddReceipt(h, message, mailbox.Receipt{State: mailbox.ReceiptPlaced})
	return nil
}

// ReportStranded tells the senders of the mail that waits for a conversation which its process has replaced with a new one.
func ReportStranded(h *store.Store, left *directory.Record) {
	messages, _ := Load(h, left, false, func(e mailbox.Entry) bool { return !e.State.Final() }) // else the cleanup reports them
	for _, message := range messages {
		delivery.ReportIfStuck(h, message)
	}
}
