package wire

import (
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// dial connects to a socket whose server runs the given program.
func dial(program, socket string, timeout time.Duration) (int, error) {
	// Old and new versions lay out a message's length alike only on little-endian machines.
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 || socket == "" || socket[0] == '@' {
		return 0, ErrNeedsClient
	}
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, ErrNeedsClient
	}
	limit := unix.NsecToTimeval(timeout.Nanoseconds())
	err = errors.Join(
		unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &limit),
		unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &limit),
		unix.Connect(fd, &unix.SockaddrUnix{Name: socket}))
	if err == nil && runs(fd, program) {
		return fd, nil
	}
	_ = unix.Close(fd)
	if errors.Is(err, unix.EAGAIN) {
		return 0, os.ErrDeadlineExceeded
	}
	return 0, ErrNeedsClient
}

func runs(fd int, program string) bool {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return false
	}
	running, _ := os.Stat("/proc/" + strconv.Itoa(int(peer.Pid)) + "/exe")
	named, _ := os.Stat(program)
	return os.SameFile(running, named) // false if either is missing
}

// terminal is the name of standard input, if that is a pseudo-terminal.
func terminal() string {
	if name, _ := os.Readlink("/proc/self/fd/0"); strings.HasPrefix(name, "/dev/pts/") {
		return name
	}
	return ""
}
