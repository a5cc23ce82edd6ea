package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"panetalk/harness/engine"
)

// An unverifiedPrompt is a prompt that may be a person's. A command hook is not told where a prompt came from,
// and the model can schedule one for itself. The transcript does say, but only once the hook has returned. So
// if the transcript confirms it, the human turn begins at the first tool call. Nothing can be sent before that.
type unverifiedPrompt struct {
	Prompt  string `json:"prompt"`
	Offset  int64  `json:"offset"`  // the transcript's length before the prompt
	Started bool   `json:"started"` // false while it is queued behind a running step
}

func (s *session) unverifiedPromptFile() string {
	return s.hub.Store().PluginFile("claude-" + filepath.Base(s.Session))
}

func (s *session) dropUnverifiedPrompt() { _ = os.Remove(s.unverifiedPromptFile()) }

func (s *session) recordUnverifiedPrompt(idle bool) {
	s.dropUnverifiedPrompt()
	if !isInteractive() || s.isWakePrompt() || strings.HasPrefix(s.event.Prompt, "<task-notification>") {
		return
	}
	prompt := engine.Event{Kind: engine.Prompt, Text: s.event.Prompt}
	agent, _ := s.CallersForTypedInput(s.event.Prompt)
	if agent != s.Caller { // it was not typed by a program
		s.saveUnverifiedPrompt(unverifiedPrompt{Prompt: s.event.Prompt, Offset: s.transcript.Size(), Started: idle})
		prompt.Topic = s.event.Prompt
	}
	s.report(prompt) // whoever sent it, the turn is not for mail alone
}

func (s *session) saveUnverifiedPrompt(p unverifiedPrompt) {
	if data, err := json.Marshal(p); err == nil {
		_ = os.WriteFile(s.unverifiedPromptFile(), data, 0o600) // if it is not saved, there is no human turn
	}
}

func (s *session) loadUnverifiedPrompt() (p unverifiedPrompt, ok bool) {
	data, err := os.ReadFile(s.unverifiedPromptFile())
	return p, err == nil && json.Unmarshal(data, &p) == nil
}

// markQueuedPromptStarted is called whenever Claude Code would start on a queued prompt. It reports whether there is one.
func (s *session) markQueuedPromptStarted() bool {
	p, ok := s.loadUnverifiedPrompt()
	if !ok || p.Started {
		return false
	}
	p.Started = true
	s.saveUnverifiedPrompt(p)
	return true
}

func (s *session) verifyPrompt() {
	p, ok := s.loadUnverifiedPrompt()
	if !ok || !p.Started {
		return
	}
	proven := false
	s.transcript.Search(p.Offset, flushTimeout, func(line []byte) bool {
		proven = isTyped(line)
		return proven || bytes.Contains(line, []byte(s.ToolCall)) // which is stored after the prompt
	})
	if proven {
		s.report(engine.Event{Kind: engine.Prompt, Text: p.Prompt, Typed: true})
	}
	s.dropUnverifiedPrompt()
}
