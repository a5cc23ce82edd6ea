package hub

import (
	"context"
	"slices"
	"time"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// Read hands the caller's waiting mail to show, most urgent first and then
// oldest, and returns how many there were. The mail counts as placed once show
// returns nil; if it fails or dies, the next reader gets it marked as a repeat.
// A limit other than 0 leaves waiting what does not fit in so many bytes of [Message.Text].
func (c *Caller) Read(limit int, show func([]Message) error) (int, error) {
	r := c.current()
	if entries, _ := c.hub.entries(r); slices.ContainsFunc(entries, func(e mail.Entry) bool { return e.State == mail.New }) {
		defer c.hub.sweep() // upkeep never stands between a reader and its mail
	} else {
		c.hub.sweep() // which may bring notices
	}
	return c.read(r, limit, func(m *mail.Message) bool { return !c.hub.awaited(r, m) }, show)
}

func (c *Caller) read(r *record, limit int, want func(*mail.Message) bool, show func([]Message) error) (int, error) {
	// What a live plugin holds is on its way into the conversation already.
	plugged := r.Conversation != "" && r.Life() != place.Dead
	free := func(e mail.Entry) bool { return e.State.Waiting() && (e.State != mail.Handed || !plugged) }
	return c.hub.handOver(r, reading{due: free, want: want, limit: limit, confirms: c.confirms}, show)
}

// Peek returns the caller's waiting mail, and leaves it waiting. Mail that a pause holds is not shown.
func (c *Caller) Peek() ([]Message, error) {
	r := c.current()
	if c.hub.paused(r) {
		return []Message{}, nil
	}
	messages, err := c.hub.load(r, true, func(e mail.Entry) bool { return e.State.Waiting() })
	shown := []Message{}
	for _, message := range messages {
		one := messageOf(message)
		one.Repeat = message.Entry.State != mail.New
		c.notePeek(message)
		shown = append(shown, one)
	}
	return shown, err
}

// Urgency returns the priority of the most urgent mail that a reader could
// fetch now, or "" for none.
func (c *Caller) Urgency() string {
	r := c.current()
	entries, _ := c.hub.entries(r)
	for _, entry := range entries {
		if entry.State != mail.New && entry.State != mail.Fetched {
			continue
		}
		if c.hub.paused(r) {
			break
		}
		if message, err := c.hub.mail.Load(entry, false); err == nil && !c.hub.expire(message) && !c.hub.awaited(r, message) {
			return message.Priority
		}
	}
	return ""
}

// Wakes reports whether mail of a priority wakes an idle agent.
func Wakes(priority string) bool { return rules.Wakes(priority) }

// Watch returns a channel that yields whenever the caller's mail is worth a
// look: at once, on each delivery, and on a slow timer. It is closed when ctx
// ends. While it is open, senders count on someone listening.
func (c *Caller) Watch(ctx context.Context) <-chan struct{} {
	go func() {
		// The first use of a type in JSON is slow, and is better spent waiting than waking.
		disk.JSON([]any{mail.Header{}, mail.Receipt{}, Event{}, Message{}, activity{}})
		timer := time.NewTicker(sweepWhileWaiting)
		defer timer.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-timer.C:
				c.hub.sweep()
			}
		}
	}()
	return c.hub.mail.Bell(ident.Box(c.current().Address)).Listen(ctx)
}
