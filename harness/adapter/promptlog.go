package adapter

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"
)

// JustTyped is the longest delay between a prompt being logged and the harness processing it.
const JustTyped = 10 * time.Second

// A PromptLog is one conversation's part of the prompt log, which only the harness's terminal UI writes.
type PromptLog []LoggedPrompt

// A LoggedPrompt is a prompt as it was typed.
type LoggedPrompt struct {
	SessionID, Message string
	Timestamp          time.Time
}

// ReadPromptLog reads a logs.json. One that cannot be read is empty, and so proves nothing.
func ReadPromptLog(path string, conversations ...string) (log PromptLog) {
	data, _ := os.ReadFile(path)
	_ = json.Unmarshal(data, &log)
	return slices.DeleteFunc(log, func(p LoggedPrompt) bool { return !slices.Contains(conversations, p.SessionID) })
}

// Typed returns the text, typed after since, that produced the event's prompt, or "".
// A command or a mention of a file is expanded before the hook sees it.
func (log PromptLog) Typed(e Event, since time.Time) string {
	if len(log) == 0 {
		return ""
	}
	last := log[len(log)-1]
	expanded := (strings.HasPrefix(last.Message, "/") || strings.Contains(last.Message, "@")) && e.At.Sub(last.Timestamp) < JustTyped
	if last.Timestamp.After(since) && (strings.HasPrefix(e.Prompt, last.Message) || expanded) {
		return last.Message
	}
	return ""
}
