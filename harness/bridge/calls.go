package bridge

import (
	"context"
	"os"
	"slices"
	"sync"

	"panetalk/harness/agentenv"
	"panetalk/harness/talk"
	"panetalk/hub"
)

func (b *bridge) handle(ctx context.Context, r request) (any, error) {
	switch {
	case r.Op == "hello":
		return b.hello(r.Version)
	case !b.greeted:
		return nil, misuse("usage", "the first call is hello, with the protocol's version")
	case r.Op == "attach" && b.conversation == nil:
		return b.attach(ctx, r)
	case b.conversation == nil:
		return nil, misuse("usage", "attach a conversation before %.40q", r.Op)
	}
	c := b.conversation
	switch r.Op {
	case "ping":
		return nil, nil
	case "state":
		return nil, c.SetState(r.State)
	case "typed":
		_, person := c.Typed(r.Text)
		return person != c.Caller, nil
	case "prompt":
		return c.Prompt(r.Text, r.Typed)
	case "take":
		return b.take(r.Least)
	case "recover":
		return b.unsettled()
	case "placed":
		return nil, c.Placed(r.IDs...)
	case "seen":
		return nil, c.Seen(r.IDs...)
	case "failed":
		return nil, c.Failed(r.Text, r.IDs...)
	case "complete":
		return b.session().Complete(r.Text), nil
	case "cancel", "answer":
		b.steer(r)
		return nil, nil
	}
	return nil, misuse("usage", "%.40q is no call that an attached bridge takes", r.Op)
}

func (b *bridge) hello(version int) (any, error) {
	if version != Version {
		return nil, misuse("version", "the extension speaks version %d of the bridge, and the installed panetalk version %d: run panetalk install, then /reload", version, Version)
	}
	hello := greeting{Env: map[string]string{}, Tools: talk.Tools(), Guidance: talk.Guidance}
	if shims, err := agentenv.Shims(); err != nil {
		b.emit(event{Event: "warning", Text: err.Error()})
	} else {
		hello.Env, b.guarded = agentenv.Vars(shims, os.Getenv), true
	}
	b.greeted = true
	return hello, nil
}

// attach returns the variables that name the agent to its own jobs.
func (b *bridge) attach(ctx context.Context, r request) (any, error) {
	var said sync.Map // a broken rules file is met on every call
	h, err := hub.Open(hub.Options{Warn: func(text string) {
		if _, before := said.LoadOrStore(text, true); !before {
			b.emit(event{Event: "warning", Text: text})
		}
	}})
	if err != nil {
		return nil, err
	}
	c, release, err := h.Hold(hub.Host{Harness: harness, Conversation: r.Conversation, Cwd: r.Cwd, Can: r.Can, Guarded: b.guarded})
	if err != nil {
		return nil, err
	}
	b.conversation, b.release, b.dialogs = c, release, slices.Contains(r.Can, hub.CanTurns)
	hints, sent := c.Watch(ctx), followSent(c.Caller)
	b.work.Go(func() { b.watch(hints, sent) })
	return map[string]string{hub.Mark: c.Address()}, nil
}

func (b *bridge) take(least string) (any, error) {
	b.poke() // a step has ended, and its shell may have sent something
	messages, err := b.conversation.Take(least, textLimit)
	if len(messages) > 0 {
		b.tellUrgency()
	}
	return letters(messages), err
}

// unsettled returns the mail that was taken and is not known to be read. None is
// marked as a repeat, since the plugin looks for each in its conversation first.
func (b *bridge) unsettled() (any, error) {
	unread, err := b.conversation.Unread()
	if err != nil {
		return nil, err
	}
	unplaced, err := b.conversation.Unplaced()
	for i := range unplaced {
		unplaced[i].Repeat = false
	}
	return letters(append(unread, unplaced...)), err
}
