package main

import (
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestAPersonSettlesATieOrConfirmsAGroup(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	export, review := w.Join("billing-export", "--role", "worker"), w.Join("billing-review", "--role", "worker")
	for _, c := range []struct {
		command, question, answer string
		code                      int
		export, review            bool
	}{
		{"panetalk talk tell the billing agent that it is ready", "Which one?", "2\r", 0, false, true},
		{"panetalk send worker 'it is ready'", "Which one?", "billing\r9\rexport\r", 0, true, false},
		{"panetalk send worker 'it is ready'", "Which one?", "\r", 3, false, false},
		{"panetalk talk tell all workers that it is ready", "Send to these 2?", "\r", 3, false, false},
		{"panetalk talk tell all workers that it is ready", "Send to these 2?", "y\r", 0, true, true},
	} {
		job := w.Terminal("sh", "-c", c.command)
		job.WaitFor(c.question)
		job.Type(c.answer)
		job.Wait().Exits(c.code).Says("1. billing-export · server · tmux lab:1", "2. billing-review")
		for agent, want := range map[*rig.Agent]bool{export: c.export, review: c.review} {
			if got := agent.Run("panetalk", "inbox").OK().Stdout; strings.Contains(got, "> it is ready\n") != want {
				t.Errorf("%s, answered %q: %s got %q", c.command, c.answer, agent.Pane, got)
			}
		}
	}
}

func TestAnUnsureSentenceGoesOnlyOnceThePersonHasSeenIt(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	deployer := w.Join("deployer")
	for answer, code := range map[string]int{"\r": 3, "y\r": 0} {
		job := w.Terminal("panetalk", "talk", "tomorrow tell the deployer to restart the database")
		job.WaitFor("Send it?")
		job.Type(answer)
		shown := job.Wait().Exits(code).Says("deployer · server · tmux lab:1").Stdout
		_, text, _ := strings.Cut(shown, "\n> ")
		text, _, _ = strings.Cut(text, "\n")
		got := deployer.Run("panetalk", "inbox").OK().Stdout
		if !strings.Contains(text, "restart the database") || strings.Contains(got, "> "+strings.TrimSpace(text)+"\n") != (code == 0) {
			t.Errorf("shown %q and answered %q, the deployer got %q", text, answer, got)
		}
	}
}
