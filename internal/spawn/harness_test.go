package spawn_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/spawn"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

var replyLine = regexp.MustCompile(`panetalk reply m_\w+`)

func TestARealHarnessJoinsAndAnswersItsTask(t *testing.T) {
	t.Parallel()
	for _, kind := range harnesstest.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, "panetalk-mcp")
			hosts := harnesstest.New(t, w)
			w.Run("panetalk", "install", "--yes").OK()
			if kind == harnesstest.Codex {
				hosts.Start(kind, harnesstest.Options{Window: "first"}) // where a person trusts the hooks
			}
			boss, script := w.Join("boss"), hosts.Model.Script("")
			script.Answer(func(request model.Request) model.Step {
				if task := request.Find("> count the rows"); len(task) > 0 && !bytes.Contains(request.Raw, []byte("nine rows")) {
					return model.Shell(replyLine.FindString(task[0].Text) + " 'nine rows'")
				}
				return model.Say("done")
			})
			t.Cleanup(func() {
				if t.Failed() {
					t.Log(script.Requests())
				}
			})
			var got spawn.Result
			boss.Run("panetalk", "spawn", "--json", "--name", "helper", "--task", "count the rows", "--", string(kind)).OK().JSON(&got)
			if got.Harness != string(kind) || got.WindowName != "helper" || !strings.Contains(strings.Join(got.Can, " "), hub.CanTurns) {
				t.Errorf("%#v", got)
			}
			boss.Run("panetalk", "inbox", "--wait", "1m").OK().Says("from helper", "> nine rows", got.Task.ID)
			// Claude Code lists its skills only after a typed prompt or a tool's result.
			rig.Wait(t, "the model's second call", func() bool { return len(script.Requests()) > 1 })
			if second := script.Requests()[1]; second.Count("> count the rows") != 1 || second.Count("· from boss") != 1 || second.Count("panetalk-relay") == 0 {
				t.Errorf("it should hold the task, and the relay skill's name:\n%s", second)
			}
		})
	}
}

func TestAPromptOnTheCommandLineIsNoHumanTurn(t *testing.T) {
	t.Parallel()
	for _, kind := range []harnesstest.Kind{harnesstest.Pi, harnesstest.Claude} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, "panetalk-mcp")
			hosts := harnesstest.New(t, w)
			w.Run("panetalk", "install", "--yes").OK()
			hosts.Model.Script("").Queue(model.Shell("panetalk send --json other hello >sent; panetalk spawn --json --name third -- sleep 9 >>sent; echo end >>sent"))
			w.Join("other")
			w.Join("boss").Run("panetalk", "spawn", "--name", "helper", "--", string(kind), "say hello to the other").OK()
			if sent := waitForText(t, w, w.Dir+"/sent", "end\n"); strings.Count(sent, `"code":"not-asked"`) != 2 {
				t.Error(sent)
			}
		})
	}
}
