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

// MarkRead records that a person has been shown some of their waiting mail, as
// [Caller.Read] does for all of it. Any other id is passed over.
func (c *Caller) MarkRead(ids ...string) error {
	if err := c.requirePerson("marking mail as read"); err != nil {
		return err
	}
	_, err := c.hub.handOver(c.self, reading{
		due:  func(e mail.Entry) bool { return e.State.Waiting() && slices.Contains(ids, e.ID) },
		want: func(*mail.Message) bool { return true },
	}, func([]Message) error { return nil })
	return err
}
