package qwen

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"panetalk/harness/adapter"
	"panetalk/harness/engine"
)

const (
	joinedPrompt = "mid_turn_user_message"
	promptHook   = "UserPromptSubmit"
	// writeTimeout is how long Qwen Code is given to store what it was handed.
	writeTimeout = 4 * time.Second
	noAnswer     = "[no response text]"
)

type record struct {
	UUID, Type, Subtype, Cwd, SessionID string
	Message                             struct {
		Parts []struct {
			Text    string
			Thought bool
		}
	}
	Timestamp     time.Time
	SystemPayload struct {
		DisplayText, CustomTitle, TitleSource string
		Info                                  struct{ TriggerReason string }
	}
}

// text returns the record's first text part, skipping the model's thoughts.
func (r record) text() string {
	for _, part := range r.Message.Parts {
		if !part.Thought {
			return part.Text
		}
	}
	return ""
}

func parse(line []byte) (r record) {
	_ = json.Unmarshal(line, &r) // what does not parse has no type
	return r
}

// transcript allows for two things that Qwen Code does not store plainly. An automatic compaction comes after the input that it makes
// room for, and leaves that input out of the summary. And Esc can take a prompt back, with all input before it that had no answer.
func transcript(path string) engine.Transcript {
	var (
		opener  record   // the prompt or wake that began the input which has had no answer
		pending []string // that input
	)
	return engine.Transcript{Path: path, Lag: writeTimeout, Parse: func(line []byte) engine.Entry {
		r := parse(line)
		entry := engine.Entry{ID: r.UUID, Input: r.Type == "user" || r.Type == "tool_result", Answer: r.Type == "assistant"}
		switch {
		case r.Subtype == "chat_compression" && r.SystemPayload.Info.TriggerReason == "manual":
			entry.Compaction = true
		case r.Subtype == "chat_compression":
			entry.Compaction, entry.Keeps = true, pending
		case entry.Answer:
			opener, pending = record{}, nil
		case r.Type == "user" && r.Subtype != joinedPrompt:
			entry.Compaction = opener.Type == "user" && opener.Subtype == "" && withdrawn(path, opener)
			opener, pending = r, []string{r.UUID}
		case entry.Input:
			pending = append(pending, r.UUID)
		}
		return entry
	}}
}

// promptLog is found from the transcript, which is in projects/NAME/chats.
func promptLog(transcript, cwd, conversation string) adapter.PromptLog {
	project := fmt.Sprintf("%x", sha256.Sum256([]byte(cwd)))
	return adapter.ReadPromptLog(filepath.Join(transcript, "../../../../tmp", project, "logs.json"), conversation)
}

// withdrawn reports whether a prompt was taken back. Only the prompt log shows that.
func withdrawn(path string, prompt record) bool {
	return !slices.ContainsFunc(promptLog(path, prompt.Cwd, prompt.SessionID), func(logged adapter.LoggedPrompt) bool {
		age := prompt.Timestamp.Sub(logged.Timestamp)
		return age >= 0 && age < adapter.JustTyped && logged.Message == cmp.Or(prompt.SystemPayload.DisplayText, prompt.text())
	})
}

// last returns the newest record of a subtype.
func last(path, subtype string) (found record) {
	transcript(path).SearchTail(0, func(line []byte) bool {
		if bytes.Contains(line, []byte(subtype)) {
			if r := parse(line); r.Subtype == subtype {
				found = r
			}
		}
		return false
	})
	return found
}

// typed has three sources. The hook leaves out a prompt that was recalled, or typed in Vim mode, which the log
// of prompts has. One that is typed during a turn fires no hook, and shows only in the transcript.
func typed(e adapter.Event, since time.Time) string {
	if e.Name != promptHook {
		awaitAnswer(e, since)
		if r := last(e.Transcript, joinedPrompt); r.Timestamp.After(since) {
			return r.SystemPayload.DisplayText
		}
		return ""
	}
	if e.Submitted != "" && inbox(e) != "" { // a headless run has the field too, but no inbox
		return e.Submitted
	}
	return promptLog(e.Transcript, e.Cwd, e.Session).Typed(e, since)
}

// awaitAnswer waits until the answer that caused a tool's hook or a Stop is stored, and so all that came before it.
func awaitAnswer(e adapter.Event, since time.Time) {
	if t := transcript(e.Transcript); t.Size() > 0 {
		t.SearchTail(writeTimeout, func(line []byte) bool {
			if e.Tool != "" {
				return bytes.Contains(line, []byte(e.ID))
			}
			if !bytes.Contains(line, []byte(`"type":"assistant"`)) || bytes.Contains(line, []byte(`"functionCall":`)) {
				return false
			}
			r := parse(line)
			return r.Timestamp.After(since) && strings.Contains(e.LastAnswer, strings.TrimSpace(r.text()))
		})
	}
}

func outcome(e adapter.Event) (facts engine.Event) {
	if e.LastAnswer != noAnswer {
		facts.Text = e.LastAnswer
	}
	if title := last(e.Transcript, "custom_title").SystemPayload; title.TitleSource == "auto" {
		facts.Title = title.CustomTitle
	} else {
		facts.Name = title.CustomTitle
	}
	return facts
}
