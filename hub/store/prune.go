package store

import (
	"os"
	"strings"
	"time"

	"panetalk/hub/store/disk"
)

const pruneEvery = time.Hour

// PruneDue reports, once an hour, that it is time for the pruning that lists whole folders.
func (h *Store) PruneDue() bool {
	stamp := h.file("prune.stamp")
	info, err := os.Stat(stamp)
	return (err != nil || time.Since(info.ModTime()).Abs() >= pruneEvery) && disk.Replace(stamp, nil) == nil
}

// PrunePluginFiles removes the files that plugins have not written to for as long as history lasts.
func (h *Store) PrunePluginFiles() {
	names, _ := disk.Names(h.file("hooks"))
	for _, name := range names {
		lasting := name == "locks" || strings.HasSuffix(name, "-quiet") // a person's setting
		if info, err := os.Lstat(h.file("hooks", name)); err == nil && !lasting && time.Since(info.ModTime()) > KeepHistory {
			disk.Discard(h.file("hooks", name))
		}
	}
}
