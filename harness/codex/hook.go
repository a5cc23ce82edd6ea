package codex

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"time"

	"panetalk/harness/engine"
	"panetalk/harness/hook"
	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/hub/plugin"
)

// titleTimeout is how long a first prompt waits for its pane's title.
const titleTimeout = time.Second

type event struct {
	hook.Event
	Turn   string `json:"turn_id"`
	Status string `json:"status"` // of a model call
	Error  string `json:"error"`
	Kind   string `json:"kind"` // of a model call: what it is for

	Tool         string          `json:"tool_name"`
	ToolInput    toolInput       `json:"tool_input"`
	ToolResponse json.RawMessage `json:"tool_response"`
}

// A step is one event in an attached conversation.
type step struct {
	event
	*plugin.Conversation
	backend Backend // the Codex process that runs its turns
}

// handlers lists the events that the installer asks Codex for.
func handlers() map[string]func(step) hook.Answer {
	return map[string]func(step) hook.Answer{
		"SessionStart":      step.start,
		"UserPromptSubmit":  step.prompt,
		"PreModelRequest":   step.beforeModel,
		"PostModelRequest":  step.afterModel,
		"PermissionRequest": step.dialog,
		"PostToolUse":       step.afterTool,
		"Stop":              step.stop,
		"Interrupt":         step.interrupted,
		"SessionEnd":        step.end,
	}
}

// Hook answers one event from Codex. For any other caller it does nothing.
func Hook(_ []string, in *os.File, out, _ io.Writer) int {
	hook.Run(in, out, func(h *hub.Hub, e event) any {
		backend, isHook := Parent()
		handle := handlers()[e.Name]
		if !isHook || handle == nil || e.Subagent != "" {
			return nil
		}
		c := plugin.Reopen(h, Harness, e.Session)
		// Later events may be those of a turn that runs on in the daemon after its pane has closed.
		if c == nil && (e.Name == "SessionStart" || e.Name == "UserPromptSubmit") {
			var err error
			if c, err = join(h, Thread{backend, e.Session, e.Cwd}); err != nil {
				return e.OnHubError(err)
			}
		}
		if c == nil {
			return nil
		}
		return handle(step{e, c, backend})
	})
	return 0
}

func join(h *hub.Hub, thread Thread) (*plugin.Conversation, error) {
	ui := 0
	if thread.Backend.Shared() {
		ctx, cancel := context.WithTimeout(context.Background(), titleTimeout)
		defer cancel()
		ui = thread.FindUI(ctx)
	}
	return thread.Join(h, ui, h.Store().PluginLocks().Held(thread.Backend.WakersLock()))
}

// report passes an event to the engine. It drops errors: a hook has nobody to show them to, and the next event tries again.
func (s step) report(e engine.Event) engine.Action {
	transcript := Transcript(s.Transcript)
	if e.Kind == engine.ModelResponded {
		transcript.Lag = 0 // what the daemon holds for a later step is not worth a wait
	}
	action, _ := (&engine.Session{Conversation: s.Conversation, Evidence: transcript, Limit: Limit}).Handle(e)
	s.queueNoticesForPerson(action.Read)
	return action
}

// hasNoWaker reports whether only hooks deliver mail. The waker is our background task that delivers it between hooks.
// Where there is one, Codex may be holding its mail for the next step, and only the waker can tell what was dropped.
// Hooks that run concurrently cannot tell either.
func (s step) hasNoWaker() bool {
	return !s.backend.Shared() || !s.Hub().Store().PluginLocks().Held(s.backend.WakersLock())
}

// withUserLines adds the lines queued for the person to an answer.
func (s step) withUserLines(answer hook.Answer) hook.Answer {
	return answer.Show(s.takeUserLines(), talk.Outgoing(s.Conversation))
}

func (s step) start() hook.Answer {
	kind := engine.Started
	if s.Source == "compact" {
		kind = engine.Compacted
	}
	return hook.Context(s.Name, s.report(engine.Event{Kind: kind}).Text)
}

func (s step) prompt() hook.Answer {
	if line, isCommand := command(s.event.Prompt); isCommand {
		return s.talk(line)
	}
	if s.event.Prompt != WakePrompt {
		s.report(engine.Event{Kind: engine.Prompt, Text: s.event.Prompt, Typed: s.typed()})
		return hook.Context(s.Name, s.report(engine.Event{Kind: engine.TurnStart, NoMailInTransit: s.hasNoWaker()}).Text)
	}
	s.report(engine.Event{Kind: engine.TurnEnded}) // whatever turn came before is over
	action := s.report(engine.Event{Kind: engine.CanWake, NoMailInTransit: s.hasNoWaker()})
	if !action.Wake {
		return hook.Block("panetalk: that mail has been read already.")
	}
	s.report(engine.Event{Kind: engine.Working})
	return hook.Context(s.Name, action.Text)
}

func (s step) beforeModel() hook.Answer {
	s.report(engine.Event{Kind: engine.Update, Files: changedInLastStep(s.Transcript)})
	if s.isOwnCall() { // no hook reports the end of other work, such as the person's /compact
		s.report(engine.Event{Kind: engine.Working})
	}
	return hook.Answer{}
}

// isOwnCall reports whether a model call is a step of the agent's turn. A Codex that sends no kind fires hooks only for those.
func (e event) isOwnCall() bool { return e.Kind == "" || e.Kind == "sampling" }

// afterModel does not prove that mail was read, since the call may have been a compaction's. The transcript decides.
func (s step) afterModel() hook.Answer {
	if s.Status == "failed" && s.hasNoWaker() && (s.isOwnCall() || s.Kind == "foreground_compaction") {
		// No event says whether Codex will try again. A waker hears how the turn ends.
		s.report(engine.Event{Kind: engine.Failed, Error: s.Error})
		s.report(engine.Event{Kind: engine.TurnEnded})
	} else {
		s.report(engine.Event{Kind: engine.Update})
	}
	return hook.Answer{}
}

func (s step) dialog() hook.Answer {
	s.report(engine.Event{Kind: engine.Dialog, Asks: hook.Question(s.Tool, s.ToolInput)})
	return hook.Answer{}
}

func (s step) afterTool() hook.Answer {
	s.SetTurnWithoutModel(false)
	action := s.report(engine.Event{Kind: engine.ToolsFinished, Files: s.patchedFiles(), Cwd: s.Cwd})
	return s.withUserLines(hook.Context(s.Name, action.Text))
}

func (s step) stop() hook.Answer {
	if s.LastAnswer != "" { // the event alone does not show that a model call has completed
		s.report(engine.Event{Kind: engine.ModelResponded})
	}
	if action := s.report(engine.Event{Kind: engine.TurnEnding, NoMailInTransit: s.hasNoWaker()}); action.Wake {
		return s.withUserLines(hook.Block(action.Text))
	}
	ended := engine.Event{Kind: engine.TurnEnded, Text: s.LastAnswer}
	if s.hasNoWaker() { // a waker hears of a new name at once
		ended = WithThreadName(ended, s.Session, s.Transcript)
	}
	s.report(ended)
	return s.withUserLines(hook.Answer{})
}

func (s step) interrupted() hook.Answer {
	s.report(engine.Event{Kind: engine.TurnEnded, Stopped: true, NoMailInTransit: s.hasNoWaker()})
	return s.withUserLines(hook.Answer{})
}

func (s step) end() hook.Answer {
	s.takeUserLines()
	if s.backend.Shared() { // any other backend is exiting, or about to attach its next conversation
		s.report(engine.Event{Kind: engine.ConversationClosed})
	}
	return hook.Answer{}
}
