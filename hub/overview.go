package hub

import (
	"slices"
	"time"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// Outstanding returns the ids of the messages that [Hub.Status] counts: those
// that wait for the human, in reading order, and those that are stuck. It opens none.
func (h *Hub) Outstanding() (unread, stuck []string) {
	entries, _ := h.entries(&record{Address: ident.Human + "://"})
	for _, entry := range entries {
		if entry.State.Waiting() {
			unread = append(unread, entry.ID)
		}
	}
	stuck = h.flagged(flagStuck)
	slices.Sort(stuck)
	return unread, stuck
}

// LastChange returns a time that moves with each event while [Hub.Changes] is
// open, so that a yield of its slow timer can be told from one that has news.
// It is as coarse as the file system's clock.
func (h *Hub) LastChange() time.Time { return h.bell().LastRing() }

// MarkRead is [Caller.Read] for those of the caller's waiting messages that it
// has shown by other means. Any other id is passed over.
func (c *Caller) MarkRead(ids ...string) error {
	for _, id := range ids {
		wanted := func(m *mail.Message) bool { return m.ID == id }
		if _, err := c.read(c.current(), 0, wanted, func([]Message) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}
