package hook

import (
	"hash/fnv"
	"os"
	"path/filepath"
	"syscall"

	"panetalk/hub"
)

// Locks are named locks that last as long as the process that holds them. Each
// is one byte of a single empty file, so none is left behind to clean up.
//
// The system drops all of a process's locks when it closes that file anywhere:
// open Locks once, and keep them.
type Locks struct{ descriptor int }

// OpenLocks opens the hub's locks for hooks. If it cannot, no lock can be had, and none is held.
func OpenLocks(h *hub.Hub) Locks {
	const flags = syscall.O_RDWR | syscall.O_CREAT | syscall.O_CLOEXEC
	path := h.Store().PluginFile("locks")
	descriptor, err := syscall.Open(path, flags, 0o600)
	if err != nil {
		_ = os.Mkdir(filepath.Dir(path), 0o700) // a hook beside this one may just have made it
		descriptor, _ = syscall.Open(path, flags, 0o600)
	}
	return Locks{descriptor}
}

// Hold takes a lock for this process alone, and reports whether it was free.
func (l Locks) Hold(name string) bool { return l.set(name, syscall.F_WRLCK) }

// Share takes a lock that others may share.
func (l Locks) Share(name string) bool { return l.set(name, syscall.F_RDLCK) }

// Release gives a lock up before the process ends.
func (l Locks) Release(name string) { l.set(name, syscall.F_UNLCK) }

// Held reports whether another process holds or shares a lock.
func (l Locks) Held(name string) bool {
	lock := span(name, syscall.F_WRLCK)
	return syscall.FcntlFlock(uintptr(l.descriptor), syscall.F_GETLK, lock) == nil && lock.Type != syscall.F_UNLCK
}

func (l Locks) set(name string, kind int16) bool {
	return syscall.FcntlFlock(uintptr(l.descriptor), syscall.F_SETLK, span(name, kind)) == nil
}

func span(name string, kind int16) *syscall.Flock_t {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return &syscall.Flock_t{Type: kind, Start: int64(hash.Sum64() >> 2), Len: 1}
}
