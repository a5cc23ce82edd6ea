package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"panetalk/harness/engine"
)

// A claim is a prompt that may be a person's. A command hook is not told where
// a prompt came from, and the model can schedule one for itself. The transcript
// does say, but only once the hook has returned. So the human turn begins at the
// first tool call, before which nothing can be sent, if the transcript bears it out.
type claim struct {
	Prompt string `json:"prompt"`
	Offset int64  `json:"offset"` // the transcript's length before the prompt
	Due    bool   `json:"due"`    // false while it is queued behind a running step
}

func (s *session) claimFile() string {
	return s.hub.Store().PluginFile("claude-" + filepath.Base(s.Session))
}

func (s *session) dropClaim() { _ = os.Remove(s.claimFile()) }

func (s *session) claim(resting bool) {
	s.dropClaim()
	if !attended() || s.isNudge() || strings.HasPrefix(s.event.Prompt, "<task-notification>") {
		return
	}
	prompt := engine.Event{Kind: engine.Prompt, Text: s.event.Prompt}
	agent, _ := s.Typed(s.event.Prompt)
	if agent != s.Caller { // no program's keys made it
		s.saveClaim(claim{Prompt: s.event.Prompt, Offset: s.transcript.Size(), Due: resting})
		prompt.Topic = s.event.Prompt
	}
	s.report(prompt) // whoever's it is, the turn is not for mail alone
}

func (s *session) saveClaim(c claim) {
	if data, err := json.Marshal(c); err == nil {
		_ = os.WriteFile(s.claimFile(), data, 0o600) // with no claim there is no human turn
	}
}

func (s *session) openClaim() (c claim, ok bool) {
	data, err := os.ReadFile(s.claimFile())
	return c, err == nil && json.Unmarshal(data, &c) == nil
}

// expectClaim is for the moments at which Claude Code takes up a queued prompt. It reports whether there is one.
func (s *session) expectClaim() bool {
	c, ok := s.openClaim()
	if !ok || c.Due {
		return false
	}
	c.Due = true
	s.saveClaim(c)
	return true
}

func (s *session) proveClaim() {
	c, ok := s.openClaim()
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
	s.dropClaim()
}
