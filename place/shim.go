package place

import (
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Another tool's shim may search PATH as we do, find the guard, and call it. The guard must then skip that
// shim, or the two would call each other forever.
//
// An environment variable could signal this, but would leak into the real program and every pane. So the marker is an inherited
// file descriptor, open on the shim, whose offset is the pid that ran it. A program that is not a shim gets no marker.
const (
	firstMarkerFD = 200 // clear of what scripts use, and under macOS's limit of 256
	maxMarkers    = 8
	shimDepth     = 4 // processes that a shim may put between itself and the guard
)

func openShimMarker(shim string) {
	fd, err := unix.Open(shim, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer closeFD(fd)
	if _, err := unix.Seek(fd, int64(os.Getpid()), io.SeekStart); err == nil {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_DUPFD, firstMarkerFD) // without a marker the shim still runs
	}
}

// calledUs reports whether this process was started by the shim. Some shims
// close descriptors for their children; a script still shows as a near ancestor.
func (p *program) calledUs(script bool) bool {
	for fd := firstMarkerFD; fd < firstMarkerFD+maxMarkers; fd++ {
		var stat unix.Stat_t
		if unix.Fstat(fd, &stat) != nil || idOf(&stat) != p.file {
			continue
		}
		if pid, err := unix.Seek(fd, 0, io.SeekCurrent); err == nil && indexOf(nearAncestors(), int(pid)) >= 0 {
			return true
		}
	}
	return script && slices.ContainsFunc(nearAncestors(), func(ancestor Process) bool {
		running, ok := programAt(ancestor.Script())
		return ok && running.file == p.file
	})
}

// nearAncestors lists this process and its nearest ancestors in the same Unix session. A pane has its own session, and the shim
// that started its server did not call us.
func nearAncestors() []Process {
	own, _ := unix.Getsid(0)
	return slices.DeleteFunc(climb(os.Getpid(), 1+shimDepth), func(ancestor Process) bool {
		session, _ := unix.Getsid(ancestor.PID)
		return session != own
	})
}
