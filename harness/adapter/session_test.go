package adapter

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// A follower that forgot what it has posted would give that mail again.
func TestPostedMailIsRememberedOnAFullDisk(t *testing.T) {
	rig.New(t).Enter()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	h, err := hub.Open(hub.Options{})
	must(err)
	runner, err := place.Find(os.Getpid())
	must(err)
	row, posted := Config{Harness: "qwen"}, slices.Repeat([]string{"m_0123456789ab"}, 400)
	must(row.withSession(h, runner, func(s *session) error { s.Session = "one"; return nil }))

	stored, err := os.Stat(h.Store().PluginFile(fmt.Sprintf("qwen-%d", runner.PID)))
	must(err)
	var limit syscall.Rlimit
	must(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(stored.Size()), Max: limit.Max})) // it cannot grow
	err = row.withSession(h, runner, func(s *session) error { s.Posted = posted; return nil })
	must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(err)

	must(row.withSession(h, runner, func(s *session) error {
		if s.Session != "one" || !slices.Equal(s.Posted, posted) {
			t.Errorf("the state has conversation %q and %d posted", s.Session, len(s.Posted))
		}
		return nil
	}))
}
