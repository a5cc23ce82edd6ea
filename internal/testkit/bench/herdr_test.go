package bench

import (
	"fmt"
	"testing"
	"time"

	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/rig"
)

// herdr itself is `true`, which leaves the guard's cost nothing to hide behind. A link
// to a program of another name may be a version manager's shim, which takes more checks.
func BenchmarkHerdrGuardHarmless(b *testing.B) {
	for _, how := range [][]string{{"plain", "cp"}, {"shim", "ln", "-s"}} {
		b.Run(how[0], func(b *testing.B) {
			w := rig.New(b)
			herdr := w.Bin + "/herdr"
			w.Run(append(how[1:], "/usr/bin/true", herdr)...).OK()
			caller := herdrfake.Start(b, w, "default").Agent(herdrfake.Pane{ID: "w1:p1", Agent: "pi"}, rig.StandIn{})
			side := func(name string, argv ...string) Side {
				return Side{name, func() time.Duration { return caller.Time(0, append(argv, "pane", "list")...) }}
			}
			Compare(b, 500, 1.15, side("the guard", w.Shims+"/herdr"),
				side("a Go program that only execs", rig.Program(b, "./internal/testkit/bench/forwarder"), herdr))
		})
	}
}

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
		return Side{Name: fmt.Sprintf("%d-panes", count), Run: func() time.Duration {
			return caller.Time(0, "herdr", "pane", "send-keys", "w1:p2", "ctrl+c")
		}}
	}
	Compare(b, 200, 0, withPanes(200), withPanes(5))
}
