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

// A lock file starts with its holder's pid, padded to this width. Its note follows.
const pidWidth = 12

// A Lock is a flock on a file that is never replaced. The kernel releases it
// when its holder dies, so no lock is ever stale.
type Lock struct{ file *os.File }

// Busy reports a lock that was not released in time.
type Busy struct {
	Path string
	PID  int // 0 if unknown
}

func (b *Busy) Error() string {
	if b.PID == 0 {
		return fmt.Sprintf("another process holds the lock %s and may be frozen", b.Path)
	}
	return fmt.Sprintf("process %d holds the lock %s and may be frozen", b.PID, b.Path)
}

// Acquire waits for a lock for at most timeout, then returns a [*Busy].
func Acquire(path string, timeout time.Duration) (*Lock, error) {
	file, err := create(path, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	// A blocking flock cannot be cancelled, so each wait that timed out would keep a thread and a descriptor.
	start := time.Now()
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		err = flock(file, unix.LOCK_EX|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) {
			break
		} else if time.Since(start) >= timeout {
			err = holder(path)
			break
		}
		time.Sleep(pause)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	// On a full disk the holder stays nameless; the lock still works.
	_, _ = file.WriteAt(fmt.Appendf(nil, "%-*d\n", pidWidth-1, os.Getpid()), 0)
	return &Lock{file}, nil
}

func holder(path string) *Busy {
	data, _ := os.ReadFile(path)
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(data[:min(len(data), pidWidth)])))
	return &Busy{Path: path, PID: pid}
}

// Release gives the lock up.
func (l *Lock) Release() { _ = l.file.Close() }

// Note returns what the last holder left. It is not synced, so after a power
// cut it may be old or torn.
func (l *Lock) Note() []byte {
	note, _ := io.ReadAll(io.NewSectionReader(l.file, pidWidth, 1<<24))
	return note
}

// SetNote leaves a note for the next holder.
func (l *Lock) SetNote(note []byte) error {
	if _, err := l.file.WriteAt(note, pidWidth); err != nil {
		return err
	}
	return l.file.Truncate(int64(pidWidth + len(note)))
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
