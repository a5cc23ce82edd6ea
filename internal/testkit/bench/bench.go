// Package bench holds the benchmarks, and the way they measure.
//
// A time means little on another machine, or on this one a minute later. So
// each figure is a ratio to a peer that ran in alternation with it: see [Compare].
// ./bench.sh runs them all.
package bench

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"
)

// A Side is one thing to measure. Run does it once, and returns how long that took.
type Side struct {
	Name string
	Run  func() time.Duration
}

// Timed makes a side of a function whose whole run counts.
func Timed(name string, run func()) Side {
	return Side{name, func() time.Duration {
		start := time.Now()
		run()
		return time.Since(start)
	}}
}

// Samples are one side's times, in rising order.
type Samples []time.Duration

// Median is the middle time.
func (s Samples) Median() time.Duration { return s.quantile(0.5) }

// P99 is the time that 99 in 100 runs kept to.
func (s Samples) P99() time.Duration { return s.quantile(0.99) }

func (s Samples) quantile(q float64) time.Duration { return s[int(math.Ceil(q*float64(len(s))))-1] }

// Interleave runs every side once a round, after a few rounds of warming up.
// The order turns each round, so that no side always runs after the same other.
func Interleave(rounds int, sides ...Side) []Samples {
	samples := make([]Samples, len(sides))
	for round := -min(5, 1+rounds/10); round < rounds; round++ {
		for i := range sides {
			side := (i + max(round, 0)) % len(sides)
			if took := sides[side].Run(); round >= 0 {
				samples[side] = append(samples[side], took)
			}
		}
	}
	for _, s := range samples {
		slices.Sort(s)
	}
	return samples
}

// Compare interleaves ours with a peer, and reports both sides' times and the
// ratio of the medians, which should be at most target (0 for no target).
func Compare(b *testing.B, rounds int, target float64, ours, peer Side) (ratio float64) {
	b.Helper()
	samples := Interleave(rounds, ours, peer)
	for i, side := range []string{"ours", "peer"} {
		b.ReportMetric(samples[i].Median().Seconds()*1e3, side+"-ms")
		b.ReportMetric(samples[i].P99().Seconds()*1e3, side+"-p99-ms")
	}
	ratio = float64(samples[0].Median()) / float64(samples[1].Median())
	Report(b, fmt.Sprintf("%s / %s", ours.Name, peer.Name), ratio, target)
	return ratio
}

// Report gives a ratio that was worked out in some other way, with the most that it should be.
// A miss is shown, and fails nothing: only a quiet machine can judge it.
func Report(b *testing.B, what string, ratio, target float64) {
	b.Helper()
	b.ReportMetric(0, "ns/op") // hides the time of the whole benchmark, which means nothing
	b.ReportMetric(ratio, "ratio")
	verdict := ""
	if target > 0 {
		b.ReportMetric(target, "target")
		if verdict = fmt.Sprintf(", target %g: met", target); ratio > target {
			verdict = fmt.Sprintf(", target %g: MISSED", target)
		}
	}
	b.Logf("%s = %.2f%s", what, ratio, verdict)
}
