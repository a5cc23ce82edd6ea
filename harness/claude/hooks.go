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
		if files := s.editedFiles(); len(files) > 0 && !s.modLives() && s.reopen(false) == nil {
			s.report(engine.Event{Kind: engine.Check, Files: files, Cwd: s.Cwd})
		}
		return nil
	case s.Name == "SessionEnd":
		s.dropUnverifiedPrompt()
		s.forgetMod()
		return nil
	case s.Name == "PermissionRequest" && s.reopen(s.modLives()) == nil:
		s.report(engine.Event{Kind: engine.Dialog, Asks: hook.Question(s.Tool, s.ToolInput)})
		return nil
	case s.modLives() || s.reopen(false) != nil:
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
		s.report(engine.Event{Kind: engine.ModelResponded}) // hooks hand mail over only between model calls
	case "PreCompact":
		s.report(engine.Event{Kind: engine.Working})
	case "PostToolBatch":
		s.markQueuedPromptDue()
		step := engine.Event{Kind: engine.Step, NothingPending: true, Files: s.editedFiles(), Cwd: s.Cwd}
		return s.context(s.report(step)).Show(talk.Outgoing(s.Conversation))
	case "Stop":
		return s.stop().Show(talk.Outgoing(s.Conversation))
	case "StopFailure":
		s.report(engine.Event{Kind: engine.Failed, Error: cmp.Or(s.LastAnswer, s.Error)})
		s.report(engine.Event{Kind: engine.TurnEnded})
	}
	return nil
}

// stop ends the turn, unless there is mail to go on with. Claude Code shows a Stop hook's context by itself.
func (s *session) stop() hook.Answer {
	s.report(engine.Event{Kind: engine.ModelResponded})
	if action := s.report(engine.Event{Kind: engine.TurnEnding}); action.Wake {
		return hook.Context(s.Name, action.Text)
	}
	s.report(engine.Event{Kind: engine.TurnEnded, Text: s.LastAnswer})
	if s.markQueuedPromptDue() {
		s.report(engine.Event{Kind: engine.Prompt}) // a queued prompt begins its turn with no hook
	}
	return hook.Answer{}
}

// start joins the conversation, unless the mod has, and guards its shell either way.
func (s *session) start() any {
	if s.Source == "resume" {
		s.forgetMod() // of a Claude Code that crashed
	}
	if err := s.reopen(s.modLives()); err != nil {
		return hook.Answer{Message: "panetalk: this agent gets no mail: " + err.Error()}
	}
	mark(s.Address())
	return nil
}

// prompted runs for every prompt: the person's, the waiter's, a schedule's, a finished task's.
func (s *session) prompted() any {
	if word, _, _ := strings.Cut(s.event.Prompt, " "); word == "/talk" || word == "/"+talkSkill {
		return nil // the expansion hook follows, and in most cases no turn does
	}
	resting := s.state() == hub.Idle
	s.recordUnverifiedPrompt(resting)
	switch {
	case s.isWakePrompt():
		action := s.report(engine.Event{Kind: engine.CanWake})
		if !action.Wake {
			return hook.Block("panetalk: the mail has been read already.")
		}
		s.report(engine.Event{Kind: engine.Working})
		return s.titled(s.context(action), action)
	case resting:
		s.report(engine.Event{Kind: engine.Working})
		return s.context(s.report(engine.Event{Kind: engine.TurnStart, NothingPending: true}))
	}
	return nil // it is only queued, and the model call under way will not carry what is added now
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

// talk carries out /talk in place of its skill. Claude Code expands that skill
// for nobody but the person, yet tells a hook nothing of the keyboard, so the
// person's controls are left to their terminal.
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
