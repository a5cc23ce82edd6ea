package bridge

import (
	"context"

	"panetalk/harness/talk"
	"panetalk/hub"
)

// A running call is a tool or a command, which may wait for an answer or a person.
type running struct {
	cancel  context.CancelFunc
	choices chan int
}

func (b *bridge) session() talk.Session {
	return talk.Session{
		Caller: b.engine.Caller, Conversation: b.engine.Conversation, Limit: b.plugin.Limit, ShowsCalls: true, RunsUnasked: !b.plugin.Confirms,
	}
}

func (b *bridge) start(ctx context.Context, r request) {
	ctx, cancel := context.WithCancel(ctx)
	call := &running{cancel, make(chan int, 1)}
	b.running.Store(r.ID, call)
	session := b.session()
	if b.dialogs {
		session.Choose = func(title string, options []string) (int, bool) {
			b.notify(notice{Notice: "choose", Call: r.ID, Text: title, Options: options})
			select {
			case choice := <-call.choices:
				return choice, choice >= 0 && choice < len(options)
			case <-ctx.Done():
				return 0, false
			}
		}
	}
	respond := func(result talk.Result) error { return b.respond(r.ID, b.outcomeOf(result), nil) }
	b.work.Go(func() {
		defer b.poke()
		defer b.running.Delete(r.ID)
		defer cancel()
		if r.Op == "tool" {
			_ = session.Call(ctx, r.Name, r.Arguments, respond)
		} else {
			_ = respond(session.Command(r.Text, r.Typed))
		}
	})
}

func (b *bridge) outcomeOf(result talk.Result) outcome {
	var messages []hub.Message
	if mail, ok := result.Data.(talk.Mail); ok {
		messages = mail.Messages
	}
	result.Data = nil
	return outcome{result, b.messages(messages)}
}

// steer cancels a running call or answers its dialog. One that has ended needs neither.
func (b *bridge) steer(r request) {
	found, _ := b.running.Load(r.Call)
	call, ok := found.(*running)
	if !ok {
		return
	}
	if r.Op == "cancel" {
		call.cancel()
		return
	}
	select {
	case call.choices <- r.Choice:
	default:
	}
}
