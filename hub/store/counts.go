package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
)

// countIn returns the result of count for a folder. For a large folder the result is cached with
// the folder's modification time, which changes whenever any process adds, removes or renames a
// file, and is valid until then. A failed count is never cached.
func (h *Store) countIn(dir string, count func() (int, error)) int {
	const largeFolder, clockTick = 4096, 100 * time.Millisecond // a change within a tick of the last may keep the time
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0
	} else if err != nil || info.Size() <= largeFolder || info.ModTime().Nanosecond() == 0 || time.Since(info.ModTime()) < clockTick {
		n, _ := count()
		return n
	}
	path := h.file("counts", naming.HashID(dir))
	var changed int64
	var n int
	stored, _ := os.Readlink(path)
	if _, err := fmt.Sscan(stored, &changed, &n); err == nil && changed == info.ModTime().UnixNano() {
		return n
	}
	n, err = count()
	if err == nil {
		_ = disk.WriteSymlink(path, fmt.Sprint(info.ModTime().UnixNano(), n)) // or else it is counted again
	}
	return n
}
