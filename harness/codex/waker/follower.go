package waker

import (
	"context"
	"errors"
	"slices"
	"time"

	"panetalk/harness/codex"
	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/plugin"
)

const (
	// titleTimeout is how long a pane is given to show a thread that it has just opened.
	titleTimeout = 4 * time.Second
	// takeUpTimeout is how long to keep searching for the pane that has opened a thread.
	takeUpTimeout = time.Minute
	// pollInterval is the poll interval while mail is on its way into the conversation.
	pollInterval = 200 * time.Millisecond
)

// The types of a thread's status, except "idle" and "systemError", which both count as idle.
const (
	active    = "active"
	notLoaded = "notLoaded"
)

type status struct {
	Type        string
	ActiveFlags []string // what it waits for
}

func (s status) state() string {
	switch {
	case s.Type != active:
		return hub.Idle
	case len(s.ActiveFlags) > 0:
		return hub.Waiting
	}
	return hub.Busy
}

type threadInfo struct {
	Cwd, Path, ParentThreadID, Name string
	Ephemeral                       bool
	Status                          status
}

// A follower keeps one loaded thread joined, and hands it its mail.
type follower struct {
	*daemon
	progress
	thread          codex.Thread
	transcript      engine.Transcript
	changed, opened chan struct{} // its status has changed; a pane has opened it
	takenUp         time.Time     // when a pane that is not yet found opened it
	stop            context.CancelFunc
}

func newFollower(d *daemon, id string) *follower {
	return &follower{
		daemon: d, thread: codex.Thread{Backend: d.backend, ID: id},
		changed: make(chan struct{}, 1), opened: make(chan struct{}, 1),
	}
}

func (f *follower) read(ctx context.Context) (threadInfo, error) {
	var answer struct{ Thread threadInfo }
	err := f.call(ctx, "thread/read", object{"threadId": f.thread.ID}, &answer)
	return answer.Thread, err
}

func (f *follower) run(ctx context.Context, isNew bool) {
	info, err := f.read(ctx)
	for ; err != nil; info, err = f.read(ctx) {
		if !pause(ctx, retry) {
			return
		}
	}
	if info.Ephemeral || info.ParentThreadID != "" { // Codex's internal threads, and subagents
		return
	}
	f.thread.Cwd = info.Cwd
	if isNew {
		f.takenUp = time.Now() // should this try fail, the loop goes on trying
		f.join(ctx, true)
	}
	for ctx.Err() == nil {
		if time.Since(f.takenUp) < takeUpTimeout {
			f.join(ctx, false)
		}
		if c := f.reopen(); c != nil {
			f.takenUp = time.Time{}
			f.serve(ctx, c)
			f.endWorkIfStopped(ctx, c)
			continue
		}
		// No pane shows the thread now. A hook joins it again with its next prompt.
		select {
		case <-ctx.Done():
		case <-f.opened:
			f.takenUp = time.Now()
		case <-f.changed:
		case <-time.After(retry):
		}
	}
}

func (f *follower) reopen() *plugin.Conversation {
	return plugin.Reopen(f.hub, codex.Harness, f.thread.ID)
}

// join attaches the thread without waiting for its first prompt, as the hooks must. With anywhere, it
// does so even if no pane is found to show it.
func (f *follower) join(ctx context.Context, anywhere bool) {
	if f.reopen() != nil || !f.hooksRun(ctx, f.thread.Cwd) {
		return
	}
	scanCtx, cancel := context.WithTimeout(ctx, titleTimeout)
	defer cancel()
	if ui := f.thread.FindUI(scanCtx); (ui != 0 || anywhere) && ctx.Err() == nil && f.reopen() == nil {
		// The hub may be briefly broken, as on a full disk. If it refuses the join, a hook tells the person.
		for isPassing(f.thread.Join(f.hub, ui, true)) && pause(ctx, retry) && f.reopen() == nil {
			ui, _ = f.thread.ScanPanes(ctx)
			if ui == 0 && !anywhere {
				return
			}
		}
	}
}

func isPassing(_ *plugin.Conversation, err error) bool {
	var problem *hub.Error
	return errors.As(err, &problem) && problem.Kind == hub.Broken
}

// serve returns when the conversation is no longer live.
func (f *follower) serve(ctx context.Context, c *plugin.Conversation) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if agent, _ := c.Agent(); !slices.Contains(agent.Can, hub.CanInterrupt) { // a hook joined it while no waker ran
		_, _ = f.thread.Join(f.hub, agent.PID, true)
	}
	f.progress = progress{resumed: true}
	statuses, due, since := (&engine.Session{Conversation: c}).Watch(ctx), true, time.Now()
	for ; c != nil && ctx.Err() == nil; c = f.reopen() {
		var soon <-chan time.Time
		if (due || f.onItsWay) && f.step(ctx, c) {
			soon = time.After(pollInterval)
		} else if f.state == hub.Idle && time.Since(since) < takeUpTimeout && !f.findPane(ctx, c) {
			soon = time.After(pollInterval * 5) // on a busy machine a title can come late
		}
		select {
		case <-f.changed:
			due = true
		case <-f.opened:
			due = true
			if f.reopen() == nil { // the pane that is being served has died unnoticed
				f.takenUp = time.Now()
			}
		case mailbox := <-statuses:
			due = mailbox.Urgent
			if mailbox.Pinged {
				f.answerPing(ctx, c)
			}
		case <-soon:
			due = false
		}
	}
}

// answerPing answers if the daemon does.
func (f *follower) answerPing(ctx context.Context, c *plugin.Conversation) {
	if _, err := f.read(ctx); err == nil {
		c.AnswerPing(plugin.FromHarness)
	}
}

// findPane assigns a pane to a conversation that has none, if a title now names it. Call it only for
// an idle thread, since changing a conversation's process ends a human turn.
func (f *follower) findPane(ctx context.Context, c *plugin.Conversation) (found bool) {
	if agent, _ := c.Agent(); agent.PID != f.backend.PID {
		return true
	}
	ui, _ := f.thread.ScanPanes(ctx)
	if ui == 0 {
		return false
	}
	_, err := f.thread.Join(f.hub, ui, true)
	return err == nil
}
