package disk

import (
	"errors"
	"hash/fnv"
	"os"

	"golang.org/x/sys/unix"
)

// Claim locks the one byte of a shared file that a name stands for, so that a
// lock for each process needs no file for each. It does not wait: a name that is
// held gives a [*Busy]. A process may have one claim on a file at a time.
func Claim(path, name string) (*Lock, error) {
	file, err := create(path, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(name))
	span := unix.Flock_t{Type: unix.F_WRLCK, Start: int64(sum.Sum64() >> 2), Len: 1}
	if err = unix.FcntlFlock(file.Fd(), unix.F_SETLK, &span); err == nil {
		return &Lock{file}, nil
	}
	defer file.Close()
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		_ = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &span)
		return nil, &Busy{Path: path, PID: int(span.Pid)}
	}
	return nil, err
}
