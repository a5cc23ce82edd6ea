package place

import (
	"strings"

	"golang.org/x/sys/unix"
)

// ReadsTerminal reports whether the process's standard input is known to be a terminal.
func (p Process) ReadsTerminal() bool {
	path := kernel.openFile(p.PID, 0)
	return strings.HasPrefix(path, "/dev/pts/") || strings.HasPrefix(path, "/dev/tty")
}

// UnreadInput reports whether keys are known to wait in the terminal that is the process's standard input. It takes none.
func (p Process) UnreadInput() bool {
	if !p.ReadsTerminal() {
		return false
	}
	fd, err := unix.Open(kernel.input(p.PID), unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer closeFD(fd)
	waiting, err := unix.IoctlGetInt(fd, countInput) // macOS cannot poll a terminal
	return err == nil && waiting > 0
}
