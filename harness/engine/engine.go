// Package engine delivers mail into a harness, exactly once, and updates its receipts.
//
// A plugin reports each [Event] to [Session.Handle], and carries out the [Action]. It makes no
// decision about priorities or receipts. The engine keeps all its state in the hub, so a
// session may last for one hook or for a whole conversation, and may be killed at any moment.
//
// A message is taken from the queue and handed to the plugin. It gets the receipt "placed" once the [Evidence]
// shows it saved in the conversation, and "read" once there is evidence that the agent's own model call included it.
// If the harness drops it, it is put back. Without evidence it stays queued, and shows as stuck.
package engine

import (
	"cmp"
	"slices"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/mail"
	"panetalk/hub/plugin"
	"panetalk/hub/rules"
	"panetalk/internal/render"
)

// maxQueued is how many deliveries a harness may hold for one step, so that a flood cannot overflow the model's context.
const maxQueued = 4

// A Session is one conversation, as its plugin sees it.
type Session struct {
	*plugin.Conversation
	Evidence Evidence
	// Limit is how many bytes of mail the harness passes on to its model at once.
	Limit int
}

// Handle records an event, gives the receipts that are due, and returns what to do.
// The action is valid even with an error: whatever failed is tried again at a later event.
func (s *Session) Handle(e Event) (Action, error) {
	// What the agent is working on is only for display, so a failure to record it is ignored.
	_ = s.recordWork(e)
	action, err := s.handle(e)
	if action.Human {
		_ = s.recordWork(Event{Topic: e.Text})
	}
	action.Title = s.resumeTitle(action.Mail)
	return action, err
}

func (s *Session) handle(e Event) (action Action, err error) {
	switch e.Kind {
	case Prompt:
		action.Human, err = s.Prompt(e.Text, e.Typed)
		return action, err
	case Working:
		return action, s.SetState(hub.Busy)
	case Dialog:
		return action, s.ShowDialog(e.Asks)
	case ConversationClosed:
		return action, s.End()
	case Started, TurnStart, ToolsFinished, ModelResponded, Failed, Compacted, TurnEnding, TurnEnded, Update, MidTurn, CanWake:
	default:
		return action, errs.Usage.New("unknown event %q", e.Kind)
	}
	// Receipts and automatic replies come first, so that whoever sees the agent idle sees them too.
	open, read, receiptErr := s.updateReceipts(e)
	replyErr := s.sendAutoReplies(e)
	activityErr := s.recordActivity(e)
	action, err = s.decide(e, open)
	action.Read, action.Text = read, s.text(action.Mail)
	action.InFlight = slices.Compact(slices.Sorted(slices.Values(IDs(append(messages(open), action.Mail...)))))
	return action, cmp.Or(receiptErr, replyErr, activityErr, err)
}

// sendAutoReplies sends the automatic reply for an agent that has read a request and ends its turn
// without replying. Any other event retries the replies that a kill left unsent.
func (s *Session) sendAutoReplies(e Event) error {
	switch e.Kind {
	case TurnEnded:
		return s.EndTurn(mail.TurnResult{Answer: e.Text, Stopped: e.Stopped})
	case Failed:
		return s.EndTurn(mail.TurnResult{Error: cmp.Or(e.Error, "no reason was given")})
	}
	return s.RetryAutoReplies(e.Kind == CanWake)
}

// recordActivity tells the hub what the agent is doing.
func (s *Session) recordActivity(e Event) error {
	switch e.Kind {
	case ToolsFinished:
		return s.SetState(hub.Busy)
	case TurnEnded:
		return s.SetState(hub.Idle)
	}
	return nil
}

// decide applies the delivery rule for each priority.
func (s *Session) decide(e Event, open []delivery) (action Action, err error) {
	if slices.Contains([]Kind{TurnStart, ToolsFinished, TurnEnding}, e.Kind) && e.HarnessQueuesMail && s.isFull(open) {
		return action, nil
	}
	switch e.Kind {
	case TurnStart:
		action.Mail, err = s.Take(hub.Info, s.Limit)
	case ToolsFinished:
		action.Mail, err = s.TakeWithConflictNotices(hub.Steering, s.Limit)
	case Compacted:
		action.Mail = messages(filter(open, func(d delivery) bool { return d.status == Summarized })) // a summary is not the message
	case TurnEnding:
		action.Mail = messages(filter(open, func(d delivery) bool { return d.status == Summarized && s.retry(d.ID) }))
		if len(action.Mail) == 0 {
			action.Mail, err = s.Take(hub.Advisory, s.Limit)
		}
		action.Wake = len(action.Mail) > 0
	case MidTurn:
		return s.midTurn(e, open)
	case CanWake:
		return s.wake(e, open)
	}
	return action, err
}

// isFull reports whether another delivery could exceed maxQueued. Stored mail counts too: it may still wait for its model call.
func (s *Session) isFull(open []delivery) bool {
	unread := filter(open, func(d delivery) bool { return d.status != Summarized })
	return len(render.Messages(messages(unread), s.Limit)) > (maxQueued-1)*s.Limit
}

// midTurn takes an interrupt at once, so that no tool is cancelled for mail that then fails to come.
func (s *Session) midTurn(e Event, open []delivery) (action Action, err error) {
	least := hub.Interrupt
	var queued []hub.Message
	if e.HarnessQueuesMail {
		queued = messages(filter(open, func(d delivery) bool { return !d.placed }))
		if !s.isFull(open) {
			least = hub.Steering
		}
	}
	action.Mail, err = s.Take(least, s.Limit)
	action.Interrupt = slices.ContainsFunc(append(queued, action.Mail...), func(m hub.Message) bool { return m.Priority == hub.Interrupt })
	return action, err
}

// wake starts a turn for mail whose priority wakes an agent, and includes all other mail. Mail that is
// in the conversation but unread, as when it arrived as a turn ended, gets one wake and no second copy.
func (s *Session) wake(e Event, open []delivery) (action Action, err error) {
	unread := filter(open, func(d delivery) bool { return rules.Wakes(d.Priority) && !s.woke(d.ID) })
	if len(unread) > 0 {
		if agent, _ := s.Agent(); agent.Paused || agent.State != hub.Idle {
			unread = nil
		}
	}
	waiting := rules.Wakes(mail.Urgency(s.Identity()))
	if e.WakeOnly {
		return Action{Wake: waiting || len(unread) > 0}, nil
	}
	for _, d := range unread {
		action.Wake = s.recordWake(d.ID) || action.Wake // a wake that cannot be recorded would repeat for ever
	}
	if waiting || action.Wake {
		action.Mail, err = s.Take(hub.Info, s.Limit)
	}
	for _, message := range action.Mail {
		s.recordWake(message.ID)
		action.Wake = true
	}
	return action, err
}

// text renders mail. It divides the limit among messages that together exceed it, which only summarized mail can.
func (s *Session) text(mail []hub.Message) string {
	text := render.Messages(mail, s.Limit)
	if len(text) > s.Limit && len(mail) > 1 {
		return render.Messages(mail, s.Limit/len(mail))
	}
	return text
}

// IDs returns the ids of messages.
func IDs(messages []hub.Message) []string {
	ids := make([]string, len(messages))
	for i, message := range messages {
		ids[i] = message.ID
	}
	return ids
}
