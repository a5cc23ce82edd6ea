package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"panetalk/hub"
)

func TestOnlyAHeaderCountsAsTheMessage(t *testing.T) {
	const id = "m_3c9e"
	header := "[panetalk · from reviewer · steering · id " + id + "]\n> hello"
	for text, want := range map[string]bool{
		header:                          true,
		"A note:\n" + header:            true,
		"panetalk reply " + id:          false,
		"[panetalk]\n> " + header:       false,
		"\n> " + header + "\n" + header: true,
	} {
		var line bytes.Buffer
		Print(&line, map[string]string{"content": text})
		if got := HasHeader(line.Bytes(), id); got != want {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func TestSearchWaitsForAWholeLine(t *testing.T) {
	transcript := Transcript{Path: filepath.Join(t.TempDir(), "transcript")}
	if err := os.WriteFile(transcript.Path, []byte("old\nfirst\nsec"), 0o600); err != nil {
		t.Fatal(err)
	}
	var seen []string
	found, err := transcript.Search(int64(len("old\n")), time.Minute, func(line []byte) bool {
		seen = append(seen, string(line))
		if err := os.WriteFile(transcript.Path, []byte("old\nfirst\nsecond\n"), 0o600); err != nil {
			t.Error(err)
		}
		return len(seen) == 2
	})
	if got := strings.Join(seen, ""); !found || err != nil || got != "first\nsecond\n" {
		t.Errorf("saw %q: %v, %v", got, found, err)
	}
}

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

// A host starts several hooks at once, and a waker keeps the locks that it first opened.
func TestTheFirstHooksOfAHubAllGetLocks(t *testing.T) {
	t.Setenv("PANETALK_HOME", t.TempDir())
	h, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	for round := 0; round < 300 && !t.Failed(); round++ {
		if err := os.RemoveAll(File(h, "")); err != nil {
			t.Fatal(err)
		}
		var hooks sync.WaitGroup
		for range 4 {
			hooks.Go(func() {
				locks := OpenLocks(h)
				defer syscall.Close(locks.descriptor)
				if !locks.Share("waker") {
					t.Errorf("no lock in round %d", round)
				}
			})
		}
		hooks.Wait()
	}
}
