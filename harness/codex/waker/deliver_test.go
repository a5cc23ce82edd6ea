package waker

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"panetalk/harness/engine"
)

func TestATurnHasEndedOnlyOnceItsEndIsStored(t *testing.T) {
	transcript := engine.Transcript{Path: filepath.Join(t.TempDir(), "rollout.jsonl")}
	const lines = `{"payload":{"type":"task_complete","turn_id":"done"}}
{"payload":{"type":"turn_aborted","turn_id":"stopped"}}
{"payload":{"type":"task_complete","turn_id":"other","last_agent_message":"begun"}}
{"payload":{"type":"task_started","turn_id":"begun"}}
`
	if err := os.WriteFile(transcript.Path, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]bool{"done": true, "stopped": true, "begun": false, "unseen": false} {
		if got := storedEnd(transcript, id, 0) != nil; got != want {
			t.Errorf("%s has ended: %v", id, got)
		}
	}
}

func TestTheTranscriptSaysHowATurnWentWhileTheListLags(t *testing.T) {
	for end, want := range map[string]turn{
		`"type":"task_complete","error":{"message":"bad key"}`: {"one", "failed", turnError{"bad key"}},
		`"type":"task_complete","error":null`:                  {ID: "one", Status: "completed"},
		`"type":"turn_aborted"`:                                {ID: "one", Status: "interrupted"},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := follower{transcript: engine.Transcript{Path: filepath.Join(t.TempDir(), "rollout.jsonl")}}
			time.AfterFunc(time.Second, func() {
				_ = os.WriteFile(f.transcript.Path, []byte(`{"payload":{"turn_id":"one",`+end+"}}\n"), 0o600)
			})
			for _, look := range []string{"first", "second"} {
				if got := f.endedTurn(turn{ID: "one", Status: "interrupted"}); got != want {
					t.Errorf("%s, at the %s look: %+v", end, look, got)
				}
			}
		})
	}
}

func TestATurnWithNoEndIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := follower{transcript: engine.Transcript{Path: filepath.Join(t.TempDir(), "rollout.jsonl")}}
		listed, start := turn{ID: "killed", Status: "interrupted"}, time.Now()
		for range 2 {
			if got := f.endedTurn(listed); got != listed || time.Since(start) != endTimeout {
				t.Errorf("it is %+v after %v", got, time.Since(start))
			}
		}
	})
}
