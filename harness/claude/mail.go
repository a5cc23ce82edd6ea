package claude

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"panetalk/harness/hook"
	"panetalk/hub"
)

// nudge starts a turn. The mail itself goes beside it, so that it is never stored as a prompt.
const nudge = "You have new panetalk mail."

func transcript(path string) hook.Transcript {
	return hook.Transcript{Path: path, Counts: func(line []byte) bool {
		var entry struct{ Type string }
		// A line for the screen, a queue's record and a request's copy do not reach the model on resume.
		return json.Unmarshal(line, &entry) == nil && entry.Type != "system" && entry.Type != "queue-operation" && !strings.HasPrefix(entry.Type, "api-request")
	}}
}

// isTyped reports whether a line of the transcript is a prompt that Claude Code took from the keyboard.
func isTyped(line []byte) bool {
	type origin struct{ Kind string }
	var entry struct {
		Origin     origin
		Attachment struct{ Origin origin } // typed during a turn
	}
	return bytes.Contains(line, []byte(`"human"`)) && json.Unmarshal(line, &entry) == nil &&
		(entry.Origin.Kind == "human" || entry.Attachment.Origin.Kind == "human")
}

// recall puts mail that was handed over, and is not in the transcript, back in
// the queue. Call it only when nothing can still be on its way there.
func (s *session) recall(wait time.Duration) {
	_ = s.Lost(s.transcript.Confirm(s.Conversation, wait)...) // the next call tries again
}

// unread returns the mail that is in the conversation, and that no model call has completed with.
func (s *session) unread() []hub.Message {
	messages, _ := s.Unread()
	return messages
}

// shown is the one line by which the person sees a message.
func shown(message hub.Message) string {
	const longest = 400
	body := []rune(strings.Join(strings.Fields(fmt.Sprintf("%.*s", 4*longest, message.Subject+" "+message.Body)), " "))
	if len(body) > longest {
		body = append(body[:longest], '…')
	}
	return fmt.Sprintf("from %s · %s · %s: %s", message.FromName, message.Priority, message.ID, hub.Inert(string(body)))
}

func wakes(messages []hub.Message) bool {
	return slices.ContainsFunc(messages, func(m hub.Message) bool { return hub.Wakes(m.Priority) })
}
