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

// Received returns an error if what was written to stdout is known to have reached nobody,
// although the write succeeded: its pipe's reader left some of it unread.
func Received() error {
	info, err := os.Stdout.Stat()
	if err != nil {
		return err
	}
	if info.Mode()&os.ModeNamedPipe != 0 && runtime.GOOS == "linux" {
		return drained()
	}
	return nil
}

func drained() error {
	const fionread = 0x541B // Linux's, where it works at a pipe's writing end
	start := time.Now()
	for pause := 20 * time.Microsecond; time.Since(start) < drainTimeout; pause = min(2*pause, 5*time.Millisecond) {
		poll := []unix.PollFd{{Fd: int32(syscall.Stdout)}}
		_, _ = unix.Poll(poll, 0) // before the count, so that a reader that takes all and leaves is not blamed
		if unread, err := unix.IoctlGetInt(syscall.Stdout, fionread); err != nil || unread == 0 {
			return nil
		} else if poll[0].Revents&unix.POLLERR != 0 {
			return syscall.EPIPE
		}
		time.Sleep(pause)
	}
	return nil
}
