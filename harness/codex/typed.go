package codex

import (
	"bytes"
	"encoding/json"
	"time"

	"panetalk/harness/engine"
)

// justTyped is how long after a prompt is written to Codex's history its hook may run.
const justTyped = 10 * time.Second

// typed reports whether the prompt came from the keyboard. The hook's event is the same for one
// that `codex queue` or another thread put in. But only the keyboard's are written to
// the prompt history, which can be turned off; and the transcript says what began each turn.
func (s step) typed() bool {
	if !s.backend.IsInteractive() {
		return false
	}
	if s.inHistory() {
		return true
	}
	trigger := s.turnTrigger()
	return trigger == "" || trigger == "user" || s.midTurn() // a queued prompt waits for a turn of its own
}

func (s step) inHistory() bool {
	return engine.Transcript{Path: Home("history.jsonl")}.SearchNewest(0, func(line []byte) bool {
		var entry struct {
			Session string `json:"session_id"`
			At      int64  `json:"ts"`
			Text    string `json:"text"`
		}
		return bytes.Contains(line, []byte(s.Session)) && json.Unmarshal(line, &entry) == nil &&
			entry.Session == s.Session && entry.Text == s.event.Prompt && time.Since(time.Unix(entry.At, 0)) < justTyped
	})
}

// turnTrigger returns what began this turn, or "" if this Codex does not say.
func (s step) turnTrigger() string {
	var entry struct {
		Payload struct {
			Turn        string `json:"turn_id"`
			Attribution struct {
				Trigger string `json:"turn_trigger"`
			} `json:"turn_attribution"`
		} `json:"payload"`
	}
	found := Transcript(s.Transcript).SearchNewest(writeTimeout, func(line []byte) bool {
		return bytes.Contains(line, []byte(`"type":"task_started"`)) && bytes.Contains(line, []byte(s.Turn)) &&
			json.Unmarshal(line, &entry) == nil && entry.Payload.Turn == s.Turn
	})
	if !found {
		return ""
	}
	return entry.Payload.Attribution.Trigger
}
