package bench

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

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
		guard, forwarder := w.Shims+"/tmux", rig.Program(b, "./internal/testkit/bench/forwarder")
		b.Run(fmt.Sprintf("harmless/%d-panes", panes), func(b *testing.B) {
			Compare(b, 300, 1.15, timedBy(me, "the guard", guard, "list-sessions"),
				timedBy(me, "a Go program that only execs", forwarder, tmux, "list-sessions"))
		})
		b.Run(fmt.Sprintf("harmless-against-tmux/%d-panes", panes), func(b *testing.B) {
			Compare(b, 100, 0, timedBy(me, "the guard", guard, "list-sessions"), timedBy(me, "real tmux", tmux, "list-sessions"))
		})
		for _, keys := range [][]string{{"other", "C-c"}, {"plain", "make test"}} {
			b.Run(fmt.Sprintf("send-keys-to-%s/%d-panes", keys[0], panes), func(b *testing.B) {
				args := append([]string{"send-keys", "-t"}, keys...)
				Compare(b, 150, 3.5, timedBy(me, "the guard", append([]string{guard}, args...)...),
					timedBy(me, "real tmux", append([]string{tmux}, args...)...))
			})
		}
	}
}

// The multiplexer itself is `true`, which leaves the guard's cost nothing to hide behind. A link
// to a program of another name may be a version manager's shim, which takes more checks.
func BenchmarkGuardAlone(b *testing.B) {
	for _, call := range [][]string{{"herdr", "pane", "list"}, {"zellij", "action", "query-tab-names"}} {
		for _, how := range [][]string{{"plain", "cp"}, {"shim", "ln", "-s"}} {
			b.Run(call[0]+"/"+how[0], func(b *testing.B) {
				w := rig.New(b)
				program, forwarder := w.Bin+"/"+call[0], rig.Program(b, "./internal/testkit/bench/forwarder")
				w.Run(append(how[1:], "/usr/bin/true", program)...).OK()
				me := w.Agent(rig.StandIn{})
				Compare(b, 500, 1.15, timedBy(me, "the guard", append([]string{w.Shims + "/" + call[0]}, call[1:]...)...),
					timedBy(me, "a Go program that only execs", append([]string{forwarder, program}, call[1:]...)...))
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
