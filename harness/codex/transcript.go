package codex

import (
	"encoding/json"
	"time"

	"panetalk/harness/engine"
)

// writeTimeout is how long Codex is given to store what it was handed, before that counts as dropped.
const writeTimeout = 500 * time.Millisecond

// Transcript returns the record of a conversation. Codex calls a conversation a thread, and its record a rollout.
func Transcript(path string) engine.Transcript {
	return engine.Transcript{Path: path, Parse: parseEntry, Lag: writeTimeout}
}

// parseEntry recognises the agent's own model call by a tool call, or by an answer that was shown to the person.
// A compaction's call stores an assistant's message and a record of usage too, and may fire the same hooks.
func parseEntry(line []byte) engine.Entry {
	var entry struct {
		Type    string
		Payload struct {
			Type, Role, Name string
			Item             struct{ Type string }
		}
	}
	_ = json.Unmarshal(line, &entry) // what does not parse has no type
	switch p := entry.Payload; entry.Type {
	case "response_item":
		return engine.Entry{
			Input:  (p.Type == "message" && p.Role != "assistant") || (p.Type == "function_call_output" && p.Name == ToolName),
			Answer: p.Type == "function_call" || p.Type == "custom_tool_call",
		}
	case "event_msg":
		return engine.Entry{Answer: p.Type == "item_completed" && p.Item.Type == "AgentMessage"}
	}
	return engine.Entry{Compaction: entry.Type == "compacted"}
}
