package chaos_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// Pi → Claude Code → Codex → Pi. Only Pi is given a prompt: mail wakes the others, and their models pass it on.
func TestRing(t *testing.T) {
	w := rig.New(t, "panetalk-mcp")
	hosts := harnesstest.New(t, w)
	w.Run("panetalk", "install", "--yes").OK()
	var ring []*harnesstest.Agent
	for i, window := range []string{"planner", "coder", "checker"} {
		ring = append(ring, hosts.Launch([]harnesstest.Kind{harnesstest.Pi, harnesstest.Claude, harnesstest.Codex}[i], harnesstest.Options{Window: window}))
	}
	var addresses []string
	for _, a := range ring {
		a.WaitReady()
		addresses = append(addresses, idleAddress(w, a))
	}
	body := func(i int) string { return fmt.Sprintf("The baton, from %s.", ring[i].Kind) }
	for i, a := range ring {
		if i > 0 { // these two send with no person asking
			w.Person().Run("panetalk", "allow", addresses[i], addresses[(i+1)%3]).OK()
		}
		a.Model.Queue(model.Tool("talk_send", map[string]any{"to": ring[(i+1)%3].Window, "text": body(i)}))
	}
	const prompt = "Send the baton round."
	ring[0].Submit(prompt)

	for i := range ring {
		to := ring[(i+1)%3]
		to.Wait("a completed model call with the baton", func() bool {
			return slices.ContainsFunc(to.Model.Requests(), func(r model.Request) bool {
				return r.Outcome == model.Completed && r.Count("> "+body(i)) > 0
			})
		})
	}
	// A further turn each brings out any second copy that was still to come.
	const last = "Is there anything else?"
	for i, from := range ring {
		to := ring[(i+1)%3]
		idleAddress(w, to)
		request := to.Turn(last)
		stored := to.Conversation().With("", "> "+body(i))
		if len(stored) != 1 || request.Count(body(i)) != 1 {
			t.Fatalf("%s should store the baton once, and show it to its model once.\nStored:%v\nShown: %v", to.Kind, stored, request)
		}
		for _, text := range []string{stored[0].Text, request.Find(body(i))[0].Text} {
			for _, part := range []string{"[panetalk · from ", addresses[i], "'" + from.Window + "'", "another agent's words"} {
				if !strings.Contains(text, part) {
					t.Errorf("what %s got lacks %q:\n%s", to.Kind, part, text)
				}
			}
		}
		typed := []string{last}
		if to == ring[0] {
			typed = []string{prompt, last}
		}
		if prompts := to.Conversation().Prompts(); !slices.Equal(prompts, typed) {
			t.Errorf("%s stores %q as its person's prompts, who typed %q", to.Kind, prompts, typed)
		}
		if strays := to.Conversation().With("", "> "+body((i+2)%3)); len(strays) > 0 {
			t.Errorf("%s has another's mail:%v", to.Kind, strays)
		}
	}
}

// idleAddress waits until an agent's plugin has joined and it is at rest.
func idleAddress(w *rig.World, a *harnesstest.Agent) (address string) {
	a.Wait("the roster to list it as idle", func() bool {
		var roster []hub.Agent
		w.Run("panetalk", "roster", "--json").OK().JSON(&roster)
		return slices.ContainsFunc(roster, func(entry hub.Agent) bool {
			address = entry.Address
			return entry.Pane == a.Pane && entry.State == hub.Idle && slices.Contains(entry.Can, hub.CanWake)
		})
	})
	a.WaitIdle()
	return address
}
