package store

import (
	"slices"
	"strings"
	"time"

	"panetalk/hub/store/disk"
)

const pruneEvery = time.Hour

// PruneDue reports, once an hour, that it is time for the pruning that lists whole folders.
func (h *Store) PruneDue() bool {
	stamp := h.file("prune.stamp")
	return time.Since(disk.ModTime(stamp)).Abs() >= pruneEvery && disk.Replace(stamp, nil) == nil
}

// PruneFiles removes the files that plugins have not written to for as long as history lasts,
// and forgets who edited a file once nobody has for an hour.
func (h *Store) PruneFiles() {
	lasting := func(path string) bool { return path == h.PluginFile("locks") || strings.HasSuffix(path, "-quiet") } // a person's setting
	disk.DiscardOld(KeepHistory, slices.DeleteFunc(disk.Paths(h.file("hooks")), lasting)...)
	disk.DiscardOld(time.Hour, disk.Paths(h.file("edits"))...)
}
