package waker

import (
	"os"
	"path/filepath"
	"testing"

	"panetalk/plugins/hook"
)

func TestATurnHasEndedOnlyOnceItsEndIsStored(t *testing.T) {
	transcript := hook.Transcript{Path: filepath.Join(t.TempDir(), "rollout.jsonl")}
	const lines = `{"payload":{"type":"task_complete","turn_id":"done"}}
{"payload":{"type":"turn_aborted","turn_id":"stopped"}}
{"payload":{"type":"task_complete","turn_id":"other","last_agent_message":"begun"}}
{"payload":{"type":"task_started","turn_id":"begun"}}
`
	if err := os.WriteFile(transcript.Path, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]bool{"done": true, "stopped": true, "begun": false, "unseen": false} {
		if got := hasEnded(transcript, id); got != want {
			t.Errorf("%s has ended: %v", id, got)
		}
	}
}
