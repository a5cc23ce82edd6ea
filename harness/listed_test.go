package harness_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"panetalk/harness"
	"panetalk/hub"
	"panetalk/internal/testkit/rig"
)

func TestEveryKnownHarnessIsListedGuardedAndInTheManual(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(rig.Checkout() + "/docs/harnesses.md")
	if err != nil {
		t.Fatal(err)
	}
	w := rig.New(t)
	typist, agents := w.Join("typist"), map[*rig.Agent]string{}
	for _, spec := range harness.Known {
		for _, command := range slices.Concat(spec.Commands, spec.Generic) {
			agents[w.Agent(rig.StandIn{Process: command, Window: "in-" + command})] = spec.Name
		}
		line := "| `" + spec.Name + "` | `panetalk run --nudge -- " + spec.Commands[0] + "`"
		if !spec.Plugin && !strings.Contains(string(manual), line) {
			t.Errorf("docs/harnesses.md lacks the line %s", line)
		}
	}
	var roster []hub.Agent
	w.Run("panetalk", "roster", "--json").OK().JSON(&roster)
	for agent, name := range agents {
		if !slices.ContainsFunc(roster, func(a hub.Agent) bool { return a.Pane == agent.Pane && a.Harness == name }) {
			t.Errorf("%s in pane %s is not in the roster", name, agent.Pane)
		}
		typist.Run("tmux", "send-keys", "-t", agent.Pane, "words for you", "Enter").Exits(4).Says("nothing was typed", "agent://"+name+"/")
	}
}
