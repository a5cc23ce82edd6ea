package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// A lock file starts with its holder's pid, padded to this width. Its data follows: see [Lock.Data].
const pidWidth = 12

// A Lock is a flock on a file that is never replaced. The kernel releases it
// when its holder dies, so no lock is ever stale.
type Lock struct{ file *os.File }

// A Timeout bounds a wait for a lock. With the zero value, the lock is tried once.
type Timeout struct {
	OneHolder time.Duration // how long one holder may keep it
	Total     time.Duration // how long to wait in all, while it passes from one holder to the next
}

// AtMost is the timeout of a waiter that has a deadline of its own.
func AtMost(limit time.Duration) Timeout { return Timeout{OneHolder: limit, Total: limit} }

// Busy is the error for a lock that could not be acquired in time.
type Busy struct {
	Path      string
	PID       int  // of its last holder, 0 if unknown
	Contended bool // its holder kept changing, so no single holder is to blame
}

func (b *Busy) Error() string {
	switch {
	case b.Contended:
		return fmt.Sprintf("one process after another took the lock %s first", b.Path)
	case b.PID == 0:
		return fmt.Sprintf("another process holds the lock %s and may be frozen", b.Path)
	}
	return fmt.Sprintf("process %d holds the lock %s and may be frozen", b.PID, b.Path)
}

// Advice returns the next step.
func (b *Busy) Advice() string {
	if b.Contended {
		return "try again, with fewer commands at once"
	}
	return "let it go on (kill -CONT) or end it, then try again"
}

// Acquire waits for a lock, and returns a [*Busy] after the timeout.
func Acquire(path string, timeout Timeout) (*Lock, error) {
	file, err := create(path, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	if err := await(file, timeout); err != nil {
		_ = file.Close()
		return nil, err
	}
	// On a full disk the pid is not recorded; the lock still works.
	_, _ = file.WriteAt(fmt.Appendf(nil, "%-*d\n", pidWidth-1, os.Getpid()), 0)
	return &Lock{file}, nil
}

// await polls: a blocking flock cannot be cancelled, so each wait that timed out would keep a thread and a descriptor.
// Each holder writes its pid, so the file's modification time shows that the lock has changed hands.
func await(file *os.File, timeout Timeout) error {
	start := time.Now()
	var written, heldSince time.Time
	for pause := 50 * time.Microsecond; ; pause *= 2 {
		if err := flock(file, unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
		if at := ModTime(file.Name()); heldSince.IsZero() || !at.Equal(written) {
			written, heldSince = at, time.Now()
		}
		held, waited := time.Since(heldSince), time.Since(start)
		if held >= timeout.OneHolder || waited >= timeout.Total {
			return &Busy{Path: file.Name(), PID: holder(file.Name()), Contended: held < timeout.OneHolder/2}
		}
		// After a second it polls less and less often, or hundreds of waiters would leave the holder no processor.
		pause = min(pause, max(2*time.Millisecond, (waited-time.Second)/4), 500*time.Millisecond)
		time.Sleep(min(pause, timeout.Total-waited))
	}
}

func holder(path string) (pid int) {
	data, _ := os.ReadFile(path)
	pid, _ = strconv.Atoi(string(bytes.TrimSpace(data[:min(len(data), pidWidth)])))
	return pid
}

// Release gives the lock up.
func (l *Lock) Release() { _ = l.file.Close() }

// Data returns what the last holder stored. It is not synced, so after a power cut it may be old or partly written.
func (l *Lock) Data() []byte {
	data, _ := io.ReadAll(io.NewSectionReader(l.file, pidWidth, 1<<24))
	return data
}

// SetData stores data for the next holder.
func (l *Lock) SetData(data []byte) error {
	if _, err := l.file.WriteAt(data, pidWidth); err != nil {
		return err
	}
	return l.file.Truncate(int64(pidWidth + len(data)))
}

// Held reports whether a live process holds the lock at path.
func Held(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(flock(file, unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func flock(file *os.File, how int) error {
	for {
		if err := unix.Flock(int(file.Fd()), how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
