package harnesstest_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// One conversation in each harness, since a start is what costs time.
func TestConversation(t *testing.T) {
	for _, kind := range harnesstest.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			hosts := harnesstest.New(t, w)
			began := time.Now()
			a := hosts.Start(kind, harnesstest.Options{Dir: "billing", Args: kind.Variants()[0].Args, Env: []string{"COLOUR=teal"}})
			t.Log("started in", time.Since(began))

			request := a.Turn("first; é;", model.Together(model.Shell("echo $((6*7)) $COLOUR"), model.Shell("touch made; pwd")))
			results := strings.Join(request.Results(), "")
			if !strings.Contains(results, "42 teal") || !strings.Contains(results, a.Dir) {
				t.Fatalf("the model did not get both results: %v", request)
			}
			if got := a.Conversation().With("", "42 teal"); len(got) != 1 || got[0].Source != harnesstest.Result {
				t.Errorf("the result is stored as %v", got)
			}

			typeWhileBusy(t, a)
			escape(t, a)

			id := a.ID()
			a.Kill()
			a.Resume()
			if request = a.Turn("last"); request.Count("42 teal") != 1 || a.ID() != id {
				t.Errorf("conversation %s came back as %s: %v", id, a.ID(), request)
			}
			want := []string{"first; é;", "second", "meanwhile", "third", "last"}
			if diff := cmp.Diff(want, a.Conversation().Prompts()); diff != "" {
				t.Errorf("prompts: %s%v", diff, a.Conversation())
			}
		})
	}
}

func typeWhileBusy(t *testing.T, a *harnesstest.Agent) {
	t.Helper()
	gate := model.NewGate()
	a.Model.Queue(model.Shell("until [ -e go ]; do sleep 0.05; done").After(gate))
	a.Submit("second")
	a.Wait("the held call", func() bool { return gate.Reached() && a.Busy() })
	gate.Release()
	a.Wait("the tool call", func() bool { return len(a.Conversation().With(harnesstest.Answer, "until [")) > 0 })
	a.Submit("meanwhile")
	a.Type("half a thought")
	if err := os.WriteFile(a.Dir+"/go", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	a.WaitRequest("meanwhile")
	a.WaitIdle()
	a.WaitDraft("half a thought")
	a.Press("C-u")
	a.WaitDraft("")
}

func escape(t *testing.T, a *harnesstest.Agent) {
	t.Helper()
	gate := model.NewGate()
	a.Model.Queue(model.Shell("true"), model.Say("never").After(gate))
	a.Submit("third")
	a.Wait("the held call", gate.Reached)
	a.Esc()
	a.WaitIdle()
	a.Wait("the call to be abandoned", func() bool {
		return slices.ContainsFunc(a.Model.Requests(), func(r model.Request) bool { return r.Outcome == model.Abandoned })
	})
}
