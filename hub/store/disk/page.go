package disk

import (
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Page lists about count short names of a folder, at a cost that does not grow with the folder.
// It starts at a position that an earlier call gave, or at 0, and next is 0 after the last name.
func Page(dir string, from int64, count int) (names []string, next int64) {
	const shortEntry, longestEntry = 40, 280 // bytes; the kernel gives nothing unless the first entry fits
	folder, err := os.Open(dir)
	if err != nil {
		return nil, 0
	}
	defer folder.Close()
	fd, entries := int(folder.Fd()), make([]byte, max(count*shortEntry, longestEntry))
	_, _ = unix.Seek(fd, from, io.SeekStart) // or else it starts at 0
	size, _ := unix.ReadDirent(fd, entries)
	_, _, names = unix.ParseDirent(entries[:max(size, 0)], -1, nil)
	next, _ = unix.Seek(fd, 0, io.SeekCurrent)
	if more, _ := unix.ReadDirent(fd, entries); more <= 0 {
		return names, 0
	}
	return names, next
}

// SetModTime sets the time that [ModTime] returns. It is best effort.
func SetModTime(path string, at time.Time) {
	stamp := unix.NsecToTimeval(at.UnixNano())
	_ = unix.Lutimes(path, []unix.Timeval{stamp, stamp})
}
