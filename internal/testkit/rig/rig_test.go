package rig_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScriptCommands(t *testing.T) {
	rig.Scripts(t, "internal/testkit/rig/testdata/scripts/*.txtar")
}

func TestTestsRunOutOfReachOfTheirStarter(t *testing.T) {
	if os.Getenv("SHOW_ANCESTORS") != "" {
		t.Log(rig.New(t).Sh(`p=$$; while [ "$p" -gt 1 ]; do ps -o comm= -p $p; p=$(($(ps -o ppid= -p $p))); done`).OK().Stdout)
		t.Fatalf("mark=%q", os.Getenv("PANETALK_AGENT"))
	}
	w := rig.New(t)
	w.Dir = rig.Checkout()
	self, _ := os.Executable()
	got := w.Agent(rig.StandIn{Process: "claude"}).Env(os.Environ()...).
		Env("RIG_DETACHED=", "SHOW_ANCESTORS=1", "PANETALK_AGENT=x").
		Run(self, "-test.run", t.Name()).Exits(1).Says(`mark=""`, "rig.test")
	if strings.Contains(got.Stdout, "claude") {
		t.Errorf("the agent is still an ancestor: %v", got)
	}
}

func TestAWorldEndsAllThatItStarted(t *testing.T) {
	var w *rig.World
	t.Run("world", func(t *testing.T) {
		w = rig.New(t)
		w.Agent(rig.StandIn{Window: "one"}).Sh("nohup sleep 600 >/dev/null 2>&1 &").OK()
		if n := len(w.Processes()); n < 4 {
			t.Errorf("found %d processes, want the server, a shell, the stand-in and the orphan", n)
		}
	})
	if _, err := os.Stat(w.Root); err == nil || len(w.Processes()) > 0 {
		t.Errorf("left behind: %s, %v", w.Root, w.Processes())
	}
}

func TestJobs(t *testing.T) {
	w := rig.New(t)
	asks := w.Terminal("sh", "-c", `printf 'name? '; read -r name; echo "hello $name"`)
	asks.WaitFor("name?")
	asks.Type("you\n")
	asks.Wait().OK().Says("hello you")

	for _, caller := range []rig.Caller{w.Caller, w.Person(), w.Agent(rig.StandIn{}).Caller} {
		job := caller.Start("sh", "-c", "echo ready; exec sleep 600")
		job.WaitFor("ready")
		job.Signal(syscall.SIGINT)
		job.Wait().Exits(130)
		if got := caller.Run("printf", "%s", "\xff").OK().Stdout; got != "\xff" {
			t.Errorf("an argument became %q", got)
		}
	}
}

func TestEachTmux(t *testing.T) {
	rig.EachTmux(t, func(_ *testing.T, w *rig.World) {
		pane := w.Tmux().Window("sums")
		w.Tmux().Type(pane, "echo $((6*7))")
		w.Tmux().WaitFor(pane, "42")
	})
}
