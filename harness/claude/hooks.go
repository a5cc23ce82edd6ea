package claude

import (
	"cmp"
	"os"
	"strings"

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
		return s.keepSubagentOut()
	case s.Name == "SessionEnd":
		s.dropClaim()
		s.forgetMod()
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
		s.proveClaim()
		s.set(hub.Busy)
		s.modelAnswered()
	case "PermissionRequest":
		s.set(hub.Waiting)
	case "PreCompact":
		s.set(hub.Busy)
	case "PostToolBatch":
		s.set(hub.Busy)
		s.expectClaim()
		s.recall(flush)
		return s.hand(hub.Steering)
	case "Stop":
		return s.stop()
	case "StopFailure":
		s.transcript.Confirm(s.Conversation, flush)
		_ = s.Failed(s.failure(), hook.IDs(s.unread())...)
		s.set(hub.Idle)
	}
	return nil
}

// stop ends the turn, unless there is mail to go on with.
func (s *session) stop() any {
	s.modelAnswered()
	if answer := s.hand(hub.Advisory); answer != nil {
		return answer
	}
	if s.set(hub.Idle); s.expectClaim() {
		s.set(hub.Busy) // a queued prompt begins its turn with no hook
	}
	return nil
}

func (e event) failure() string { return cmp.Or(e.LastWords, e.Error) }

// start joins the conversation, unless the mod has, and guards its shell either way.
func (s *session) start() any {
	if s.Source == "resume" {
		s.forgetMod() // of a Claude Code that crashed
	}
	if err := s.reopen(s.modLives()); err != nil {
		return map[string]string{"systemMessage": "panetalk: this agent gets no mail: " + err.Error()}
	}
	mark(s.Address())
	return nil
}

// keepSubagentOut refuses a subagent the mailbox: what it read there, its parent would never get.
func (s *session) keepSubagentOut() any {
	command, _ := s.ToolInput.Command.(string)
	reads := (s.Tool == toolPrefix+"__talk_inbox" && s.ToolInput.ID == nil) ||
		(s.Tool == "Bash" && strings.HasPrefix(command, "panetalk inbox") && !strings.Contains(command, "--peek"))
	if s.Name != "PreToolUse" || !reads {
		return nil
	}
	return map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName": s.Name, "permissionDecision": "deny",
		"permissionDecisionReason": "panetalk mail is for the main conversation, which gets it by itself. To look without taking it: panetalk inbox --peek",
	}}
}

// prompted runs for every prompt: the person's, the waiter's, a schedule's, a finished task's.
func (s *session) prompted() any {
	if word, _, _ := strings.Cut(s.event.Prompt, " "); word == "/talk" || word == "/"+talkSkill {
		return nil // the expansion hook follows, and in most cases no turn does
	}
	resting := s.state() == hub.Idle
	s.claim(resting)
	switch {
	case s.isNudge():
		answer := s.hand(hub.Info)
		if answer == nil && !wakes(s.unread()) {
			return hook.Block("panetalk: the mail has been read already.")
		}
		s.set(hub.Busy)
		return answer
	case resting:
		s.set(hub.Busy)
		s.recall(flush)
		return s.hand(hub.Info)
	}
	return nil // it is only queued, and the model call under way will not carry what is added now
}

func (e event) isNudge() bool {
	return strings.HasPrefix(e.Prompt, "<") && strings.Contains(e.Prompt, nudge)
}

// hand returns the answer that gives mail to the model, or nil for no mail.
func (s *session) hand(least string) any {
	messages, _ := s.Take(least, hookLimit) // what cannot be taken stays queued
	if len(messages) == 0 {
		return nil
	}
	s.forgetClaimsWords()
	lines := make([]string, len(messages))
	for i, message := range messages {
		lines[i] = "panetalk: " + shown(message)
	}
	answer, _ := hook.Context(s.Name, hook.Text(messages, hookLimit)).(map[string]any)
	if s.Name != "Stop" { // whose context is on the screen in any case
		answer["systemMessage"] = strings.Join(lines, "\n")
	}
	return answer
}

// modelAnswered marks mail as read. It is handed over only between model calls, so this one had all of it.
func (s *session) modelAnswered() {
	astray := s.transcript.Confirm(s.Conversation, flush)
	seen := s.unread()
	if len(astray) > 0 {
		if _, err := os.Stat(s.Transcript); err != nil { // the session is not stored at all
			seen = append(seen, astray...)
		}
	}
	_ = s.Seen(hook.IDs(seen)...) // the next call tries again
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
	result := session.Command(s.Arguments, attended())
	if result.Prompt != "" {
		return hook.Context(s.Name, result.Prompt)
	}
	return hook.Block(result.Text)
}
