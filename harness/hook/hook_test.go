package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"

	"panetalk/hub"
)

func TestRunSaysNothingOfTrouble(t *testing.T) {
	t.Setenv("PANETALK_HOME", t.TempDir())
	run := func(input string) string {
		var out bytes.Buffer
		Run(strings.NewReader(input), &out, func(_ *hub.Hub, e Event) any {
			if e.Prompt == "panic" {
				panic("a fault of ours")
			}
			return Context(e.Name, e.Prompt)
		})
		return out.String()
	}
	const good = `{"hook_event_name": "Stop", "prompt": "text"}`
	if answer := run(good); !json.Valid([]byte(answer)) || !strings.Contains(answer, `"additionalContext":"text"`) {
		t.Errorf("answered %q", answer)
	}
	for _, input := range []string{"", "{", "[1]", "{}", `{"prompt": "panic"}`} {
		if answer := run(input); answer != "" {
			t.Errorf("answered %q to %q", answer, input)
		}
	}
	t.Setenv("PANETALK_HOME", os.DevNull)
	if answer := run(good); answer != "" {
		t.Errorf("answered %q with no hub", answer)
	}
}

// A harness starts several hooks at once, and a waker keeps the locks that it first opened.
func TestTheFirstHooksOfAHubAllGetLocks(t *testing.T) {
	t.Setenv("PANETALK_HOME", t.TempDir())
	h, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	for round := 0; round < 300 && !t.Failed(); round++ {
		if err := os.RemoveAll(h.Store().PluginFile("")); err != nil {
			t.Fatal(err)
		}
		var hooks sync.WaitGroup
		for range 4 {
			hooks.Go(func() {
				locks := h.Store().PluginLocks()
				defer locks.Close()
				if !locks.Share("waker") {
					t.Errorf("no lock in round %d", round)
				}
			})
		}
		hooks.Wait()
	}
}
