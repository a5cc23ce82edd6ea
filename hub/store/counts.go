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

// countIn returns what count makes of a folder's names. For a large folder that is stored with the folder's
// modification time, which any process that adds, removes or renames a file changes, and it holds as long as that does.
// What a failed listing gave is never stored.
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
