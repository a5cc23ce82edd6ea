package codex

import (
	"encoding/json"
	"slices"

	"panetalk/hub"
	"panetalk/plugins/hook"
)

// start has nothing to do but to join, except after a compaction. That sums up mail
// which no model call has had yet, and a summary is not the message.
func (s step) start() any {
	if s.Source != "compact" {
		return nil
	}
	s.transcript().Confirm(s.Conversation, 0)
	unread, _ := s.Unread()
	unread = slices.DeleteFunc(unread, func(m hub.Message) bool {
		read := wasRead(s.transcript(), m.ID)
		if read {
			_ = s.Seen(m.ID) // on failure the next model call gives the receipt
		}
		return read
	})
	if len(unread) == 0 {
		return nil
	}
	limit := Limit
	if len(hook.Text(unread, Limit)) > Limit {
		limit /= len(unread)
	}
	return hook.Context(s.Name, hook.Text(unread, limit))
}

// wasRead reports whether a model call completed with a message, though no hook gave
// the receipt, as when the turn ran on after its pane was killed. Codex stores a record
// of usage for each completed call, and the last before a compaction may be its own.
func wasRead(transcript hook.Transcript, id string) bool {
	stored, calls := false, 0
	found, _ := transcript.Search(max(0, transcript.Size()-TurnTail), 0, func(line []byte) bool {
		var entry struct{ Type string }
		_ = json.Unmarshal(line, &entry) // what does not parse has no type
		switch {
		case entry.Type == "compacted":
			stored, calls = false, 0
		case entry.Type == "response_item" && hook.HasHeader(line, id):
			stored = true
		case entry.Type == "token_usage_record" && stored:
			calls++
		}
		return calls > 1
	})
	return found
}
