package cli

import (
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// drainTimeout bounds the wait for a pipe's reader, which may read only once this process has ended.
const drainTimeout = 250 * time.Millisecond

// CheckStdoutRead returns an error if output is known to be lost although the write succeeded: the reader of stdout's pipe
// exited with some of it unread.
func CheckStdoutRead() error {
	info, err := os.Stdout.Stat()
	if err != nil {
		return err
	}
	if info.Mode()&os.ModeNamedPipe != 0 {
		return drained()
	}
	return nil
}

func drained() error {
	start := time.Now()
	for pause := 20 * time.Microsecond; time.Since(start) < drainTimeout; pause = min(2*pause, 5*time.Millisecond) {
		switch waiting, lost := pipeState(); {
		case lost:
			return syscall.EPIPE
		case !waiting:
			return nil
		}
		time.Sleep(pause)
	}
	return nil
}

// pipeState reports whether stdout's pipe holds unread output, and whether its reader may have exited without reading it.
func pipeState() (waiting, lost bool) {
	readerLeft := func() bool {
		poll := []unix.PollFd{{Fd: int32(syscall.Stdout), Events: unix.POLLOUT}}
		_, _ = unix.Poll(poll, 0)
		return poll[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
	}
	// macOS reports the unread count as the size, and resets it when the reader exits. A reader that reads to EOF never exits first.
	if runtime.GOOS == "darwin" {
		info, err := os.Stdout.Stat()
		return err == nil && info.Size() > 0, readerLeft()
	}
	const fionread = 0x541B
	left := readerLeft() // before the count, so that a reader that reads everything and exits is not an error
	unread, err := unix.IoctlGetInt(syscall.Stdout, fionread)
	waiting = err == nil && unread > 0
	return waiting, waiting && left
}
