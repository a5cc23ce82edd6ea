package mail

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
	"panetalk/place"
)

// Read passes the caller's waiting messages to show, most urgent first and then oldest, and returns their number. They count as
// placed once show returns nil; if it fails or the process dies, the next reader gets them marked as repeats. With a limit other
// than 0, messages that do not fit in that many bytes of [Message.Text] stay waiting.
func Read(c *identity.Caller, limit int, show func([]Message) error) (int, error) {
	r := c.Current()
	if entries, _ := c.Store.Entries(r); slices.ContainsFunc(entries, func(e mailbox.Entry) bool { return e.State == mailbox.New }) {
		defer delivery.FullCleanup(c.Store, delivery.BriefCleanup) // cleanup must not delay the reader's mail
	} else {
		delivery.FullCleanup(c.Store, delivery.BriefCleanup) // which may bring notices
		retryAllAutoReplies(c.Store)
	}
	return readMatching(c, r, limit, func(m *mailbox.Message) bool { return !HasWaitingAsk(c.Store, r, m) }, show)
}

func readMatching(
	c *identity.Caller, r *directory.Record, limit int, want func(*mailbox.Message) bool, show func([]Message) error,
) (int, error) {
	// What a live plugin holds is on its way into the conversation already.
	plugged := r.Conversation != "" && r.Life() != place.Dead
	free := func(e mailbox.Entry) bool { return e.State.Waiting() && (e.State != mailbox.Handed || !plugged) }
	return ReadMailbox(c.Store, r, ReadOptions{Due: free, Want: want, Limit: limit, ConfirmsDelivery: c.ConfirmsDelivery, OmitBodies: c.OmitBodies}, show)
}

// Peek returns the caller's waiting mail, and leaves it waiting. Mail that a pause holds is not shown.
func Peek(c *identity.Caller) ([]Message, error) {
	r := c.Current()
	if c.Store.Paused(r) {
		return []Message{}, nil
	}
	messages, err := Load(c.Store, r, !c.OmitBodies, func(e mailbox.Entry) bool { return e.State.Waiting() })
	shown := []Message{}
	for _, message := range messages {
		turns.RecordTesterMailShown(c, message)
		shown = append(shown, shownAs(message, message.Entry.State != mailbox.New))
	}
	return shown, err
}

// WithBody adds the body to a message that was read with OmitBodies, so that the caller holds only one body at a time.
func WithBody(c *identity.Caller, message Message) (Message, error) {
	whole, err := c.Store.Mail.Get(message.ID, true)
	if errors.Is(err, fs.ErrNotExist) { // the index is not synced, so only the queue is sure to have it
		entries, _ := c.Store.Entries(c.Current())
		if i := slices.IndexFunc(entries, func(e mailbox.Entry) bool { return e.ID == message.ID }); i >= 0 {
			whole, err = c.Store.Mail.Reload(entries[i], true)
		}
	}
	if err == nil {
		message.Body = whole.Body
	}
	return message, c.Store.Wrap(err)
}

// Urgency returns the priority of the most urgent mail that a reader could
// fetch now, or "" for none. It leaves out the messages that are being shown.
func Urgency(c *identity.Caller, shown ...Message) string {
	r := c.Current()
	entries, _ := c.Store.Entries(r)
	for _, entry := range entries {
		isShown := slices.ContainsFunc(shown, func(m Message) bool { return m.ID == entry.ID })
		if isShown || entry.State != mailbox.New && entry.State != mailbox.Fetched {
			continue
		}
		if c.Store.Paused(r) {
			break
		}
		if message, err := c.Store.Mail.Load(entry, false); err == nil && !delivery.Expire(c.Store, message) &&
			!HasWaitingAsk(c.Store, r, message) {
			return message.Priority
		}
	}
	return ""
}

// Watch returns a channel that yields whenever the caller should check its mail: at once, on each delivery, and on a slow
// timer. It is closed when ctx ends. While it is open, senders see that a reader is listening.
func Watch(ctx context.Context, c *identity.Caller) <-chan struct{} {
	go func() {
		// The first JSON encoding of a type is slow, so do it now, while waiting, and not when mail arrives.
		disk.JSON([]any{mailbox.Receipt{}, Message{}, store.Activity{}})
		timer := time.NewTicker(delivery.CleanupInterval)
		defer timer.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-timer.C:
				delivery.FullCleanup(c.Store, delivery.CleanupInterval)
				retryAllAutoReplies(c.Store)
			}
		}
	}()
	return c.Store.Mail.Notifier(naming.MailboxName(c.Current().Address)).Listen(ctx)
}

// MarkRead records that a person has been shown some of their waiting mail, as [Read] does for all of it. Any other id is ignored.
func MarkRead(c *identity.Caller, ids ...string) error {
	if err := c.RequirePerson("marking mail as read"); err != nil {
		return err
	}
	_, err := ReadMailbox(c.Store, c.Self, ReadOptions{
		Due:  func(e mailbox.Entry) bool { return e.State.Waiting() && slices.Contains(ids, e.ID) },
		Want: func(*mailbox.Message) bool { return true }, OmitBodies: true,
	}, func([]Message) error { return nil })
	return err
}

// ForPerson returns a message to the person, for a status bar to announce on their screen.
func ForPerson(h *store.Store, id string) (Message, bool) {
	message, err := h.Mail.Get(id, true)
	if err != nil || naming.Kind(message.To.Address) != naming.Human {
		return Message{}, false
	}
	return MessageOf(message), true
}
