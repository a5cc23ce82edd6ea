package disk

import (
	"hash/fnv"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// NamedLocks are locks that last as long as the process that holds them. Each locks one byte of an empty
// file, at an offset derived from its name, so nothing is left behind to clean up.
//
// The system drops all of a process's locks when it closes that file anywhere: open it once, and keep it.
type NamedLocks struct{ descriptor int } // which, unlike an os.File, no garbage collection closes

// OpenNamedLocks opens a file of locks. After an error no lock can be had, and none is held.
func OpenNamedLocks(path string) (locks NamedLocks, err error) {
	err = InFolder(filepath.Dir(path), func() (err error) {
		locks.descriptor, err = unix.Open(path, unix.O_RDWR|unix.O_CREAT|unix.O_CLOEXEC, 0o600)
		return os.NewSyscallError("open "+path, err)
	})
	return locks, err
}

// Hold takes a lock for this process alone, and reports whether it was free.
func (l NamedLocks) Hold(name string) bool { return l.set(name, unix.F_WRLCK) }

// Share takes a lock that others may share.
func (l NamedLocks) Share(name string) bool { return l.set(name, unix.F_RDLCK) }

// Release gives a lock up before the process ends.
func (l NamedLocks) Release(name string) { l.set(name, unix.F_UNLCK) }

// Close gives up all of this process's locks in the file.
func (l NamedLocks) Close() { _ = unix.Close(l.descriptor) }

// Held reports whether another process holds or shares a lock.
func (l NamedLocks) Held(name string) bool {
	_, held := l.Holder(name)
	return held
}

// Holder is [NamedLocks.Held] with that process's pid: 0 if it is in another pid namespace.
func (l NamedLocks) Holder(name string) (pid int, held bool) {
	lock := span(name, unix.F_WRLCK)
	held = unix.FcntlFlock(uintptr(l.descriptor), unix.F_GETLK, lock) == nil && lock.Type != unix.F_UNLCK
	return max(int(lock.Pid), 0), held
}

// NamedHolder is [NamedLocks.Holder] for a process that has no lock in the file. It needs only to read it.
func NamedHolder(path, name string) (pid int, held bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	return NamedLocks{int(file.Fd())}.Holder(name)
}

func (l NamedLocks) set(name string, kind int16) bool {
	return unix.FcntlFlock(uintptr(l.descriptor), unix.F_SETLK, span(name, kind)) == nil
}

func span(name string, kind int16) *unix.Flock_t {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return &unix.Flock_t{Type: kind, Start: int64(hash.Sum64() >> 2), Len: 1}
}
