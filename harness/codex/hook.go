package codex

import (
	"context"
	"io"
	"os"
	"time"

	"panetalk/harness/hook"
	"panetalk/hub"
)

const (
	// titlePatience is how long a first prompt waits for its pane's title.
	titlePatience = time.Second
	// WritePatience is how long Codex is given to store what it was handed, before that counts as lost.
	WritePatience = 500 * time.Millisecond
)

type event struct {
	hook.Event
	Turn      string `json:"turn_id"`
	Status    string `json:"status"` // of a model call
	Error     string `json:"error"`
	Continued bool   `json:"stop_hook_active"`
}

// A step is one event in an attached conversation.
type step struct {
	event
	*hub.Conversation
	engine Engine
}

// handlers lists the events that the installer asks Codex for.
func handlers() map[string]func(step) any {
	return map[string]func(step) any{
		"SessionStart":      step.start,
		"UserPromptSubmit":  step.prompt,
		"PreModelRequest":   step.beforeModel,
		"PostModelRequest":  step.afterModel,
		"PermissionRequest": func(s step) any { return s.become(hub.Waiting) },
		"PostToolUse":       step.afterTool,
		"Stop":              step.stop,
		"Interrupt":         step.interrupted,
		"SessionEnd":        step.end,
	}
}

// Hook answers one event from Codex. For any other caller it does nothing.
func Hook(_ []string, in *os.File, out, _ io.Writer) int {
	hook.Run(in, out, func(h *hub.Hub, e event) any {
		engine, isHook := Parent()
		handle := handlers()[e.Name]
		if !isHook || handle == nil || e.Subagent != "" {
			return nil
		}
		c := h.Reopen(Harness, e.Session)
		// Later events may be those of a turn that runs on in the daemon after its pane has closed.
		if c == nil && (e.Name == "SessionStart" || e.Name == "UserPromptSubmit") {
			var err error
			if c, err = join(h, Thread{engine, e.Session, e.Cwd}); err != nil {
				return e.Unserved(err)
			}
		}
		if c == nil {
			return nil
		}
		return handle(step{e, c, engine})
	})
	return 0
}

func join(h *hub.Hub, thread Thread) (*hub.Conversation, error) {
	ui := 0
	if thread.Engine.Shared() {
		ctx, cancel := context.WithTimeout(context.Background(), titlePatience)
		defer cancel()
		ui = thread.FindUI(ctx)
	}
	return thread.Join(h, ui, hook.OpenLocks(h).Held(thread.Engine.WakersLock()))
}

func (s step) prompt() any {
	if line, isCommand := command(s.event.Prompt); isCommand {
		return s.talk(line)
	}
	s.recoverLost()
	if s.event.Prompt != Nudge {
		_, _ = s.Prompt(s.event.Prompt, s.engine.Attended()) // on failure no human turn begins
		return hook.Context(s.Name, s.take(hub.Info))
	}
	s.become(hub.Idle) // whatever turn came before is over
	if !hub.Wakes(s.Urgency()) {
		return hook.Block("panetalk: that mail has been read already.")
	}
	s.become(hub.Busy)
	return hook.Context(s.Name, s.take(hub.Info))
}

func (s step) beforeModel() any {
	s.transcript().Confirm(s.Conversation, 0)
	return s.become(hub.Busy)
}

// afterModel gives the receipts. Codex adds nothing to a conversation during a
// call, so all that is stored by now was in it.
func (s step) afterModel() any {
	missing := s.transcript().Confirm(s.Conversation, 0)
	if len(missing) > 0 && missing[0].Repeat && !s.served() {
		_ = s.Placed(hook.IDs(missing)...) // there is no file to look in, and a hook's text goes with the next call
	}
	unread, _ := s.Unread()
	switch {
	case s.Status == "completed":
		if s.Seen(hook.IDs(unread)...) == nil {
			s.note(unread)
		}
	case s.Status == "failed" && !s.served():
		// No event says whether Codex will try again. A waker hears how the turn ends.
		_ = s.Failed(s.Error, hook.IDs(unread)...)
		s.become(hub.Idle)
	}
	return nil
}

func (s step) afterTool() any {
	s.become(hub.Busy) // it may have waited at a dialog
	return withLine(hook.Context(s.Name, s.take(hub.Steering)), s.notes())
}

func (s step) stop() any {
	if !s.Continued { // or mail that never shows in the file would keep the turn going for ever
		s.recoverLost()
	}
	if text := s.take(hub.Advisory); text != "" {
		return withLine(hook.Block(text), s.notes())
	}
	return withLine(s.become(hub.Idle), s.notes())
}

func (s step) interrupted() any {
	s.recoverLost()
	return withLine(s.become(hub.Idle), s.notes())
}

func (s step) end() any {
	s.notes()
	if s.engine.Shared() { // any other engine is ending, or about to attach its next conversation
		_ = s.End()
	}
	return nil
}

// become records a state, and is the empty answer.
func (s step) become(state string) any {
	_ = s.SetState(state) // the hub drops a state that it cannot write
	return nil
}

func (s step) take(least string) string {
	messages, _ := s.Take(least, Limit) // what cannot be taken goes on waiting
	return hook.Text(messages, Limit)
}

func (s step) transcript() hook.Transcript { return hook.Transcript{Path: s.Transcript} }

func (s step) served() bool { return s.engine.served(hook.OpenLocks(s.Hub())) }

// recoverLost puts back mail that an earlier hook handed over in vain. It is for
// events that never run beside another. Where there is a waker only that can
// tell, since Codex may be holding its mail for the next step.
func (s step) recoverLost() {
	if len(s.transcript().Confirm(s.Conversation, 0)) > 0 && !s.served() {
		_ = s.Lost(s.transcript().Confirm(s.Conversation, WritePatience)...)
	}
}
