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

// CheckStdoutRead returns an error if what was written to stdout is known to have reached nobody,
// although the write succeeded: its pipe's reader left some of it unread.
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

// pipeState reports whether output waits in stdout's pipe, and whether its reader may have left without it.
func pipeState() (waiting, lost bool) {
	readerLeft := func() bool {
		poll := []unix.PollFd{{Fd: int32(syscall.Stdout), Events: unix.POLLOUT}}
		_, _ = unix.Poll(poll, 0)
		return poll[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
	}
	// macOS gives the count as the size, and forgets it when the reader leaves. One that reads to the end never leaves first.
	if runtime.GOOS == "darwin" {
		info, err := os.Stdout.Stat()
		return err == nil && info.Size() > 0, readerLeft()
	}
	const fionread = 0x541B
	left := readerLeft() // before the count, so that a reader that takes all and leaves is not blamed
	unread, err := unix.IoctlGetInt(syscall.Stdout, fionread)
	waiting = err == nil && unread > 0
	return waiting, waiting && left
}
