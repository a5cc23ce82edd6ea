package store

import (
	"cmp"
	"slices"

	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// Entries lists what is in a reader's mailboxes, in reading order.
func (h *Store) Entries(r *directory.Record) ([]mailbox.Entry, error) {
	var all []mailbox.Entry
	for _, address := range r.Addresses() {
		entries, err := h.Mail.List(naming.MailboxName(address))
		if err != nil {
			return nil, h.Wrap(err)
		}
		all = append(all, entries...)
	}
	slices.SortStableFunc(all, func(a, b mailbox.Entry) int { return cmp.Compare(a.Rank, b.Rank) })
	return all, nil
}

// WaitingCount counts the messages that wait for a reader.
func (h *Store) WaitingCount(r *directory.Record) (count int) {
	for _, address := range r.Addresses() {
		mailboxName := naming.MailboxName(address)
		count += h.countIn(h.Mail.Queue(mailboxName), func() (int, error) {
			entries, err := h.Mail.List(mailboxName)
			return len(slices.DeleteFunc(entries, func(e mailbox.Entry) bool { return !e.State.Waiting() })), err
		})
	}
	return count
}
