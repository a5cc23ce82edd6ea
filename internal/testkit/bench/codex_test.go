package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
)

// turnStart is the line that Codex stores as a turn begins. A prompt's hook waits for it.
const turnStart = `{"payload":{"type":"task_started","turn_id":"t"}}` + "\n"

// The daemon is a stand-in with Codex's name and arguments, and no mail waits.
// A turn's start and its end change the agent's state, so they are timed as a pair.
func BenchmarkCodexHookWithNoMail(b *testing.B) {
	w := rig.New(b)
	daemon := w.Agent(rig.StandIn{Process: "codex", Args: []string{"app-server", "--managed-daemon"}})
	transcript := w.Write("rollout.jsonl", strings.Repeat("{}\n", 1<<20)+turnStart)
	event := func(name string) string {
		return w.Write(name+".json", fmt.Sprintf(`{"hook_event_name": %q, "session_id": "one", "turn_id": "t", "transcript_path": %q, `+
			`"prompt": "go on", "status": "completed"}`, name, transcript))
	}
	side := func(name string, events []string, argv ...string) Side {
		var inputs []string
		for _, name := range events {
			inputs = append(inputs, event(name))
		}
		return Side{name, func() (took time.Duration) {
			for _, input := range inputs {
				took += daemon.TimeWith(input, 0, argv...)
			}
			return took
		}}
	}
	side("", []string{"UserPromptSubmit"}, "panetalk", "hook", "codex").Run()
	w.Run("panetalk", "roster").OK().Says("busy")
	for _, events := range [][]string{{"PreModelRequest"}, {"PostModelRequest"}, {"PostToolUse"}, {"UserPromptSubmit", "Stop"}} {
		b.Run(strings.Join(events, "+"), func(b *testing.B) {
			Compare(b, 200, 1.5, side("hook", events, "panetalk", "hook", "codex"), side("version", events, "panetalk", "version"))
		})
	}
}
