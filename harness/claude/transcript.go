package claude

import (
	"bytes"
	"encoding/json"
	"time"

	"panetalk/harness/engine"
)

// flushTimeout bounds the wait for Claude Code to write its transcript, which it does about ten
// times a second, and much later on a loaded machine. Only mail in flight is waited for.
const flushTimeout = 6 * time.Second

// transcript is unordered because the mod may add an interrupt in the middle of a model call.
func transcript(path string) engine.Transcript {
	return engine.Transcript{Path: path, Parse: parseEntry, Lag: flushTimeout, Unordered: true}
}

// parseEntry ignores display-only lines, queue records and copies of requests, which do not reach the model on resume.
func parseEntry(line []byte) engine.Entry {
	var entry struct {
		Type, Subtype, UUID string
		ToolUseResult       json.RawMessage
		IsAPIErrorMessage   bool
		CompactMetadata     struct{ PreservedMessages struct{ AllUUIDs []string } }
	}
	_ = json.Unmarshal(line, &entry) // what does not parse has no type
	return engine.Entry{
		ID:         entry.UUID,
		Input:      entry.Type == "attachment" || (entry.Type == "user" && entry.ToolUseResult == nil),
		Answer:     entry.Type == "assistant" && !entry.IsAPIErrorMessage,
		Compaction: entry.Subtype == "compact_boundary",
		Keeps:      entry.CompactMetadata.PreservedMessages.AllUUIDs,
	}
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
