package disk

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// passAround has a lock taken anew each second, so many times, and kept for a while after that.
// The clock of a synctest stands still between a release and the next take, so no waiter gets in.
func passAround(t *testing.T, path string, times int, kept time.Duration) {
	lock, err := Acquire(path, Timeout{})
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for range times {
			time.Sleep(time.Second + time.Nanosecond) // never the moment of a poll
			before := ModTime(path)
			for tries := 0; tries < 1e6 && ModTime(path).Equal(before); tries++ { // files go by the real clock, which is coarse
				lock.Release()
				if lock, err = Acquire(path, Timeout{}); err != nil {
					t.Error(err)
					return
				}
			}
		}
		time.Sleep(kept)
		lock.Release()
	}()
}

func TestAWaitLastsWhileTheLockChangesHandsAndSaysTrulyWhyItEnded(t *testing.T) {
	patient := Timeout{OneHolder: 3 * time.Second, Total: time.Minute}
	for _, c := range []struct {
		name        string
		timeout     Timeout
		kept, ends  time.Duration
		explanation string // "" if the lock is won
	}{
		{"a line of holders", patient, time.Second, 7 * time.Second, ""},
		{"the last one freezes", patient, time.Hour, 9 * time.Second, "may be frozen"},
		{"a deadline", AtMost(3 * time.Second), time.Second, 3 * time.Second, "one process after another"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				path, start := filepath.Join(t.TempDir(), "lock"), time.Now()
				passAround(t, path, 6, c.kept)
				lock, err := Acquire(path, c.timeout)
				if err == nil {
					lock.Release()
				}
				if (err == nil) != (c.explanation == "") || err != nil && !strings.Contains(err.Error(), c.explanation) {
					t.Errorf("got %v, want %q", err, c.explanation)
				}
				if waited := time.Since(start); waited < c.ends || waited > c.ends+time.Second {
					t.Errorf("the wait ended after %v, want %v", waited, c.ends)
				}
			})
		})
	}
}
