package demo_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "it plays the demo") }

// leftovers lists the files that the demo left, and the processes that still work among them.
func leftovers(w *rig.World) string {
	return w.Sh(`ls "$TMPDIR"; ps axeww 2>/dev/null | grep "[H]OME=$TMPDIR/panetalk-demo"`).Stdout
}

func TestTheStory(t *testing.T) {
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		// It is run by an agent in the person's own tmux, and must notice neither.
		agent := w.Agent(rig.StandIn{Window: "billing-review"})
		shown := agent.Run("panetalk", "demo").OK().Says(
			"stand-ins", "server · tmux lab:1 'billing-review'", "panetalk send", "not one byte",
			"[panetalk · from", "> the export is ready", "answered", "That was the demo")
		if strings.Contains(shown.Stdout, "\x1b") {
			t.Errorf("colour without a terminal: %q", shown.Stdout)
		}
		if _, err := os.Stat(w.Hub); err == nil || agent.Typed() != "" || leftovers(w) != "" {
			t.Errorf("the demo touched the person's hub or tmux, or left %q", leftovers(w))
		}
	})
}

func TestAnInterruptLeavesNothing(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	show := w.Terminal("panetalk", "demo")
	show.WaitFor("'ops-desk'")
	if leftovers(w) == "" || !strings.Contains(show.Stdout(), "\x1b[1m") {
		t.Fatalf("want the demo running, in colour: %q", show.Stdout())
	}
	show.Type("\x03")
	if show.Wait(); leftovers(w) != "" {
		t.Errorf("left behind: %s", leftovers(w))
	}
}

func TestAKilledDemoLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	show := w.Terminal("panetalk", "demo")
	show.WaitFor("'ops-desk'")
	show.Signal(syscall.SIGKILL)
	rig.Wait(t, "the demo's processes to end", func() bool { return !strings.Contains(leftovers(w), "HOME=") })
}

func TestAStepThatGoesWrongStopsTheStory(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Run("panetalk", "install", "--prefix", "own").OK()
	w.Run("ln", "-sf", w.Bin+"/tmux", "own/libexec/panetalk/shims/tmux").OK()
	if shown := w.Run(w.Dir+"/own/bin/panetalk", "demo").Says("should have exited 4"); shown.Code == 0 || strings.Contains(shown.Stdout, "not one byte") {
		t.Errorf("with no guard: %v", shown)
	}
}

func TestItFitsANarrowTerminal(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	shown := w.Terminal("sh", "-c", "stty cols 80; NO_COLOR=1 panetalk demo --fast").Wait().OK().Says("That was the demo")
	for line := range strings.Lines(shown.Stdout) {
		if len([]rune(strings.TrimRight(line, "\r\n"))) > 80 {
			t.Errorf("too long, or in colour: %q", line)
		}
	}
}
