package codex

import (
	"os"
	"path/filepath"
	"strings"

	"panetalk/hub"
	"panetalk/internal/render"
)

// userLinesFile holds a line about each message until a hook can show it. Codex does not show the
// person the mail that its model gets, and displays the output of only some hooks.
func (s step) userLinesFile() string {
	return s.Hub().Store().PluginFile("codex-" + filepath.Base(s.Address()))
}

// queueNoticesForPerson stores a line for each message. Failing to store one does not affect delivery.
func (s step) queueNoticesForPerson(messages []hub.Message) {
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

// takeUserLines returns the queued lines and removes them.
func (s step) takeUserLines() string {
	lines, err := os.ReadFile(s.userLinesFile())
	if err != nil || os.Remove(s.userLinesFile()) != nil {
		return ""
	}
	return strings.TrimSpace(string(lines))
}
