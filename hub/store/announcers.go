package store

import (
	"slices"

	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
)

// LockAnnouncer is held by a process for as long as it tells the person of their mail, as a status bar does.
func (h *Store) LockAnnouncer(name string) (*disk.Lock, error) {
	return disk.Acquire(h.file("announcers", naming.Derived(name)), h.Timeout)
}

// HasAnnouncer reports whether any process holds a [Store.LockAnnouncer].
func (h *Store) HasAnnouncer() bool {
	names, _ := disk.Names(h.file("announcers"))
	return slices.ContainsFunc(names, func(name string) bool { return disk.Held(h.file("announcers", name)) })
}

// LockNotices guards the count of recent notices outside a multiplexer. That count is the lock's note.
func (h *Store) LockNotices() (*disk.Lock, error) {
	return disk.Acquire(h.file("notices.lock"), h.Timeout)
}
