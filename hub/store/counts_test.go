package store

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"panetalk/hub/store/disk"
)

func TestTheCountOfAFailedListingIsNotKept(t *testing.T) {
	const flags = 200
	h := &Store{dir: t.TempDir()}
	for i := range flags {
		h.SetFlag(FlagStuck, fmt.Sprintf("%050d", i), true)
	}
	dir := filepath.Join(h.dir, "flags", FlagStuck)
	disk.SetModTime(dir, time.Unix(1e9, 1e6))
	h.countIn(dir, func() (int, error) { return 0, syscall.EMFILE })
	if got := h.FlagCount(FlagStuck); got != flags {
		t.Errorf("after a failed listing the count is %d, want %d", got, flags)
	}
	if _, err := os.Stat(h.file("counts")); err != nil {
		t.Skip("no count is kept on this file system")
	}
}
