// Package hook holds what the command hooks of all harnesses have in common.
//
// A hook is a short process that reads one event and may print one answer.
// Start with [Run]. Whatever goes wrong, the harness must go on as if panetalk were
// not there, so nothing here reports an error: mail that a hook could not hand
// over stays in the hub, where doctor and the receipts show it.
package hook

import (
	"encoding/json"
	"io"
	"strings"
	"time"
	"unicode"

	"panetalk/hub"
	"panetalk/hub/store"
)

// lockTimeout bounds a wait for one of the hub's locks, since the harness waits too.
const lockTimeout = time.Second

// An Event has the fields that all harnesses send. Embed it to add others.
type Event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Prompt     string `json:"prompt"`
	Subagent   string `json:"agent_id"`
	Source     string `json:"source"`
	LastAnswer string `json:"last_assistant_message"`
}

// TalkLine returns what follows the harness's talk command, such as /talk, if a prompt begins with that.
func TalkLine(prompt, word string) (line string, found bool) {
	line, found = strings.CutPrefix(strings.TrimSpace(prompt), word)
	return line, found && (line == "" || strings.IndexFunc(line, unicode.IsSpace) == 0)
}

// Run reads an event, opens the hub, and prints what handle returns, unless that is nil or an empty [Answer].
// If the hub cannot be opened, an event with a method OnHubError(error) any answers for itself.
func Run[E any](in io.Reader, out io.Writer, handle func(*hub.Hub, E) any) {
	defer store.Recover("a hook") // a panic exits with 2, which tells the harness to block the action
	store.WarmUp()
	var event E
	if json.NewDecoder(in).Decode(&event) != nil {
		return
	}
	var answer any
	if h, err := Open(); err == nil {
		answer = handle(h, event)
	} else if event, can := any(event).(interface{ OnHubError(error) any }); can {
		answer = event.OnHubError(err)
	}
	if answer != nil && answer != (Answer{}) {
		Print(out, answer)
	}
}

// Open opens the hub silently, and waits only briefly for its locks.
func Open() (*hub.Hub, error) { return hub.Open(hub.Options{Patience: lockTimeout}) }

// Print writes a value as one line of JSON.
func Print(out io.Writer, value any) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // fails only if the harness has stopped listening
}

// An Answer is what a hook prints, in Claude Code's format, which other harnesses have adopted.
type Answer struct {
	Decision string  `json:"decision,omitempty"`
	Reason   string  `json:"reason,omitempty"`
	Message  string  `json:"systemMessage,omitempty"`
	Output   *Output `json:"hookSpecificOutput,omitempty"`
}

// Output is the part of an [Answer] that depends on the event.
type Output struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext,omitempty"`
	Title   string `json:"sessionTitle,omitempty"`
	// Permission and Why decide on a tool call.
	Permission string `json:"permissionDecision,omitempty"`
	Why        string `json:"permissionDecisionReason,omitempty"`
}

// Context is the answer that adds text to the model's context. For no text it is empty.
func Context(event, text string) Answer {
	if text == "" {
		return Answer{}
	}
	return Answer{Output: &Output{Event: event, Context: text}}
}

// Block is the answer that stops what the harness was about to do, and says why.
func Block(reason string) Answer { return Answer{Decision: "block", Reason: reason} }

// Deny is the answer that stops a tool call, and says why.
func Deny(event, why string) Answer {
	return Answer{Output: &Output{Event: event, Permission: "deny", Why: why}}
}

// Show adds lines for the person, which the model never sees.
func (a Answer) Show(lines ...string) Answer {
	for _, line := range lines {
		a.Message = strings.TrimSpace(a.Message + "\n" + line)
	}
	return a
}
