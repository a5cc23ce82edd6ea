package spawn_test

import (
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/rig"
	"panetalk/internal/rig/harness"
	"panetalk/internal/rig/model"
	"panetalk/internal/spawn"
)

func TestARealHarnessJoinsAndAnswersItsTask(t *testing.T) {
	t.Parallel()
	for _, kind := range harness.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, "panetalk-mcp")
			hosts := harness.New(t, w)
			w.Run("panetalk", "install", "--yes").OK()
			if kind == harness.Codex {
				hosts.Start(kind, harness.Options{Window: "first"}) // where a person trusts the hooks
			}
			boss, script := w.Join("boss"), hosts.Model.Script("")
			gate := model.NewGate()
			script.Queue(model.Say("reading").After(gate))
			var got spawn.Result
			boss.Run("panetalk", "spawn", "--json", "--name", "helper", "--task", "count the rows", "--", string(kind)).OK().JSON(&got)
			if got.Harness != string(kind) || got.WindowName != "helper" || !strings.Contains(strings.Join(got.Can, " "), hub.CanTurns) {
				t.Errorf("%+v", got)
			}
			rig.Wait(t, "the model to be called", gate.Reached)
			gate.Release()
			rig.Wait(t, "the task to be read", func() bool {
				return strings.Contains(boss.Run("panetalk", "trace", "--json", got.Task.ID).Stdout, `"state":"read"`)
			})
			if first := script.Requests()[0]; first.Count("> count the rows") != 1 || first.Count("from boss") != 1 || first.Count("panetalk-relay") == 0 {
				t.Errorf("it should hold the task, and the relay skill's name:\n%s", first)
			}
		})
	}
}

func TestAPromptOnTheCommandLineIsNoHumanTurn(t *testing.T) {
	t.Parallel()
	for _, kind := range []harness.Kind{harness.Pi, harness.Claude} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, "panetalk-mcp")
			hosts := harness.New(t, w)
			w.Run("panetalk", "install", "--yes").OK()
			hosts.Model.Script("").Queue(model.Shell("panetalk send --json boss hello >sent; panetalk spawn --json --name third -- sleep 9 >>sent; echo end >>sent"))
			w.Join("boss").Run("panetalk", "spawn", "--name", "helper", "--", string(kind), "say hello to the boss").OK()
			if sent := waitForText(t, w, w.Dir+"/sent", "end\n"); strings.Count(sent, `"code":"not-asked"`) != 2 {
				t.Error(sent)
			}
		})
	}
}
