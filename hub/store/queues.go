package store

import (
	"cmp"
	"errors"
	"io/fs"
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
	entries, _ := h.Entries(r)
	for _, entry := range entries {
		if entry.State.Waiting() {
			count++
		}
	}
	return count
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
// and forgets who edited a file once nobody has for an hour.
func (h *Store) PruneFiles() {
	lasting := func(path string) bool { return path == h.PluginFile("locks") || strings.HasSuffix(path, "-quiet") } // a person's setting
	disk.DiscardOld(KeepHistory, slices.DeleteFunc(disk.Paths(h.file("hooks")), lasting)...)
	disk.DiscardOld(time.Hour, disk.Paths(h.file("edits"))...)
}
