package bridge

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"panetalk/harness/agentenv"
	"panetalk/harness/engine"
	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/plugin"
	"panetalk/place"
)

func (b *bridge) handle(ctx context.Context, r request) (any, error) {
	switch {
	case r.Op == "hello":
		return b.hello(r)
	case b.harness == "":
		return nil, errs.Usage.New("the first call is hello, with the protocol's version and the harness")
	case r.Op == "attach" && b.engine == nil:
		return b.attach(ctx, r)
	case b.engine == nil:
		return nil, errs.Usage.New("attach a conversation before %.40q", r.Op)
	}
	switch r.Op {
	case "ping":
		b.engine.AnswerPing(plugin.FromHarness)
		return nil, nil
	case "report":
		return b.report(r), nil
	case "typed":
		_, person := b.engine.CallersForTypedInput(r.Text)
		return person != b.engine.Caller, nil
	case "complete":
		return b.session().Complete(r.Text), nil
	case "cancel", "answer":
		b.steer(r)
		return nil, nil
	}
	return nil, errs.Usage.New("%.40q is not a call that an attached bridge takes", r.Op)
}

func (b *bridge) hello(r request) (any, error) {
	if r.Version != Version {
		return nil, errs.BridgeVersion.New("the plugin speaks version %d of the bridge, and the installed panetalk version %d. "+
			"Mail is kept until you /reload the plugin or restart this agent; if that does not help, run panetalk install", r.Version, Version)
	}
	plugin, known := b.plugins[r.Harness]
	if !known {
		return nil, errs.Usage.New("no plugin for the harness %.40q uses the bridge", r.Harness)
	}
	hello := handshake{Env: map[string]string{}, Tools: talk.Tools(), Guidance: talk.Guidance}
	if shims, err := agentenv.GuardDir(); err != nil {
		b.notify(notice{Notice: "warning", Text: err.Error()})
	} else {
		hello.Env, b.guarded = agentenv.Vars(shims, os.Getenv), true
	}
	b.harness, b.plugin = r.Harness, plugin
	return hello, nil
}

// attach returns the environment variables that identify the agent to its own jobs.
func (b *bridge) attach(ctx context.Context, r request) (any, error) {
	var warned sync.Map // each warning is sent once: a broken rules file would warn on every call
	h, err := hub.Open(hub.Options{Warn: func(text string) {
		if _, before := warned.LoadOrStore(text, true); !before {
			b.notify(notice{Notice: "warning", Text: text})
		}
	}})
	if err != nil {
		return nil, err
	}
	attachment := plugin.Attachment{
		Harness: b.harness, Conversation: r.Conversation, Provisional: r.Provisional, Cwd: r.Cwd, Can: r.Can, Guarded: b.guarded,
	}
	if above := place.Ancestry(os.Getppid()); b.plugin.Depth < len(above) {
		attachment.PID = above[b.plugin.Depth].PID
	}
	c, release, err := plugin.AttachExclusive(h, attachment)
	if err != nil {
		return nil, err
	}
	b.engine = &engine.Session{Conversation: c, Evidence: b, Limit: b.plugin.Limit}
	b.release, b.dialogs = release, slices.Contains(r.Can, hub.CanTurns)
	statuses, sent := b.engine.Watch(ctx), followSent(c.Caller)
	b.work.Go(func() { b.watch(statuses, sent) })
	return map[string]string{naming.AgentEnvVar: c.Address()}, nil
}

func (b *bridge) report(r request) action {
	b.current = r.ID
	due, err := b.engine.Handle(r.Event)
	result := action{Action: due, Mail: b.messages(due.Mail)}
	if err != nil {
		result.Problem = err.Error()
	}
	if r.Event.Kind == engine.ToolsFinished || r.Event.Kind == engine.TurnEnded {
		result.Sent = talk.Outgoing(b.engine.Conversation)
	}
	if len(due.Mail) > 0 {
		b.sendMailboxStatus(false)
	}
	b.poke() // a step's shell may have sent something
	return result
}

// Find implements [engine.Evidence] by asking the plugin.
func (b *bridge) Find(ids []string, _ bool) map[string]engine.Status {
	b.notify(notice{Notice: "find", Call: b.current, IDs: ids})
	for answer := range b.found {
		if answer.Call == b.current {
			return answer.Statuses
		}
	}
	return nil
}

// watch notifies the plugin of mail, receipts and upgrades, until statuses is closed.
func (b *bridge) watch(statuses <-chan engine.MailboxStatus, sent *outbox) {
	var soon <-chan time.Time
	for {
		select {
		case status, open := <-statuses:
			if !open {
				return
			}
			b.sendMailboxStatus(status.Upgraded)
			if status.Pinged {
				b.notify(notice{Notice: "ping"})
			}
		case <-b.active:
		case <-soon:
		}
		for _, latest := range sent.newReceipts() {
			b.notify(notice{Notice: "receipt", Receipt: &latest})
		}
		soon = nil
		if sent.isRecent() {
			soon = time.After(receiptPoll)
		}
	}
}

// sendMailboxStatus reads and sends the mailbox status under one lock, so that an older status never follows a newer one.
func (b *bridge) sendMailboxStatus(upgraded bool) {
	b.sendingStatus.Lock()
	defer b.sendingStatus.Unlock()
	status := b.engine.MailboxStatus()
	if status.Waiting || b.hint.Waiting || upgraded {
		status.Upgraded = upgraded
		b.notify(notice{Notice: "hint", Hint: status})
	}
	b.hint = status
}

func (b *bridge) poke() {
	select {
	case b.active <- struct{}{}:
	default:
	}
}
