package team_test

import (
	"os"
	"testing"

	"panetalk/internal/testkit/rig"
)

// plugged starts a stand-in for Pi with a name, and returns how to report its plugin's events.
func plugged(t *testing.T, w *rig.World, name string) (agent *rig.Agent, report func(events ...string)) {
	t.Helper()
	agent, state := w.Agent(rig.StandIn{Window: name, Dir: w.Mkdir(name)}), rig.Program(t, "./internal/testkit/state")
	report = func(events ...string) { agent.Run(append([]string{state, "pi"}, events...)...).OK() }
	report("idle")
	agent.Run("panetalk", "join", "--name", name).OK()
	return agent, report
}

func TestAWaitEndsAtRestOrAtADialog(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	_, report := plugged(t, w, "worker")
	report("busy")
	w.Run("panetalk", "wait", "--timeout", "1ms", "worker").Exits(1).Says("worker is busy")
	waiting := w.Start("panetalk", "wait", "--json", "worker")
	report(`{"kind":"dialog","asks":"run rm?"}`)
	waiting.Wait().Exits(1).Says(`"code":"dialog"`)
	w.Person().Run("panetalk", "peek", "worker").OK().Says("waiting for", "run rm?")

	report("busy")
	waiting = w.Start("panetalk", "wait", "worker")
	report(`{"kind":"turn-ended","text":"all done"}`)
	waiting.Wait().OK().Says("worker is at rest")
	w.Person().Run("panetalk", "peek", "worker").OK().Says("> all done")
}

func TestAnAgentLooksAtAStrangerOnlyInAHumanTurn(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	asker, report := plugged(t, w, "asker")
	plugged(t, w, "ops")
	report(`{"kind":"prompt","text":"a wake"}`)
	asker.Run("panetalk", "peek", "ops").Exits(4)
	report(`{"kind":"prompt","text":"what is ops doing?","typed":true}`)
	asker.Run("panetalk", "peek", "ops").OK()
	asker.Run("panetalk", "stop", "ops").Exits(4)
	w.Person().Run("panetalk", "deny", "asker", "ops").OK()
	asker.Run("panetalk", "peek", "ops").Exits(4).Says("forbid contact")
}

func TestRestoreSaysWhyAConversationCannotComeBack(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	for _, name := range []string{"moved", "broken"} {
		agent, _ := plugged(t, w, name)
		agent.Kill()
	}
	if err := os.Remove(w.Mkdir("moved")); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(w.Write(w.Bin+"/pi", "#!/bin/sh\nsleep 1; echo no such session; exit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	w.Person().Run("panetalk", "restore", "moved", "broken").Exits(1).
		Says("failed: moved", "is gone", "failed: broken", "> no such session", "2 of 2")
}
