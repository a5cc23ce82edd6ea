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
	"strings"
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

// Compare interleaves ours with a peer, and reports the ratio of the medians.
func Compare(b *testing.B, rounds int, target float64, ours, peer Side) {
	b.Helper()
	samples := Interleave(rounds, ours, peer)
	ReportTimes(b, target, ours.Name, samples[0].Median(), peer.Name, samples[1].Median())
}

// ReportTimes is [Report] for two times.
func ReportTimes(b *testing.B, target float64, name string, ours time.Duration, peerName string, peer time.Duration) {
	b.Helper()
	Report(b, fmt.Sprintf("%s %.2f ms / %s %.2f ms", name, ours.Seconds()*1e3, peerName, peer.Seconds()*1e3), float64(ours)/float64(peer), target)
}

// Report logs a row for bench.sh: a ratio, and the most that it should be (0 for no target).
// A miss is shown, and fails nothing: only a quiet machine can judge it.
func Report(b *testing.B, what string, ratio, target float64) {
	b.Helper()
	limit, verdict := fmt.Sprint(target), "met"
	if target == 0 {
		limit, verdict = "-", ""
	} else if ratio > target {
		verdict = "MISSED"
	}
	b.Logf("ROW %5.2f %6s %-6s %s: %s", ratio, limit, verdict, strings.TrimPrefix(b.Name(), "Benchmark"), what)
}
