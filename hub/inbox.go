package hub

import (
	"cmp"
	"context"
	"slices"
	"time"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// historyLimit bounds the look back of [Caller.History] and [Caller.Pending].
const historyLimit = 1000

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
	h, state := c.hub, mail.Fetched
	if c.confirms {
		state = mail.Handed
	}
	// What a live plugin holds is on its way into the conversation already.
	plugged := r.Conversation != "" && r.Life() != place.Dead
	free := func(e mail.Entry) bool { return e.State.Waiting() && (e.State != mail.Handed || !plugged) }
	if entries, err := h.entries(r); err != nil || h.paused(r) || !slices.ContainsFunc(entries, free) {
		return 0, err
	}
	lock, err := h.lockReader(r)
	if err != nil {
		return 0, err
	}
	defer lock.Release()
	messages, err := h.load(r, true, free)
	if err != nil {
		return 0, err
	}
	messages = slices.DeleteFunc(messages, func(m *mail.Message) bool { return !want(m) })
	taken, shown, err := h.fetch(r, fitting(messages, limit), state)
	if err != nil || len(taken) == 0 {
		return 0, err
	}
	if err := show(shown); err != nil {
		return 0, err
	}
	defer h.settle(r)
	if c.confirms {
		return len(taken), nil
	}
	for _, message := range taken {
		err = cmp.Or(err, h.place(message, false))
	}
	return len(taken), err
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

// History returns the latest mail that the caller has been given, oldest first, marked as repeats.
func (c *Caller) History() []Message {
	r := c.current()
	history := []Message{}
	for _, message := range c.hub.journal(r, true) {
		if state := message.Entry.State; owns(r, message.To.Address) && (state == mail.Done || state == mail.Unread) {
			one := messageOf(message)
			one.Repeat = true
			history = append(history, one)
		}
	}
	return history
}

// journal loads the latest messages from and to someone, oldest first.
func (h *Hub) journal(r *record, withBody bool) []*mail.Message {
	var ids []string
	for _, address := range r.Addresses() {
		ids = append(ids, h.mail.Journal(ident.Box(address), historyLimit)...)
	}
	return h.latest(ids, withBody)
}

// latest loads the last of some messages, as many as fit one reading.
func (h *Hub) latest(ids []string, withBody bool) (messages []*mail.Message) {
	size := 0
	for _, id := range slices.Backward(ids) {
		if message, err := h.mail.Get(id, withBody && size < maxBatch); err == nil && size < maxBatch {
			messages, size = append(messages, message), size+len(message.Body)
		}
	}
	slices.Reverse(messages)
	return messages
}

// Pending lists what is open both ways, oldest first: mail that has not
// arrived, and requests that have no answer.
func (c *Caller) Pending() (in, out []Trace) {
	h, r := c.hub, c.current()
	in, out = []Trace{}, []Trace{}
	for _, message := range h.journal(r, true) {
		if h.expire(message) || ident.Kind(message.From.Address) == ident.Hub || !h.open(message) {
			continue
		}
		if owns(r, message.To.Address) {
			in = append(in, h.trace(message))
		} else {
			out = append(out, h.trace(message))
		}
	}
	return in, out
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
