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
		if got := hasEnded(transcript, id, 0); got != want {
			t.Errorf("%s has ended: %v", id, got)
		}
	}
}

func TestAFailedTurnIsNotTakenForAnInterruptedOne(t *testing.T) {
	f := follower{transcript: hook.Transcript{Path: filepath.Join(t.TempDir(), "rollout.jsonl")}}
	last := f.endedTurn(func() turn {
		if f.transcript.Size() > 0 {
			return turn{ID: "one", Status: "failed"}
		}
		go func() { // Codex stores the end only after it was asked
			_ = os.WriteFile(f.transcript.Path, []byte(`{"payload":{"type":"task_complete","turn_id":"one"}}`+"\n"), 0o600)
		}()
		return turn{ID: "one", Status: "interrupted"}
	})
	if last.Status != "failed" {
		t.Errorf("the turn is %s", last.Status)
	}
}
