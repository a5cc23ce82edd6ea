package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
)

// A turn is the hooks that Codex runs for a prompt, one patch and an answer. The daemon is a stand-in.
// The peer gets events of the same size that give the hub nothing to record.
func BenchmarkRecordingActivity(b *testing.B) {
	turn := func(name string, records bool, pastSteps int) Side {
		w := rig.New(b)
		daemon := w.Agent(rig.StandIn{Process: "codex", Args: []string{"app-server", "--managed-daemon"}})
		const step = `{"payload":{"type":"function_call"}}` + "\n" + `{"payload":{"type":"function_call_output"}}` + "\n"
		transcript := w.Write("rollout.jsonl", strings.Repeat(step, pastSteps)+turnStart+step+step)
		prompt, tool, answer := "", "apply_patch", "last_assistant_message"
		if !records {
			prompt, tool, answer = "/x ", "other_tool", "some_other_long_field"
		}
		round := 0
		return Side{name, func() (took time.Duration) {
			round++ // so that each turn has a new title and another file
			for _, fields := range []string{
				fmt.Sprintf(`"UserPromptSubmit", "prompt": "%sfix the csv export, part %d"`, prompt, round),
				`"PreModelRequest"`, `"PostModelRequest"`,
				fmt.Sprintf(`"PostToolUse", "tool_name": %q, "tool_input": {"command": "*** Add File: %d.go"}, `+
					`"tool_response": "Success. Updated the following files"`, tool, round%30),
				`"PreModelRequest"`, `"PostModelRequest"`,
				fmt.Sprintf(`"Stop", %q: %q`, answer, strings.Repeat("An answer. ", 200)),
			} {
				event := fmt.Sprintf(`{"session_id": "one", "turn_id": "t", "cwd": %q, "transcript_path": %q, "hook_event_name": %s}`,
					w.Dir, transcript, fields)
				took += daemon.TimeWith(w.Write("event.json", event), 0, "panetalk", "hook", "codex")
			}
			if round == 1 && records {
				w.Run("panetalk", "roster", "--json").OK().Says("fix the csv export", "1.go")
			}
			return took
		}}
	}
	b.Run("turn", func(b *testing.B) {
		Compare(b, 80, 1.1, turn("recording", true, 100), turn("with nothing to record", false, 100))
	})
	b.Run("long", func(b *testing.B) {
		Compare(b, 40, 1.1, turn("after 500,000 steps", true, 500_000), turn("after 50,000", true, 50_000))
	})
}
