package pi_test

import (
	"strings"
	"syscall"
	"testing"

	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// The tests here are of what is particular to Pi. All else is in internal/testkit/conformance.
func TestMain(m *testing.M) { rig.Main(m) }

type session = conformance.Session

func run(t *testing.T, start conformance.Scenario, scenarios ...conformance.Scenario) {
	t.Helper()
	t.Parallel()
	conformance.Run(t, harnesstest.Pi.Variants()[0], start, scenarios...)
}

func testdata(extension string) string {
	return rig.Checkout() + "/harness/pi/testdata/" + extension + ".ts"
}

// talk types a /talk line, and waits for its answer to hold a text.
func talk(s *session, words, answer string) {
	s.T.Helper()
	s.Submit("/talk " + words)
	s.Wait("the answer to /talk "+words, func() bool {
		screen, echo := s.Screen(), " /talk "+words
		at := strings.LastIndex(screen, echo)
		return at >= 0 && strings.Contains(screen[at+len(echo):], answer)
	})
}

// bridge returns the pid of the Pi's bridge, or 0.
func bridge(s *session) int {
	for _, process := range place.ProcessTree(s.PID) {
		if args := process.Args(); process.Parent == s.PID && len(args) == 2 && args[1] == "bridge" {
			return process.PID
		}
	}
	return 0
}

func signalBridge(s *session, signal syscall.Signal) {
	s.T.Helper()
	s.Wait("a bridge to signal", func() bool {
		pid := bridge(s)
		return pid != 0 && syscall.Kill(pid, signal) == nil
	})
}
