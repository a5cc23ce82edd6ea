package bench

import (
	"strings"
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestInterleaveAlternatesAndDropsTheWarmUp(t *testing.T) {
	order := ""
	side := func(name string) Side {
		next := 102 * time.Second
		return Side{name, func() time.Duration { order += name; next -= time.Second; return next }}
	}
	samples := Interleave(100, side("a"), side("b"))
	if !strings.HasSuffix(order, "abbaabba") {
		t.Errorf("the order does not turn: %s", order)
	}
	// Five rounds of warming up take 101 s to 97 s; 96 s down to -3 s count.
	if s := samples[1]; len(s) != 100 || s.Median() != 46*time.Second || s.P99() != 95*time.Second {
		t.Errorf("%d samples, median %v, p99 %v", len(s), s.Median(), s.P99())
	}
}
