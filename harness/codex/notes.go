package codex

import (
	"os"
	"path/filepath"
	"strings"

	"panetalk/hub"
	"panetalk/internal/render"
)

// Codex shows the person nothing of the mail that its model gets, and lets only
// some hooks speak. So a line for each message waits in a file for the next of those.
func (s step) userLinesFile() string {
	return s.Hub().Store().PluginFile("codex-" + filepath.Base(s.Address()))
}

// queueUserLines keeps a line for each message. A line that cannot be kept costs no mail.
func (s step) queueUserLines(messages []hub.Message) {
	if len(messages) == 0 {
		return
	}
	lines, _ := os.ReadFile(s.userLinesFile())
	for _, m := range messages {
		lines = append(lines, "panetalk: from "+m.FromName+" · "+m.Priority+" · "+m.ID+" · "+render.Gist(m)+"\n"...)
	}
	_ = os.MkdirAll(filepath.Dir(s.userLinesFile()), 0o700)
	_ = os.WriteFile(s.userLinesFile(), lines, 0o600)
}

// takeUserLines returns the lines that wait, once.
func (s step) takeUserLines() string {
	lines, err := os.ReadFile(s.userLinesFile())
	if err != nil || os.Remove(s.userLinesFile()) != nil {
		return ""
	}
	return strings.TrimSpace(string(lines))
}
