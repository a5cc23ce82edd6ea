//go:build chaos

package chaos_test

import (
	"flag"
	"testing"
	"time"

	"panetalk/internal/testkit/chaos"
	"panetalk/internal/testkit/rig"
)

var (
	length      = flag.Duration("for", time.Minute, "how long things break")
	seed        = flag.Uint64("seed", 1, "fixes the messages and the faults")
	outerMounts = flag.String("outer-mounts", "", "the mount namespace in which no disk may be filled")
)

func TestMain(m *testing.M) { rig.Main(m) }

// chaos.sh runs this.
func TestChaos(t *testing.T) {
	chaos.Run(t, chaos.Options{For: *length, Seed: *seed, OuterMounts: *outerMounts})
}
