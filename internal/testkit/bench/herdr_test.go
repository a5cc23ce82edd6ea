package bench

import (
	"fmt"
	"testing"

	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/rig"
)

// The server is a stand-in and herdr itself is `true`, so this is the guard's
// own cost, and how that grows with the panes.
func BenchmarkHerdrGuardAllowedKeys(b *testing.B) {
	withPanes := func(count int) Side {
		w := rig.New(b)
		w.Link("herdr", "/usr/bin/true")
		server := herdrfake.Start(b, w, "default")
		caller := server.Agent(herdrfake.Pane{ID: "w1:p1", Agent: "pi"}, rig.StandIn{})
		server.Agent(herdrfake.Pane{ID: "w1:p2", Agent: "pi"}, rig.StandIn{})
		for n := 3; n <= count; n++ {
			server.Add(herdrfake.Pane{ID: fmt.Sprintf("w2:p%d", n)})
		}
		return timedBy(caller, fmt.Sprintf("%d panes", count), "herdr", "pane", "send-keys", "w1:p2", "ctrl+c")
	}
	Compare(b, 200, 0, withPanes(200), withPanes(5))
}
