package hub

import (
	"cmp"
	"fmt"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// A Conversation is the hub's side of the delivery engine: it records an agent's turns, and
// moves its mail. Mail goes [Conversation.Take], [Conversation.Placed],
// then [Conversation.Seen] or [Conversation.Failed]. Each step may be repeated.
type Conversation struct{ *Caller }

// ConversationID returns the harness's own id for the caller's conversation, or "" if no plugin has attached one.
func (c *Caller) ConversationID() string { return c.current().Conversation }

// SetState records Idle, Busy or Waiting. Idle ends a human turn.
func (c *Conversation) SetState(state string) error {
	if state != Idle && state != Busy && state != Waiting {
		return failure(BadInput, "usage", "%.80q is no state: use idle, busy or waiting", state)
	}
	return c.hub.act(c.self, func(a *activity) {
		if state == Idle && a.State != Idle {
			*a = activity{Process: a.Process}
		}
		a.State = state
	})
}

// Prompt records that the harness has taken a prompt, so the agent is busy. typed
// is the harness's word that it came from the keyboard. Prompt reports whether it
// counts as a person's, which it does not if a program's keys made it.
func (c *Conversation) Prompt(text string, typed bool) (human bool, err error) {
	human = typed && !c.hub.typedByProgram(c.current(), text)
	return human, c.hub.act(c.self, func(a *activity) {
		a.State = Busy
		if human {
			*a = activity{Process: a.Process, State: Busy, TypingGrant: a.TypingGrant, AskedBy: c.hub.nonAgent(ident.Human).Address}
		}
	})
}

// Typed is for a command, or the answer to a dialog, that the harness saw typed
// and that runs without the model. It returns the agent as it sends on that
// person's word, and the person, for the controls. If a program's keys made the
// text, both are the agent as it is. No human turn begins.
func (c *Conversation) Typed(text string) (agent, person *Caller) {
	r := c.current()
	if c.hub.typedByProgram(r, text) {
		return c.Caller, c.Caller
	}
	return &Caller{hub: c.hub, self: r, ancestry: c.ancestry, spoken: true},
		&Caller{hub: c.hub, self: c.hub.nonAgent(ident.Human), ancestry: c.ancestry}
}

// Take fetches waiting mail of a priority or above, in reading order, and no
// more than fits in limit bytes of [Message.Text] (0 is any amount; the first
// is always taken). It stays in the queue until it is [Conversation.Placed].
func (c *Conversation) Take(least string, limit int) (taken []Message, err error) {
	h, r := c.hub, c.current()
	_, err = h.handOver(r, reading{
		due: func(e mail.Entry) bool {
			return (e.State == mail.New || e.State == mail.Fetched) && e.Rank <= rules.Rank(least)
		},
		want: func(m *mail.Message) bool { return !h.awaited(r, m) }, limit: limit, confirms: true,
	}, func(messages []Message) error { taken = messages; return nil })
	return taken, err
}

// PutBack returns mail that was taken, and that the harness has dropped, to the
// queue. It is taken again as a repeat only if it is marked as one.
func (c *Conversation) PutBack(messages ...Message) (err error) {
	r := c.current()
	for _, dropped := range messages {
		state := mail.New
		if dropped.Repeat {
			state = mail.Fetched
		}
		if message, missing := c.hub.mail.Get(dropped.ID, false); missing == nil && owns(r, message.To.Address) && message.Entry.State == mail.Handed {
			err = cmp.Or(err, c.hub.fault(c.hub.mail.Move(&message.Entry, state)))
		}
	}
	return err
}

// InFlight returns the mail that is taken and not placed, and the mail that is placed and not read.
func (c *Conversation) InFlight() (unplaced, unread []Message, err error) {
	messages, err := c.hub.load(c.current(), true, func(e mail.Entry) bool { return e.State == mail.Handed || e.State == mail.Unread })
	for _, message := range messages {
		if message.Entry.State == mail.Handed {
			unplaced = append(unplaced, messageOf(message))
		} else {
			unread = append(unread, messageOf(message))
		}
	}
	return unplaced, unread, err
}

// Stuck tells a message's sender, once, why it is not getting through. The message stays queued.
func (c *Conversation) Stuck(id, why string) {
	if message, err := c.hub.mail.Get(id, false); err == nil && owns(c.current(), message.To.Address) && !message.Has(stuck) {
		c.hub.flag(flagStuck, id, true)
		c.hub.trouble(message, stuck, why+". It is kept, so do not send it again")
	}
}

// PluginFile returns the path at which a plugin may keep a small file of its own. Its folder may be missing.
func (h *Hub) PluginFile(name string) string { return h.file("hooks/" + name) }

// Placed records that messages are known to be in the stored conversation.
func (c *Conversation) Placed(ids ...string) error {
	return c.each(ids, func(*mail.Message) {})
}

// Seen records that a model call completed with messages in it: the receipt "read".
func (c *Conversation) Seen(ids ...string) error {
	return c.each(ids, func(message *mail.Message) {
		if message.Entry.State == mail.Unread && c.hub.mail.Move(&message.Entry, mail.Done) == nil {
			c.hub.receipt(message, mail.Receipt{State: read})
		}
	})
}

// Failed records that the model call that carried messages failed, in the
// provider's words, and tells their senders. A later call may still read them.
func (c *Conversation) Failed(reason string, ids ...string) error {
	return c.each(ids, func(message *mail.Message) {
		if message.Entry.State == mail.Unread && !message.Has(failed) {
			c.hub.trouble(message, failed, fmt.Sprintf("%.*s", maxDetail, reason))
		}
	})
}

// each places those of the agent's own messages that were taken, then hands them to do.
func (c *Conversation) each(ids []string, do func(*mail.Message)) (err error) {
	r := c.current()
	for _, id := range ids {
		message, missing := c.hub.mail.Get(id, false)
		if missing == nil && owns(r, message.To.Address) && message.Entry.State != mail.New {
			err = cmp.Or(err, c.hub.place(message, can(r, CanRead)))
			if message.Tester && !message.Entry.State.Final() { // it may have been taken before the last rest
				c.hub.noteTester(r, message)
			}
			do(message)
		}
	}
	return err
}

// End records that the process no longer holds the conversation, though it
// lives on. There is no need for it before an exit, or before attaching another.
func (c *Conversation) End() error {
	_, err := c.hub.amend(c.self, func(r *record) {
		if r.Process == c.self.Process {
			r.Process = place.ID{}
		}
	})
	c.hub.log(Event{Kind: "left", From: c.self.Address, FromName: c.hub.label(c.self)})
	return err
}
