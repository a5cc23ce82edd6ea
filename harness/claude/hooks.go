package claude

import (
	"cmp"
	"strings"

	"panetalk/harness/engine"
	"panetalk/harness/hook"
	"panetalk/harness/talk"
	"panetalk/hub"
)

const (
	// hookLimit is a little under the 10,000 characters past which a hook's text is swapped for a file's path.
	hookLimit = 9500
	talkSkill = "panetalk:talk"
	// toolPrefix is what Claude Code puts before the names of the plugin's tools.
	toolPrefix = "mcp__plugin_panetalk_panetalk"
)

// fromHook answers a command hook.
func (s *session) fromHook() any {
	switch {
	case s.Subagent != "":
		if files := s.editedFiles(); len(files) > 0 && !s.modIsRunning() && s.reopen(false) == nil {
			s.report(engine.Event{Kind: engine.Update, Files: files, Cwd: s.Cwd})
		}
		return nil
	case s.Name == "SessionEnd":
		s.dropUnverifiedPrompt()
		s.forgetMod()
		return nil
	case s.Name == "PermissionRequest" && s.reopen(s.modIsRunning()) == nil:
		s.report(engine.Event{Kind: engine.Dialog, Asks: hook.Question(s.Tool, s.ToolInput)})
		return nil
	case s.modIsRunning() || s.reopen(false) != nil:
		return nil
	}
	switch s.Name {
	case "UserPromptSubmit":
		return s.prompted()
	case "UserPromptExpansion":
		return s.talk()
	case "PreToolUse":
		s.verifyPrompt()
		s.report(engine.Event{Kind: engine.Working})
		s.report(engine.Event{Kind: engine.ModelResponded}) // hooks deliver mail only between model calls
	case "PreCompact":
		s.report(engine.Event{Kind: engine.Working})
	case "PostToolBatch":
		s.markQueuedPromptStarted()
		step := engine.Event{Kind: engine.ToolsFinished, NoMailInTransit: true, Files: s.editedFiles(), Cwd: s.Cwd}
		return s.context(s.report(step)).Show(talk.Outgoing(s.Conversation))
	case "Stop":
		return s.stop().Show(talk.Outgoing(s.Conversation))
	case "StopFailure":
		s.report(engine.Event{Kind: engine.Failed, Error: cmp.Or(s.LastAnswer, s.Error)})
		s.report(engine.Event{Kind: engine.TurnEnded})
	}
	return nil
}

// stop ends the turn, unless there is mail to continue it with. Claude Code itself shows a Stop hook's context.
func (s *session) stop() hook.Answer {
	s.report(engine.Event{Kind: engine.ModelResponded})
	if action := s.report(engine.Event{Kind: engine.TurnEnding}); action.Wake {
		return hook.Context(s.Name, action.Text)
	}
	s.report(engine.Event{Kind: engine.TurnEnded, Text: s.LastAnswer})
	if s.markQueuedPromptStarted() {
		s.report(engine.Event{Kind: engine.Prompt}) // a queued prompt begins its turn with no hook
	}
	return hook.Answer{}
}

// start joins the conversation, unless the mod has, and guards its shell either way.
func (s *session) start() any {
	if s.Source == "resume" {
		s.forgetMod() // left by a Claude Code that crashed
	}
	if err := s.reopen(s.modIsRunning()); err != nil {
		return hook.Answer{Message: "panetalk: this agent gets no mail: " + err.Error()}
	}
	mark(s.Address())
	return nil
}

// prompted runs for every prompt, whether from the person, the wait hook, a schedule or a finished task.
func (s *session) prompted() any {
	if word, _, _ := strings.Cut(s.event.Prompt, " "); word == "/talk" || word == "/"+talkSkill {
		return nil // the expansion hook follows, and in most cases no turn does
	}
	idle := s.state() == hub.Idle
	s.recordUnverifiedPrompt(idle)
	switch {
	case s.isWakePrompt():
		action := s.report(engine.Event{Kind: engine.CanWake})
		if !action.Wake {
			return hook.Block("panetalk: the mail has been read already.")
		}
		s.report(engine.Event{Kind: engine.Working})
		return s.titled(s.context(action), action)
	case idle:
		s.report(engine.Event{Kind: engine.Working})
		return s.context(s.report(engine.Event{Kind: engine.TurnStart, NoMailInTransit: true}))
	}
	return nil // the prompt is only queued, and the running model call would not see anything added now
}

func (e event) isWakePrompt() bool {
	return strings.HasPrefix(e.Prompt, "<") && strings.Contains(e.Prompt, wakePrompt)
}

// context returns the answer that gives an action's mail to the model, and shows it to the person.
func (s *session) context(action engine.Action) hook.Answer {
	answer := hook.Context(s.Name, action.Text)
	for _, message := range action.Mail {
		answer = answer.Show("panetalk: " + summaryLine(message))
	}
	return answer
}

// talk runs /talk in place of its skill. Claude Code expands that skill only for the person, but gives a
// hook no proof that it was typed. So commands that only a person may use must be run in their terminal.
func (s *session) talk() any {
	if s.Command != talkSkill {
		return nil
	}
	session := talk.Session{Caller: s.Caller, Conversation: s.Conversation, Limit: hookLimit}
	if session.IsControl(s.Arguments) {
		return hook.Block("panetalk: with mods off, Claude Code cannot prove who typed this. Run it in a terminal of your own: panetalk " + s.Arguments)
	}
	result := session.Command(s.Arguments, isInteractive())
	if result.Prompt != "" {
		s.dropUnverifiedPrompt() // the turn is recorded already
		return hook.Context(s.Name, result.Prompt).Show(result.Text)
	}
	return hook.Block(result.Text)
}
