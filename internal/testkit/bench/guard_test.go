package bench

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
)

// BenchmarkGuard measures what the tmux guard adds to an agent's calls. Most of
// the panes only fill the server; the ratios must not depend on how many there are.
func BenchmarkGuard(b *testing.B) {
	tmux, err := exec.LookPath("tmux")
	if err != nil {
		b.Skip("no tmux")
	}
	for _, panes := range []int{5, 200} {
		w := rig.New(b)
		me := w.Agent(rig.StandIn{Window: "me"})
		w.Agent(rig.StandIn{Window: "other"})
		w.Agent(rig.StandIn{Window: "plain", Process: "pager"})
		for range panes - 4 {
			w.Tmux().Run("new-window", "-d", "cat")
		}
		side := func(name string, argv ...string) Side {
			return Side{name, func() time.Duration { return me.Time(0, argv...) }}
		}
		guard, forwarder := w.Shims+"/tmux", rig.Program(b, "./internal/testkit/bench/forwarder")
		b.Run(fmt.Sprintf("harmless/%d-panes", panes), func(b *testing.B) {
			Compare(b, 500, 1.15, side("the guard", guard, "list-sessions"), side("a Go program that only execs", forwarder, tmux, "list-sessions"))
		})
		b.Run(fmt.Sprintf("harmless-against-tmux/%d-panes", panes), func(b *testing.B) {
			Compare(b, 300, 0, side("the guard", guard, "list-sessions"), side("real tmux", tmux, "list-sessions"))
		})
		for _, keys := range [][]string{{"other", "C-c"}, {"plain", "make test"}} {
			b.Run(fmt.Sprintf("send-keys-to-%s/%d-panes", keys[0], panes), func(b *testing.B) {
				args := append([]string{"send-keys", "-t"}, keys...)
				Compare(b, 300, 3.5, side("the guard", append([]string{guard}, args...)...), side("real tmux", append([]string{tmux}, args...)...))
			})
		}
	}
}

// BenchmarkGuardSize gives the guard's size, as installed, against the limit of 5 MB.
func BenchmarkGuardSize(b *testing.B) {
	const limit = 5e6
	info, err := os.Stat(rig.New(b).Shims + "/../guard")
	if err != nil {
		b.Fatal(err)
	}
	Report(b, fmt.Sprintf("%d bytes / 5 MB", info.Size()), float64(info.Size())/limit, 1)
}
