package bench

import (
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
)

// These are the calls that Claude Code makes at every step, with no mail.
func BenchmarkClaudeHook(b *testing.B) {
	for _, call := range []struct{ name, word, fields string }{
		{"PreToolUse", "event", `"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}`},
		{"PostToolBatch", "event", `"hook_event_name":"PostToolBatch"`},
		{"Stop", "event", `"hook_event_name":"Stop"`},
		{"UserPromptSubmit", "event", `"hook_event_name":"UserPromptSubmit","prompt":"go on"`},
		{"mod", "mod", `"version":2,"do":"report","event":{"kind":"tools-finished"}`},
	} {
		b.Run(call.name, func(b *testing.B) {
			w := rig.New(b)
			claude := w.Agent(rig.StandIn{Process: "claude"})
			event := `{"session_id":"one","transcript_path":"` + w.Write("transcript.jsonl", "") + `",` + call.fields + `}`
			claude.Hook(event, "panetalk", "hook", "claude", "start")
			claude.Run("panetalk", "where", "--json").OK().Says(`"steer"`)
			Compare(b, 200, 1.5,
				Side{Name: "hook", Run: func() time.Duration { return claude.Hook(event, "panetalk", "hook", "claude", call.word) }},
				Side{Name: "version", Run: func() time.Duration { return claude.Hook(event, "panetalk", "version") }})
		})
	}
}
