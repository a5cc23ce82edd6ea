// Package hook holds what the command hooks of Claude Code and Codex have in common.
//
// A hook is a short process that reads one event and may print one answer.
// Start with [Run]. Whatever goes wrong, the host must go on as if panetalk were
// not there, so nothing here reports an error: mail that a hook could not hand
// over stays in the hub, where doctor and the receipts show it.
package hook

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"panetalk/hub"
)

// patience bounds a wait for one of the hub's locks, since the host waits too.
const patience = time.Second

// An Event has the fields that both hosts send. Embed it to add a host's own.
type Event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Prompt     string `json:"prompt"`
	Subagent   string `json:"agent_id"`
	Source     string `json:"source"`
}

// Run reads an event, opens the hub, and prints what handle returns, unless that is nil.
// If the hub cannot be opened, an event with a method Unserved(error) any answers for itself.
func Run[E any](in io.Reader, out io.Writer, handle func(*hub.Hub, E) any) {
	defer hub.Recover("a hook") // a panic exits with 2, by which a hook blocks its host
	var event E
	if json.NewDecoder(in).Decode(&event) != nil {
		return
	}
	var answer any
	if h, err := Open(); err == nil {
		answer = handle(h, event)
	} else if event, can := any(event).(interface{ Unserved(error) any }); can {
		answer = event.Unserved(err)
	}
	if answer != nil {
		Print(out, answer)
	}
}

// Open opens the hub silently, and with little patience.
func Open() (*hub.Hub, error) { return hub.Open(hub.Options{Patience: patience}) }

// Print writes a value as one line of JSON.
func Print(out io.Writer, value any) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only a host that has stopped listening fails it
}

// Context is the answer that puts text before the model. It is nil for no text.
func Context(event, text string) any {
	if text == "" {
		return nil
	}
	return map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": event, "additionalContext": text}}
}

// Block is the answer that stops what the host was about to do, and says why.
func Block(reason string) any { return map[string]string{"decision": "block", "reason": reason} }

// Text joins messages as a model is given them, each cut to limit bytes.
func Text(messages []hub.Message, limit int) string {
	texts := make([]string, len(messages))
	for i, message := range messages {
		texts[i] = message.Text(limit)
	}
	return strings.Join(texts, "\n")
}

// IDs returns the ids of messages.
func IDs(messages []hub.Message) []string {
	ids := make([]string, len(messages))
	for i, message := range messages {
		ids[i] = message.ID
	}
	return ids
}
