package mailbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
)

const (
	day       = 24 * time.Hour
	abandoned = time.Hour // after this, nobody is still about to commit a file
)

// Today returns the name of today's folder, where finished mail goes.
func Today() string { return time.Now().UTC().Format(time.DateOnly) }

// DayFile returns the path of a file in a day's folder.
func (s Store) DayFile(day, name string) string { return filepath.Join(s.Dir, "days", day, name) }

// Days lists the days' folders, newest first.
func (s Store) Days() []string {
	days, _ := disk.Names(filepath.Join(s.Dir, "days"))
	days = slices.DeleteFunc(days, func(name string) bool {
		_, err := time.Parse(time.DateOnly, name)
		return err != nil
	})
	slices.Sort(days)
	slices.Reverse(days)
	return days
}

// AppendJournal adds an id to a journal: the list of one mailbox's or thread's messages.
func (s Store) AppendJournal(journal, id string) {
	_ = disk.Append(s.DayFile(Today(), journal+".ids"), []byte(id)) // history may lag
}

// RecentIDs returns a journal's latest ids, oldest first: at most limit, unless that is 0.
func (s Store) RecentIDs(journal string, limit int) []string {
	var ids []string
	for _, day := range s.Days() {
		data, _ := os.ReadFile(s.DayFile(day, journal+".ids"))
		ids = append(strings.Fields(string(data)), ids...)
		if limit > 0 && len(ids) >= limit {
			return ids[len(ids)-limit:]
		}
	}
	return ids
}

// BindKey records, durably, the id that a sender's key stands for.
func (s Store) BindKey(sender, key, id string) error {
	path := s.keyFile(Today(), sender, key)
	if err := disk.WriteSymlink(path, id); err != nil {
		return err
	}
	return disk.SyncFolder(filepath.Dir(path))
}

// Key returns the id that a sender's key was last bound to, or "".
func (s Store) Key(sender, key string) string {
	for _, day := range s.Days() {
		if id, err := os.Readlink(s.keyFile(day, sender, key)); err == nil {
			return id
		}
	}
	return ""
}

func (s Store) keyFile(day, sender, key string) string {
	return s.DayFile(day, naming.HashID(sender, key)+".key")
}

// Prune removes at most budget files of history older than keep, and what
// killed writers left behind. Age is counted in days' folders as well as by
// date, so a clock that jumps ahead removes nothing.
func (s Store) Prune(keep time.Duration, budget int) {
	staged := disk.Staged(s.staging())
	disk.DiscardOld(abandoned, staged[:min(len(staged), budget)]...)
	days := s.Days()
	if keep > 0 && len(days) > int(keep/day)+1 {
		oldest := days[len(days)-1]
		if date, _ := time.Parse(time.DateOnly, oldest); time.Since(date) > keep+day {
			// The day goes whole, by one rename; its files go a few at a time.
			_ = os.Rename(s.DayFile(oldest, ""), s.trash())
		}
	}
	trash, err := os.Open(s.trash())
	if err != nil {
		return
	}
	names, _ := trash.Readdirnames(budget)
	_ = trash.Close()
	for _, name := range names {
		_ = os.RemoveAll(filepath.Join(s.trash(), name))
	}
	disk.Discard(s.trash())
}

func (s Store) trash() string { return filepath.Join(s.Dir, "pruned") }

// DropIndex removes the index entry of a message that was never committed.
func (s Store) DropIndex(id string) {
	if naming.IsID(Prefix, id) { // else it is somebody else's file
		disk.DiscardOld(abandoned, s.index(id))
	}
}
