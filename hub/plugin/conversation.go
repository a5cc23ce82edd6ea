// Package plugin is the hub's API for harness plugins, through which the delivery engine reports an
// agent's turns and takes its mail. [Attach] returns a [Conversation].
package plugin

import (
	"cmp"
	"fmt"
	"slices"

	"panetalk/hub"
	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
	"panetalk/hub/work"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// A Conversation is the hub's side of the delivery engine: it records an agent's turns, and
// moves its mail. Mail goes [Conversation.Take], [Conversation.MarkPlaced],
// then [Conversation.MarkRead] or [Conversation.MarkFailed]. Each step may be repeated.
type Conversation struct {
	*hub.Caller
	id    *identity.Caller
	store *store.Store
}

// Of returns the conversation of an agent that is attached.
func Of(h *hub.Hub, id *identity.Caller) *Conversation { return &Conversation{h.As(id), id, h.Store()} }

// SetState records Idle, Busy or Waiting. Idle ends a human turn.
func (c *Conversation) SetState(state string) error {
	if state != hub.Idle && state != hub.Busy && state != hub.Waiting {
		return errs.Usage.New("invalid state %.80q: use idle, busy or waiting", state)
	}
	return c.store.UpdateActivity(c.id.Self, func(a *store.Activity) {
		if state == hub.Idle && a.State != hub.Idle {
			forgetTurn(a)
		}
		a.State = state
	})
}

// EndTurn sends the automatic replies of the turn that has ended: see [mail.EndTurn]. Call it before
// the state becomes idle, so that whoever sees the agent idle also finds them.
func (c *Conversation) EndTurn(end mail.TurnResult) error {
	r := c.id.Current()
	if err := mail.EndTurn(c.store, r, end); err != nil || end.Answer == "" || end.Stopped {
		return err
	}
	return c.store.UpdateActivity(r, func(a *store.Activity) { a.Unprompted = true })
}

// RetryAutoReplies sends automatic replies that were delayed: see [mail.RetryAutoReplies].
func (c *Conversation) RetryAutoReplies(betweenTurns bool) error {
	err := mail.RetryAutoReplies(c.store, c.id.Current(), betweenTurns)
	if err != nil || !betweenTurns {
		return err
	}
	return c.store.UpdateActivity(c.id.Self, func(a *store.Activity) { a.Unprompted = a.Unprompted || a.State == hub.Idle })
}

// maxQuestion is how many characters of a dialog's question are kept.
const maxQuestion = 300

// ShowDialog records that the agent waits for its person, and what it asks them, if that is known.
func (c *Conversation) ShowDialog(asks string) error {
	return c.store.UpdateActivity(c.id.Self, func(a *store.Activity) {
		a.State = hub.Waiting
		if asks != "" {
			a.DialogQuestion = textutil.OneLine(asks, maxQuestion)
		}
	})
}

// StayBusy ends a turn as Idle does, for an agent whose next turn follows at once.
func (c *Conversation) StayBusy() error {
	return c.store.UpdateActivity(c.id.Self, func(a *store.Activity) {
		forgetTurn(a)
		a.State = hub.Busy
	})
}

// forgetTurn clears the state that lasts for one turn, such as a person's authority.
func forgetTurn(a *store.Activity) {
	before := *a
	*a = store.Activity{Process: a.Process, Unprompted: a.Unprompted}
	if before.CommandOnly {
		a.TypingGrant, a.CommandOnly = before.TypingGrant, true
	}
}

// SetTurnWithoutModel is for a harness that begins a turn even for a command that the model never sees. Set it at such a
// command, and clear it once the model acts. Until then a grant to type waits for a real turn.
func (c *Conversation) SetTurnWithoutModel(only bool) {
	_ = c.store.UpdateActivity(c.id.Self, func(a *store.Activity) { // on failure the grant ends
		a.CommandOnly = only && a.TypingGrant != ""
	})
}

// Prompt records that the harness has taken a prompt, so the agent is busy. typed is whether the harness reports that it came from
// the keyboard. Prompt reports whether it counts as a person's, which it does not if a program typed it.
func (c *Conversation) Prompt(text string, typed bool) (human bool, err error) {
	human = typed && !turns.TypedByProgram(c.store, c.id.Current(), text)
	if human {
		policy.EndStall(c.store, c.id.Self)
	}
	return human, c.store.UpdateActivity(c.id.Self, func(a *store.Activity) {
		a.State, a.Unprompted, a.CommandOnly = hub.Busy, false, false
		if human {
			*a = store.Activity{Process: a.Process, State: hub.Busy, TypingGrant: a.TypingGrant,
				AskedBy: identity.NonAgent(c.store, naming.Human).Address}
		}
	})
}

// CallersForTypedInput is for a command, or the answer to a dialog, that the harness saw typed and that runs
// without the model. It returns the agent, for sending on the person's behalf, and the person, for the controls. If
// a program typed the text, both are the unchanged agent. No human turn begins.
func (c *Conversation) CallersForTypedInput(text string) (agent, person *hub.Caller) {
	r := c.id.Current()
	if turns.TypedByProgram(c.store, r, text) {
		return c.Caller, c.Caller
	}
	return c.Hub().As(&identity.Caller{Store: c.store, Self: r, Ancestry: c.id.Ancestry, TypedByUser: true}),
		c.Hub().As(&identity.Caller{Store: c.store, Self: identity.NonAgent(c.store, naming.Human), Ancestry: c.id.Ancestry})
}

// Take fetches waiting mail of a priority or above, in reading order, and no more than fits in
// limit bytes of [mail.Message.Text] (0 is any amount; the first is always taken). It stays in
// the queue until [Conversation.MarkPlaced] is called.
func (c *Conversation) Take(least string, limit int) ([]hub.Message, error) {
	return c.take(least, limit, func(*mailbox.Message) bool { return true })
}

// TakeWithConflictNotices is [Conversation.Take], and also takes the notices of edit conflicts, whatever their priority.
func (c *Conversation) TakeWithConflictNotices(least string, limit int) ([]hub.Message, error) {
	if !work.ConflictDue(c.store, c.id.Self) {
		return c.Take(least, limit)
	}
	return c.take(hub.Info, limit, func(m *mailbox.Message) bool {
		return rules.Rank(m.Priority) <= rules.Rank(least) || work.IsConflict(m)
	})
}

func (c *Conversation) take(least string, limit int, want func(*mailbox.Message) bool) (taken []hub.Message, err error) {
	h, r := c.store, c.id.Current()
	_, err = mail.ReadMailbox(h, r, mail.ReadOptions{
		Due: func(e mailbox.Entry) bool {
			return (e.State == mailbox.New || e.State == mailbox.Fetched) && e.Rank <= rules.Rank(least)
		},
		Want: func(m *mailbox.Message) bool { return want(m) && !mail.HasWaitingAsk(h, r, m) }, Limit: limit, ConfirmsDelivery: true,
	}, func(messages []hub.Message) error { taken = messages; return nil })
	return taken, err
}

// PutBack returns mail that was taken, and that the harness has dropped, to the
// queue. It is taken again as a repeat only if it is marked as one.
func (c *Conversation) PutBack(messages ...hub.Message) (err error) {
	r := c.id.Current()
	for _, dropped := range messages {
		state := mailbox.New
		if dropped.Repeat {
			state = mailbox.Fetched
		}
		if message, missing := c.store.Mail.Get(dropped.ID, false); missing == nil && r.Owns(message.To.Address) &&
			message.Entry.State == mailbox.Handed {
			err = cmp.Or(err, c.store.Wrap(c.store.Mail.Move(&message.Entry, state)))
		}
	}
	return err
}

// InFlight returns the mail that is taken and not placed, and the mail that is placed and not read.
func (c *Conversation) InFlight() (unplaced, unread []hub.Message, err error) {
	messages, err := mail.Load(c.store, c.id.Current(), true,
		func(e mailbox.Entry) bool { return e.State == mailbox.Handed || e.State == mailbox.InConversation })
	for _, message := range messages {
		if message.Entry.State == mailbox.Handed {
			unplaced = append(unplaced, mail.MessageOf(message))
		} else {
			unread = append(unread, mail.MessageOf(message))
		}
	}
	return unplaced, unread, err
}

// ReportStuck tells a message's sender, once, why it is not getting through. The message stays queued.
func (c *Conversation) ReportStuck(id, why string) {
	if message, err := c.store.Mail.Get(id, false); err == nil && c.id.Current().Owns(message.To.Address) &&
		!message.Has(mailbox.ReceiptStuck) {
		c.store.SetFlag(store.FlagStuck, id, true)
		delivery.ReportProblem(c.store, message, mailbox.ReceiptStuck, why+". It is kept, so do not send it again")
	}
}

// MarkPlaced records that messages are known to be in the stored conversation.
func (c *Conversation) MarkPlaced(ids ...string) error {
	return c.each(ids, func(*mailbox.Message) {})
}

// MarkRead records that a model call completed with messages in it: the receipt "read".
func (c *Conversation) MarkRead(ids ...string) error {
	return c.each(ids, func(message *mailbox.Message) {
		if message.Entry.State != mailbox.InConversation {
			return
		}
		// Both were recorded when it was taken, but that may have failed, or been before the last turn ended.
		r := c.id.Current()
		turns.RecordReceived(c.store, r, message)
		turns.RecordWorkerMail(c.store, r, message)
		delivery.MarkRead(c.store, message)
	})
}

// MarkFailed records that the model call that carried messages failed, with the provider's error
// as reason, and tells their senders. A later call may still read them.
func (c *Conversation) MarkFailed(reason string, ids ...string) error {
	return c.each(ids, func(message *mailbox.Message) {
		if message.Entry.State == mailbox.InConversation && !message.Has(mailbox.ReceiptFailed) {
			delivery.ReportProblem(c.store, message, mailbox.ReceiptFailed, fmt.Sprintf("%.*s", store.MaxDetail, reason))
		}
	})
}

// each marks as placed those of the agent's own messages that were taken, then passes them to do.
func (c *Conversation) each(ids []string, do func(*mailbox.Message)) (err error) {
	r := c.id.Current()
	for _, id := range ids {
		message, missing := c.store.Mail.Get(id, false)
		if missing == nil && r.Owns(message.To.Address) && message.Entry.State != mailbox.New {
			err = cmp.Or(err, mail.MarkPlaced(c.store, message, r.HasAbility(hub.CanRead)))
			if message.Tester && !message.Entry.State.Final() { // it may have been taken before the last turn ended
				turns.RecordTesterMail(c.store, r, message)
			}
			do(message)
		}
	}
	return err
}

// End records that the process no longer holds the conversation, though it
// lives on. There is no need for it before an exit, or before attaching another.
func (c *Conversation) End() error {
	_, err := identity.Update(c.store, c.id.Self, func(r *directory.Record) {
		if r.Process == c.id.Self.Process {
			r.Process = place.ID{}
		}
	})
	identity.LogAction(c.store, "left", c.id.Self, nil, "")
	return err
}

// Outgoing returns what the model, or a program that it ran, has sent since the
// last call, oldest first. A plugin shows these to the person.
func (c *Conversation) Outgoing() (sent []hub.Message) {
	for _, id := range c.store.TakeOutgoing(c.id.Self) {
		if message, err := c.store.Mail.Get(id, true); err == nil {
			sent = append(sent, mail.MessageOf(message))
		}
	}
	slices.SortFunc(sent, func(a, b hub.Message) int { return a.SentAt.Compare(b.SentAt) })
	return sent
}

// PromptPinned is [Conversation.Prompt] for a typed sentence that is left to the
// model. The turn is pinned: limited to the named recipients.
func (c *Conversation) PromptPinned(text string, pin turns.Pin) error {
	human, err := c.Prompt(text, true)
	if err != nil {
		return err
	}
	pin.SendRequested = pin.SendRequested && human
	return turns.SetPin(c.store, c.id.Current(), pin)
}
