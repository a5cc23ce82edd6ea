package adapter

import (
	"context"
	"os"
	"syscall"
	"time"

	"panetalk/harness/engine"
	"panetalk/harness/hook"
	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/place"
)

const (
	followWord   = "follow"
	pollInterval = 250 * time.Millisecond
)

// A follower is a background process that updates receipts between hooks, notices a turn that ended without a hook, and wakes the agent.
type follower struct {
	mailboxChanges <-chan engine.MailboxStatus // nil unless it can wake
	unwatch        context.CancelFunc
	watching       string // the conversation
	size           int64  // of the transcript, when it was last read while idle
	// due says that mail may call for a wake.
	due bool
	// allowed is the earliest time at which the inbox accepts another post.
	allowed time.Time
}

// follow runs as long as the MCP server that it was started with.
func (cfg Config) follow() {
	f := follower{unwatch: func() {}}
	defer func() { f.unwatch() }()
	program, _ := os.Executable()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	harnessProcess, found := cfg.findHarnessProcess(2) // in between are the server, and the shell that restarts this after a kill
	for above := place.Ancestry(os.Getppid()); found && isIntact(above, harnessProcess); {
		select {
		case status := <-f.mailboxChanges:
			f.due = f.due || status.Urgent
			if status.Upgraded {
				_ = syscall.Exec(program, os.Args, os.Environ()) // on failure the old program goes on
			}
		case <-ticker.C:
		}
		if h, err := hook.Open(); err == nil {
			_ = cfg.withSession(h, harnessProcess, func(s *session) error { f.poll(s); return nil }) // the next tick tries again
		}
	}
}

// isIntact reports whether every process in an ancestry, up to the harness process, is still alive.
func isIntact(ancestry []place.Process, harnessProcess place.Process) bool {
	for _, process := range ancestry {
		if process.Liveness() == place.Dead || process.ID == harnessProcess.ID {
			return process.Liveness() != place.Dead
		}
	}
	return false
}

func (f *follower) poll(s *session) {
	if s.Session == "" {
		return
	}
	s.Conversation = plugin.Reopen(s.hub, s.Harness, s.Session)
	if s.Conversation == nil {
		return
	}
	s.AnswerPing(plugin.FromHelper)
	if s.state.Inbox != "" && f.watching != s.Session {
		f.unwatch()
		var ctx context.Context
		ctx, f.unwatch = context.WithCancel(context.Background())
		f.mailboxChanges, f.watching, f.due = (&engine.Session{Conversation: s.Conversation}).Watch(ctx), s.Session, true
	}
	if size := s.transcript().Size(); s.Resting && size != f.size { // the person may have named the conversation
		facts := s.Outcome(Event{Event: hook.Event{Transcript: s.state.Transcript}})
		s.report(engine.Event{Kind: engine.Update, Name: facts.Name, Title: facts.Title})
		f.size = size
	}
	switch {
	case !s.Resting:
		f.due = true
		s.report(engine.Event{Kind: engine.Update})
		if s.Cancelled != nil && s.Cancelled(s.transcript(), s.Since) {
			s.idle()
		}
	case s.state.Inbox != "" && (f.due || s.Finished) && !time.Now().Before(f.allowed):
		f.wake(s)
	}
}

func (f *follower) wake(s *session) {
	action := s.report(engine.Event{Kind: engine.CanWake, NoMailInTransit: true})
	stayedBusy := s.Finished && s.StaysBusy
	if !action.Wake && stayedBusy {
		var err error
		action, err = s.delivery().NextTurn()
		if err != nil && !action.Wake {
			return // the next poll tries again
		}
	}
	f.due = stayedBusy // unread mail wakes only an idle agent, so that takes another poll
	s.Finished, s.StaysBusy = false, false
	if !action.Wake {
		return
	}
	// The inbox silently drops posts that come too fast.
	if earliest := time.Now().Add(-time.Duration(s.Burst-1) * s.Interval); f.allowed.Before(earliest) {
		f.allowed = earliest
	}
	f.allowed = f.allowed.Add(s.Interval)
	text, announces := s.wakeText(action)
	ids := engine.IDs(action.Mail)
	if s.Post(s.state.Inbox, s.Session, text) != nil {
		s.report(engine.Event{Kind: engine.Update, Refused: ids})
		if stayedBusy {
			_ = s.SetState(hub.Idle) // a state that cannot be written is discarded
		}
		f.allowed = time.Now().Add(s.Interval)
		return
	}
	s.Posted, s.Resting, s.Latest = append(s.Posted, ids...), false, time.Now()
	s.PostedAt, s.Ignored = s.Latest, false
	if announces {
		s.Announced = append(s.Announced, ids)
	}
	_ = s.save() // now, or a restarted follower would deliver this mail again. It is retried when this poll ends
	s.report(engine.Event{Kind: engine.Working})
}
