package place

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// input is the path of the process's standard input, on systems that have /proc.
func (p Process) input() string { return "/proc/" + strconv.Itoa(p.PID) + "/fd/0" }

// ReadsTerminal reports whether the process's standard input is known to be a terminal.
func (p Process) ReadsTerminal() bool {
	path, _ := os.Readlink(p.input())
	return strings.HasPrefix(path, "/dev/pts/") || strings.HasPrefix(path, "/dev/tty")
}

// UnreadInput reports whether keys are known to wait in the terminal that is the process's standard input. It takes none.
func (p Process) UnreadInput() bool {
	if !p.ReadsTerminal() {
		return false
	}
	fd, err := unix.Open(p.input(), unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer closeFD(fd)
	polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	_, err = unix.Poll(polled, 0)
	return err == nil && polled[0].Revents&unix.POLLIN != 0
}
