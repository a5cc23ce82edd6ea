package hub

import (
	"context"
	"time"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// askPatrol is how often an ask looks whether the other side is still there.
const askPatrol = 250 * time.Millisecond

// Ask sends a letter to one live agent, and hands the first linked reply to
// show. It ends early, saying why, if that agent exits or is asking back. The
// question is kept in any case, and a late answer arrives as ordinary mail.
func (c *Caller) Ask(ctx context.Context, letter Letter, timeout time.Duration, show func(Sent, Message) error) (Sent, error) {
	h := c.hub
	to, err := c.askable(letter, timeout)
	if err != nil {
		return Sent{Key: letter.Key}.finish(err)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	hints := c.Watch(ctx)
	var claim askClaim
	defer func() { claim.release(h, c.current()) }()
	letter.To = []string{to.Address}
	sent, err := (&sending{Letter: letter, wait: timeout, before: func(id string) error { return claim.take(h, c.current(), id) }}).run(c)
	if err != nil {
		return sent, err
	}
	id := sent.Deliveries[0].ID
	patrol := time.NewTicker(askPatrol)
	defer patrol.Stop()
	for {
		// Looked at first, so that an answer given just before an exit is still found.
		over := h.askIsOver(ctx, c.current(), id)
		answered, err := c.readAnswer(c.current(), id, func(m []Message) error { return show(sent, m[0]) })
		if answered || err != nil {
			return sent.finish(err)
		} else if over != nil {
			return sent.finish(over)
		}
		select {
		case <-hints:
		case <-patrol.C:
		}
	}
}

func (c *Caller) askable(letter Letter, timeout time.Duration) (*record, error) {
	if len(letter.To) != 1 || letter.All || timeout <= 0 {
		return nil, failure(BadInput, "usage", "ask takes one recipient, and a timeout such as 10m")
	}
	to, err := c.recipient(letter.To[0])
	switch {
	case err != nil:
		return nil, err
	case !isAgent(to) || to.Address == c.self.Address:
		return nil, failure(BadInput, "not-an-agent", "ask is for other agents: write to %s with panetalk send", c.hub.label(to))
	case c.hub.state(to) == Offline:
		return nil, failure(NotFound, "offline", "%s is offline, and ask is for live agents: nothing was sent; panetalk send would wait for its return", c.hub.label(to))
	}
	return to, nil
}

// readAnswer places the first reply to a question. One that was placed before, as for a repeated key, is shown again.
func (c *Caller) readAnswer(r *record, id string, show func([]Message) error) (bool, error) {
	h := c.hub
	question, err := h.mail.Get(id, false)
	if err != nil {
		return false, h.fault(err)
	}
	first, found := h.ownAnswer(question)
	if receipt, ok := question.Receipt(answered); ok && !found {
		first = receipt.Reply // a person answered in its stead
	}
	answer, err := h.mail.Get(first, true)
	if err != nil {
		return false, nil
	}
	if answer.Entry.State == mail.New || answer.Entry.State == mail.Fetched {
		n, err := c.read(r, 0, func(m *mail.Message) bool { return m.ID == first }, show)
		return n > 0, err
	}
	again := messageOf(answer)
	again.Repeat = true
	if outcomeOf(answer.Entry.State) != Delivered {
		return false, nil
	}
	return true, show([]Message{again})
}

// askIsOver returns why no answer should be waited for any longer, or nil.
func (h *Hub) askIsOver(ctx context.Context, r *record, id string) error {
	question, err := h.mail.Get(id, false)
	if err != nil {
		return h.fault(err)
	}
	other := h.recordOf(question.To)
	kept := "the question " + id + " is kept, and an answer will come as mail"
	h.expire(question)
	if trace := h.trace(question); trace.State == failed || outcomeOf(question.Entry.State) == NotDelivered {
		return failure(NotFound, trace.State, "no answer from %s: the question %s is %s %s", h.label(other), id, trace.State, Inert(trace.Detail))
	}
	if h.state(other) == Offline && !justExited(other) {
		return failure(NotFound, "exited", "%s exited and is offline, with no answer given: %s", h.label(other), kept)
	}
	if theirs := h.crossing(r, other, id); theirs != "" {
		return failure(NotFound, "crossed", "%s is asking you at the same time, so both would wait for ever: read %s with panetalk inbox and answer it; %s", h.label(other), theirs, kept)
	}
	if ctx.Err() != nil {
		return failure(NotFound, "timeout", "no answer from %s in time (timed out): %s", h.label(other), kept)
	}
	return nil
}

// crossing returns the id of an unanswered ask of other's to r that overlaps r's own, or "".
func (h *Hub) crossing(r, other *record, own string) string {
	const latest = 32
	later := false
	for _, id := range h.mail.Journal(ident.Box(r.Address), latest) {
		later = later || id == own
		theirs, err := h.mail.Get(id, false)
		if err == nil && theirs.Wait > 0 && owns(other, theirs.From.Address) && !theirs.Sent.Past(theirs.Wait) &&
			(later || disk.Held(h.claimFile(other, id))) && !h.isAnswered(theirs) {
			return id
		}
	}
	return ""
}

// An askClaim keeps the asker's other readers off the answer while it waits.
type askClaim struct {
	lock *disk.Lock
	path string
}

func (h *Hub) claimFile(r *record, id string) string {
	return h.mail.BoxFile(ident.Box(r.Address), "ask."+id)
}

func (a *askClaim) take(h *Hub, r *record, id string) (err error) {
	a.path = h.claimFile(r, id)
	a.lock, err = disk.Acquire(a.path, h.patience)
	return err
}

func (a *askClaim) release(h *Hub, r *record) {
	if a.lock != nil {
		disk.Discard(a.path)
		a.lock.Release()
		h.mail.Bell(ident.Box(r.Address)).Ring() // for an answer that came too late
	}
}

// awaited reports whether a live ask is waiting for this message.
func (h *Hub) awaited(r *record, message *mail.Message) bool {
	return ident.Is(mail.Prefix, message.ReplyTo) && disk.Held(h.claimFile(r, message.ReplyTo))
}
