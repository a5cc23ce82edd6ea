package store

import (
	"os"
	"slices"

	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
)

// everyone is the name of the pause file that applies to all mailboxes.
const everyone = "all"

// Paused reports whether a person is holding an agent's mail.
func (h *Store) Paused(r *directory.Record) bool {
	return r.IsAgent() && (disk.Exists(h.pauseFile(everyone)) || h.PausedByName(r))
}

// PausedByName is [Store.Paused] without a pause of all.
func (h *Store) PausedByName(r *directory.Record) bool {
	return slices.ContainsFunc(r.Addresses(), func(address string) bool { return disk.Exists(h.pauseFile(naming.MailboxName(address))) })
}

// Pause holds an agent's mail, or with nil every agent's.
func (h *Store) Pause(r *directory.Record) error {
	if r == nil {
		return disk.Write(h.pauseFile(everyone), nil)
	}
	return disk.Write(h.pauseFile(naming.MailboxName(r.Address)), nil)
}

// Resume releases an agent's mail, or with nil every agent's.
func (h *Store) Resume(r *directory.Record) error {
	records, err := h.Records()
	if err != nil {
		return err
	}
	if r == nil {
		err = os.RemoveAll(h.pausedDir())
	} else {
		err, records = h.resumeOne(r, records), []*directory.Record{r}
	}
	for _, released := range records {
		h.Mail.Notifier(naming.MailboxName(released.Address)).Notify()
	}
	return err
}

// resumeOne releases one agent. After a pause of all, the others stay paused, each on its own.
func (h *Store) resumeOne(r *directory.Record, records []*directory.Record) error {
	if disk.Exists(h.pauseFile(everyone)) {
		for _, other := range records {
			if err := h.Pause(other); err != nil {
				return err
			}
		}
		disk.Discard(h.pauseFile(everyone))
	}
	for _, address := range r.Addresses() {
		disk.Discard(h.pauseFile(naming.MailboxName(address)))
	}
	if h.Paused(r) {
		return os.Remove(h.pauseFile(naming.MailboxName(r.Address))) // to return the reason that it could not be removed
	}
	return nil
}
