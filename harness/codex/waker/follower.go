package waker

import (
	"context"
	"errors"
	"slices"
	"time"

	"panetalk/harness/codex"
	"panetalk/harness/hook"
	"panetalk/hub"
)

const (
	// titlePatience is how long a pane is given to show a thread that it has just opened.
	titlePatience = 4 * time.Second
	// takeUpPatience is how long the looking goes on for a pane that has taken up a loaded thread.
	takeUpPatience = 30 * time.Second
	// lookEvery is the pace while mail is on its way into the conversation.
	lookEvery = 200 * time.Millisecond
)

// The types of a thread's status, but for "idle" and "systemError", which are both at rest.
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
	Cwd, Path, ParentThreadID string
	Ephemeral                 bool
	Status                    status
}

// A follower keeps one loaded thread joined, and hands it its mail.
type follower struct {
	*daemon
	courier
	thread          codex.Thread
	transcript      hook.Transcript
	changed, opened chan struct{} // its status has changed; a pane has taken it up
	takenUp         time.Time     // when a pane that is yet to be found did so
	stop            context.CancelFunc
}

func newFollower(d *daemon, id string) *follower {
	return &follower{
		daemon: d, thread: codex.Thread{Engine: d.engine, ID: id},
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
	if info.Ephemeral || info.ParentThreadID != "" { // Codex's own chores, and subagents
		return
	}
	f.thread.Cwd = info.Cwd
	if isNew {
		f.join(ctx, true)
	}
	for ctx.Err() == nil {
		if time.Since(f.takenUp) < takeUpPatience {
			f.join(ctx, false)
		}
		if c := f.reopen(); c != nil {
			f.takenUp = time.Time{}
			f.serve(ctx, c)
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

func (f *follower) reopen() *hub.Conversation { return f.hub.Reopen(codex.Harness, f.thread.ID) }

// join attaches the thread before its first prompt, for which the hooks wait.
// With anywhere, it does so even if no pane is seen to show it.
func (f *follower) join(ctx context.Context, anywhere bool) {
	if f.reopen() != nil || !f.hooksRun(ctx, f.thread.Cwd) {
		return
	}
	looking, cancel := context.WithTimeout(ctx, titlePatience)
	defer cancel()
	if ui := f.thread.FindUI(looking); (ui != 0 || anywhere) && ctx.Err() == nil && f.reopen() == nil {
		// The hub may be out of order for a moment, as on a full disk. A hook tells the person of a refusal.
		for isPassing(f.thread.Join(f.hub, ui, true)) && pause(ctx, retry) && f.reopen() == nil {
			ui, _ = f.thread.Look(ctx)
			if ui == 0 && !anywhere {
				return
			}
		}
	}
}

func isPassing(_ *hub.Conversation, err error) bool {
	var problem *hub.Error
	return errors.As(err, &problem) && problem.Kind == hub.Broken
}

// serve returns when the conversation is no longer live.
func (f *follower) serve(ctx context.Context, c *hub.Conversation) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if agent, _ := c.Agent(); !slices.Contains(agent.Can, hub.CanInterrupt) { // a hook joined it while no waker ran
		_, _ = f.thread.Join(f.hub, agent.PID, true)
	}
	f.courier = courier{tries: map[string]int{}, resumed: true}
	mail, changed := c.Watch(ctx), true
	for ; c != nil && ctx.Err() == nil; c = f.reopen() {
		var soon <-chan time.Time
		if (changed || f.onItsWay || hub.Wakes(c.Urgency())) && f.step(ctx, c) {
			soon = time.After(lookEvery)
		}
		select {
		case <-f.changed:
			changed = true
		case <-f.opened:
			if changed = true; f.reopen() == nil { // the pane that is being served has died unnoticed
				f.takenUp = time.Now()
			}
		case <-mail:
			changed = false
		case <-soon:
			changed = false
		}
	}
}

// findPane gives a pane to a conversation that has none, should a title now name it.
// It is for a thread at rest, since a change of holder ends a human turn.
func (f *follower) findPane(ctx context.Context, c *hub.Conversation) {
	if agent, _ := c.Agent(); agent.PID != f.engine.PID {
		return
	}
	if ui, _ := f.thread.Look(ctx); ui != 0 {
		_, _ = f.thread.Join(f.hub, ui, true)
	}
}
