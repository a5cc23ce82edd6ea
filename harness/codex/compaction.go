package codex

import (
	"encoding/json"
	"slices"

	"panetalk/harness/hook"
	"panetalk/hub"
)

// start has nothing to do but to join, except after a compaction. That sums up mail
// which no model call has had yet, and a summary is not the message.
func (s step) start() any {
	if s.Source != "compact" {
		return nil
	}
	s.transcript().Confirm(s.Conversation, 0)
	unread, _ := s.Unread()
	read := readUnnoticed(s.transcript(), hook.IDs(unread))
	_ = s.Seen(read...) // on failure the next model call gives the receipt
	unread = slices.DeleteFunc(unread, func(m hub.Message) bool { return slices.Contains(read, m.ID) })
	if len(unread) == 0 {
		return nil
	}
	limit := Limit
	if len(hook.Text(unread, Limit)) > Limit {
		limit /= len(unread)
	}
	return hook.Context(s.Name, hook.Text(unread, limit))
}

// readUnnoticed returns the ids that a model call completed with, though no hook gave
// the receipt, as when the turn ran on after its pane was killed. Codex stores a record
// of usage for each completed call, and the last before a compaction may be its own.
func readUnnoticed(transcript hook.Transcript, ids []string) (read []string) {
	calls := map[string]int{} // since each was stored
	transcript.SearchTurn(0, func(line []byte) bool {
		var entry struct{ Type string }
		_ = json.Unmarshal(line, &entry) // what does not parse has no type
		for _, id := range ids {
			count, stored := calls[id]
			switch {
			case entry.Type == "compacted":
				delete(calls, id)
			case entry.Type == "response_item" && hook.HasHeader(line, id):
				calls[id] = count
			case entry.Type == "token_usage_record" && stored:
				if calls[id]++; count == 1 && !slices.Contains(read, id) {
					read = append(read, id)
				}
			}
		}
		return len(read) == len(ids)
	})
	return read
}
