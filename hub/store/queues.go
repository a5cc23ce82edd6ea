package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
)

// Entries lists what is in a reader's mailboxes, in reading order.
func (h *Store) Entries(r *directory.Record) ([]mailbox.Entry, error) {
	var all []mailbox.Entry
	for _, address := range r.Addresses() {
		entries, err := h.Mail.List(naming.Box(address))
		if err != nil {
			return nil, h.Wrap(err)
		}
		all = append(all, entries...)
	}
	slices.SortStableFunc(all, func(a, b mailbox.Entry) int { return cmp.Compare(a.Rank, b.Rank) })
	return all, nil
}

// WaitingCount counts the messages that wait for a reader.
func (h *Store) WaitingCount(r *directory.Record) (count int) {
	for _, address := range r.Addresses() {
		box := naming.Box(address)
		count += h.countIn(h.Mail.Queue(box), func() int {
			entries, _ := h.Mail.List(box)
			return len(slices.DeleteFunc(entries, func(e mailbox.Entry) bool { return !e.State.Waiting() }))
		})
	}
	return count
}

// FlagCount counts the names that [Store.Flagged] returns.
func (h *Store) FlagCount(kind string) int {
	return h.countIn(h.file("flags", kind), func() int { return len(h.Flagged(kind)) })
}

// countIn returns what count makes of a folder's names. For a large folder that is stored with the folder's
// modification time, which any process that adds, removes or renames a file changes, and it holds as long as that does.
func (h *Store) countIn(dir string, count func() int) int {
	const largeFolder, clockTick = 4096, 100 * time.Millisecond // a change within a tick of the last may keep the time
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0
	} else if err != nil || info.Size() <= largeFolder || info.ModTime().Nanosecond() == 0 || time.Since(info.ModTime()) < clockTick {
		return count()
	}
	path := h.file("counts", naming.Derived(dir))
	var changed int64
	var n int
	stored, _ := os.Readlink(path)
	if _, err := fmt.Sscan(stored, &changed, &n); err != nil || changed != info.ModTime().UnixNano() {
		n = count()
		_ = disk.Point(path, fmt.Sprint(info.ModTime().UnixNano(), n)) // or else it is counted again
	}
	return n
}

// Records returns every agent's record. It warns of any that cannot be read.
func (h *Store) Records() ([]*directory.Record, error) {
	boxes, err := h.Agents.Boxes()
	var records []*directory.Record
	for _, box := range boxes {
		switch r, err := h.Agents.Read(box); {
		case errors.Is(err, fs.ErrNotExist): // just pruned
		case err != nil:
			h.Warnf("%v: it is left out; if it was an agent's, that agent can join again", err)
		case r.MovedTo == "":
			records = append(records, r)
		}
	}
	return records, h.Wrap(err)
}

// How long things are kept.
const (
	KeepHistory  = 30 * 24 * time.Hour // or mail_ttl, if that is longer
	KeepNameless = 24 * time.Hour      // an offline agent that nothing names, and no mail waits for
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

// PruneFiles removes the files that plugins have not written to for as long as history lasts,
// and those notes of edits and of counts that are an hour old.
func (h *Store) PruneFiles() {
	lasting := func(path string) bool { return path == h.PluginFile("locks") || strings.HasSuffix(path, "-quiet") } // a person's setting
	disk.DiscardOld(KeepHistory, slices.DeleteFunc(disk.Paths(h.file("hooks")), lasting)...)
	disk.DiscardOld(time.Hour, append(disk.Paths(h.file("edits")), disk.Paths(h.file("counts"))...)...)
}
