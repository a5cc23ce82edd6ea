package gemini

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"panetalk/harness/adapter"
	"panetalk/harness/engine"
)

const promptHook = "BeforeAgent"

// A record is a message, or a change to those before it.
type record struct {
	ID, Type, Model string
	Content         any
	Timestamp       time.Time
	RewindTo        string                       `json:"$rewindTo"`
	Patch           struct{ RemoveIDs []string } `json:"$patch"`
}

func parse(line []byte) (r record) {
	_ = json.Unmarshal(line, &r) // what does not parse has no type
	return r
}

// isAnswer excludes records that Gemini CLI itself writes as the model's, which have no Model.
func (r record) isAnswer() bool { return r.Type == "gemini" && r.Model != "" }

func (r record) text() string {
	text, _ := r.Content.(string)
	return text
}

// transcript treats a rollback as a compaction: Esc and a failed call remove a prompt from the conversation, along with its mail.
func transcript(path string) engine.Transcript {
	var ids []string // of the messages that were parsed
	return engine.Transcript{Path: path, Parse: func(line []byte) engine.Entry {
		r := parse(line)
		switch {
		case r.RewindTo != "":
			return engine.Entry{Compaction: true, Keeps: ids[:max(0, slices.Index(ids, r.RewindTo))]}
		case r.Patch.RemoveIDs != nil:
			removed := func(id string) bool { return slices.Contains(r.Patch.RemoveIDs, id) }
			return engine.Entry{Compaction: true, Keeps: slices.DeleteFunc(slices.Clone(ids), removed)}
		}
		again := slices.Contains(ids, r.ID) // a message is written anew as it grows
		ids = append(ids, r.ID)
		return engine.Entry{ID: r.ID, Input: r.Type == "user", Answer: r.isAnswer() && !again}
	}}
}

// typed relies on the prompt log, since the hook's event is the same for a prompt that a hook or a background job made.
// After /clear it goes on logging under the first conversation's id.
func typed(e adapter.Event, since time.Time) string {
	if e.Name != promptHook {
		return ""
	}
	return adapter.ReadPromptLog(filepath.Join(e.Transcript, "../../logs.json"), e.Session, e.First).Typed(e, since)
}

// outcome reads the transcript, since the hook looks the same after a failed call, and merges all of a turn's answers.
func outcome(e adapter.Event) (facts engine.Event) {
	transcript(e.Transcript).SearchTail(0, func(line []byte) bool {
		switch r := parse(line); {
		case r.isAnswer():
			facts = engine.Event{Text: r.text()}
		case r.Type == "user":
			facts = engine.Event{Error: "the model gave no answer"}
		case r.Type == "error" && facts.Error != "":
			facts.Error = cmp.Or(r.text(), facts.Error)
		}
		return false
	})
	return facts
}

// cancelled finds the line that the screen shows after Esc, or after a dialog was declined.
func cancelled(t engine.Transcript, since time.Time) bool {
	const lastFew = 64 << 10
	return t.Search(max(0, t.Size()-lastFew), 0, func(line []byte) bool {
		if !strings.Contains(string(line), "Request cancelled.") {
			return false
		}
		r := parse(line)
		return r.Type == "info" && r.Timestamp.After(since)
	})
}
