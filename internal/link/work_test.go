package link_test

import (
	"slices"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

func TestTitlesAndTimeInStateCrossTheLink(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk")
	server, desk := all[0], all[1]
	far, state := desk.Agent(rig.StandIn{}), rig.Program(t, "./internal/testkit/state")
	far.Run(state, "pi", `{"kind": "prompt", "typed": true, "text": "fix the csv export"}`,
		`{"kind": "tools-finished", "files": ["export.go"]}`, `{"kind": "turn-ended", "text": "a private answer"}`).OK()
	var here, there []hub.Agent
	desk.Run("panetalk", "roster", "--json").OK().JSON(&there)
	rig.Wait(t, "its title and state to cross", func() bool {
		server.Run("panetalk", "roster", "--json").OK().JSON(&here)
		return slices.ContainsFunc(here, func(a hub.Agent) bool {
			return a.Title == "fix the csv export" && a.State == hub.Idle && !a.Since.IsZero() && a.Since.Equal(there[0].Since)
		})
	})
	server.Person().Run("panetalk", "send", "the one working on the csv export", "hello").OK()
	if got := next(t, far); got.Body != "hello" {
		t.Errorf("it got %+v", got)
	}
	if found := server.Sh("grep -rl -e 'a private answer' -e export.go " + server.Hub).Stdout; found != "" {
		t.Errorf("an answer or a file's name has crossed, into %s", found)
	}
}
