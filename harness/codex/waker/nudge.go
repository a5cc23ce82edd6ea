package waker

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"panetalk/harness/codex"
	"panetalk/hub"
)

// stateEvery is how often an engine with no daemon is checked for a new conversation, or for having come to rest.
const stateEvery = time.Second

// nudge wakes an engine that has no app server, until ctx ends. It can do so
// only once a hook has named the conversation, which is at the first prompt.
func nudge(ctx context.Context, h *hub.Hub, engine codex.Engine) {
	for pause(ctx, standBy) {
		thread := codex.Thread{Engine: engine, ID: h.Caller().ConversationID()}
		if c := h.Reopen(codex.Harness, thread.ID); c != nil {
			nudgeThread(ctx, c, thread)
		} else {
			pause(ctx, stateEvery)
		}
	}
}

func nudgeThread(ctx context.Context, c *hub.Conversation, thread codex.Thread) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	h := c.Hub()
	if agent, _ := c.Agent(); !slices.Contains(agent.Can, hub.CanWake) { // a hook joined it while no waker ran
		thread.Cwd = agent.Cwd
		_, _ = thread.Join(h, 0, true)
	}
	queued := false // one nudge serves all the mail that comes before its turn
	for mail := c.Watch(ctx); c != nil && ctx.Err() == nil; c = h.Reopen(codex.Harness, thread.ID) {
		agent, _ := c.Agent()
		if !hub.Wakes(c.Urgency()) {
			queued = false
		} else if agent.State == hub.Idle && !queued {
			queued = queue(ctx, thread) == nil || !pause(ctx, retry)
		}
		select {
		case <-mail:
		case <-time.After(stateEvery):
		}
	}
}

func queue(ctx context.Context, thread codex.Thread) error {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	return exec.CommandContext(ctx, thread.Engine.Executable(), "queue", "--thread", thread.ID, "--message", codex.Nudge).Run()
}
