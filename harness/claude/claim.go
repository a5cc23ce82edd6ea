package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"panetalk/harness/engine"
)

// A unverifiedPrompt is a prompt that may be a person's. A command hook is not told where
// a prompt came from, and the model can schedule one for itself. The transcript
// does say, but only once the hook has returned. So the human turn begins at the
// first tool call, before which nothing can be sent, if the transcript bears it out.
type unverifiedPrompt struct {
	Prompt string `json:"prompt"`
	Offset int64  `json:"offset"` // the transcript's length before the prompt
	Due    bool   `json:"due"`    // false while it is queued behind a running step
}

func (s *session) unverifiedPromptFile() string {
	return s.hub.Store().PluginFile("claude-" + filepath.Base(s.Session))
}

func (s *session) dropUnverifiedPrompt() { _ = os.Remove(s.unverifiedPromptFile()) }

func (s *session) recordUnverifiedPrompt(resting bool) {
	s.dropUnverifiedPrompt()
	if !isInteractive() || s.isWakePrompt() || strings.HasPrefix(s.event.Prompt, "<task-notification>") {
		return
	}
	prompt := engine.Event{Kind: engine.Prompt, Text: s.event.Prompt}
	agent, _ := s.CallersForTypedInput(s.event.Prompt)
	if agent != s.Caller { // no program's keys made it
		s.saveUnverifiedPrompt(unverifiedPrompt{Prompt: s.event.Prompt, Offset: s.transcript.Size(), Due: resting})
		prompt.Topic = s.event.Prompt
	}
	s.report(prompt) // whoever's it is, the turn is not for mail alone
}

func (s *session) saveUnverifiedPrompt(c unverifiedPrompt) {
	if data, err := json.Marshal(c); err == nil {
		_ = os.WriteFile(s.unverifiedPromptFile(), data, 0o600) // with no claim there is no human turn
	}
}

func (s *session) loadUnverifiedPrompt() (c unverifiedPrompt, ok bool) {
	data, err := os.ReadFile(s.unverifiedPromptFile())
	return c, err == nil && json.Unmarshal(data, &c) == nil
}

// markQueuedPromptDue is for the moments at which Claude Code takes up a queued prompt. It reports whether there is one.
func (s *session) markQueuedPromptDue() bool {
	c, ok := s.loadUnverifiedPrompt()
	if !ok || c.Due {
		return false
	}
	c.Due = true
	s.saveUnverifiedPrompt(c)
	return true
}

func (s *session) verifyPrompt() {
	c, ok := s.loadUnverifiedPrompt()
	if !ok || !c.Due {
		return
	}
	proven := false
	s.transcript.Search(c.Offset, flushTimeout, func(line []byte) bool {
		proven = isTyped(line)
		return proven || bytes.Contains(line, []byte(s.ToolCall)) // which is stored after the prompt
	})
	if proven {
		s.report(engine.Event{Kind: engine.Prompt, Text: c.Prompt, Typed: true})
	}
	s.dropUnverifiedPrompt()
}
