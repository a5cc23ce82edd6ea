package notify_test

import (
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// desktop puts a stand-in for the system's notifier on the PATH, which records its last argument.
func desktop(w *rig.World) {
	for _, name := range []string{"notify-send", "osascript"} {
		w.Write(w.Bin+"/"+name, "#!/bin/sh\nfor last; do :; done; printf '%s\\n' \"$last\" >>"+w.Root+"/desktop\n")
	}
}

func TestTheDesktopTellsOfMailOnce(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	desktop(w)
	w.Write(w.Hub+"/rules.toml", "tester = true\n")
	ops := w.Agent(rig.StandIn{})
	ops.Run("panetalk", "join", "--name", "ops").OK()
	ops.Run("panetalk", "send", "human", "May I\ndeploy? $(touch x)").OK()
	w.Person().Run("panetalk", "send", "ops", "not for the desktop").OK()
	w.Run("panetalk", "send", "--tester", "--thread", "trial", "human", "nor this").Exits(4)
	w.Write(w.Hub+"/rules.toml", "notices = false\n")
	ops.Run("panetalk", "send", "human", "turned off").OK()
	if got := w.Read("desktop"); got != "ops: May I deploy? $(touch x)\n" {
		t.Errorf("the desktop showed %q", got)
	}
}

func TestAMultiplexerWithNoClientLeavesItToTheDesktop(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	desktop(w)
	ops := w.Join("ops")
	ops.Run("panetalk", "tmux").OK()
	rig.Wait(t, "the status bar to run", func() bool { return w.Sh("cat "+w.Hub+"/announcers/*").Stdout != "" })
	for _, text := range []string{"first", "second"} {
		ops.Run("panetalk", "send", "human", text).OK()
		rig.Wait(t, "the notice", func() bool { return strings.Contains(w.Read("desktop"), text) })
	}
	if got := w.Read("desktop"); got != "ops: first\nops: second\n" {
		t.Errorf("the desktop showed %q", got)
	}
}

func TestAFloodRaisesOnlyAFewNotices(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	desktop(w)
	w.Sh("for n in $(seq 12); do panetalk send human \"number $n\" & done; wait").OK()
	if got := w.Read("desktop"); strings.Count(got, "number") != 5 {
		t.Errorf("the desktop showed %q", got)
	}
}
