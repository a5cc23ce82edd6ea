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
