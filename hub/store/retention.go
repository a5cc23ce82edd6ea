package store

import (
	"slices"
	"strings"
	"time"

	"panetalk/hub/store/disk"
)

// How long things are kept.
const (
	KeepHistory  = 30 * 24 * time.Hour // or mail_ttl, if that is longer
	KeepNameless = 24 * time.Hour      // an offline agent with no name or role, and no waiting mail
)

// Retention returns how long history lasts; 0 is for ever.
func (h *Store) Retention() time.Duration {
	if ttl := h.Rules().Limits.MailTTL.Duration; ttl > 0 {
		return max(ttl, KeepHistory)
	}
	return 0
}

const pruneEvery = time.Hour

// PruneDue reports, once an hour, that it is time for the pruning that lists whole folders.
func (h *Store) PruneDue() bool {
	stamp := h.file("prune.stamp")
	return time.Since(disk.ModTime(stamp)).Abs() >= pruneEvery && disk.Replace(stamp, nil) == nil
}

// PruneFiles removes the files that plugins have not written to for as long as history
// lasts, and the edit records and cached counts that are an hour old.
func (h *Store) PruneFiles() {
	lasting := func(path string) bool { return path == h.PluginFile("locks") || strings.HasSuffix(path, "-quiet") } // a person's setting
	disk.DiscardOld(KeepHistory, slices.DeleteFunc(disk.Paths(h.file("hooks")), lasting)...)
	disk.DiscardOld(time.Hour, append(disk.Paths(h.file("edits")), disk.Paths(h.file("counts"))...)...)
}
