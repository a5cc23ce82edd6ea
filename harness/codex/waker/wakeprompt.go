package waker

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"panetalk/harness/codex"
	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/plugin"
)

// stateEvery is how often a backend with no daemon is checked for a new conversation, or for having become idle.
const stateEvery = time.Second

// sendWakePrompts wakes a backend that has no app server by queueing wake prompts, until ctx ends. It can do so
// only once a hook has named the conversation, which is at the first prompt.
func sendWakePrompts(ctx context.Context, h *hub.Hub, backend codex.Backend) {
	for pause(ctx, standBy) {
		thread := codex.Thread{Backend: backend, ID: h.Caller().Identity().ConversationID()}
		if c := plugin.Reopen(h, codex.Harness, thread.ID); c != nil {
			sendWakePrompt(ctx, c, thread)
		} else {
			pause(ctx, stateEvery)
		}
	}
}

func sendWakePrompt(ctx context.Context, c *plugin.Conversation, thread codex.Thread) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	h := c.Hub()
	if agent, _ := c.Agent(); !slices.Contains(agent.Can, hub.CanWake) { // a hook joined it while no waker ran
		thread.Cwd = agent.Cwd
		_, _ = thread.Join(h, 0, true)
	}
	// One wake prompt covers all mail in one idle period. A whole turn can pass between two polls, so a period is known by its start.
	queued, idleSince := false, time.Time{}
	session := engine.Session{Conversation: c}
	for mail := c.Watch(ctx); c != nil && ctx.Err() == nil; c = plugin.Reopen(h, codex.Harness, thread.ID) {
		c.AnswerPing(plugin.FromHelper)
		// Only the hooks know the transcript, so they report CanWake when the wake prompt arrives.
		agent, _ := c.Agent()
		if !session.MailboxStatus().Urgent {
			queued = false
		} else if agent.State == hub.Idle && (!queued || !agent.Since.Equal(idleSince)) {
			queued, idleSince = queue(ctx, thread) == nil || !pause(ctx, retry), agent.Since
		}
		select {
		case <-mail:
		case <-time.After(stateEvery):
		}
	}
}

func queue(ctx context.Context, thread codex.Thread) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return exec.CommandContext(ctx, thread.Backend.Executable(), "queue", "--thread", thread.ID, "--message", codex.WakePrompt).Run()
}
