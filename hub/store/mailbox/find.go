package mailbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
)

// Find looks a whole id up, at a cost that does not grow with the mail stored.
func (s Store) Find(id string) (Entry, bool) {
	if !naming.IsID(Prefix, id) {
		return Entry{}, false
	}
	if entry, found := s.FindOpen(id); found {
		return entry, true
	}
	for _, day := range s.Days() {
		for _, state := range finalStates() {
			if entry := (Entry{Day: day, ID: id, State: state}); disk.Exists(s.path(entry)) {
				return entry, true
			}
		}
	}
	return Entry{}, false
}

// FindOpen looks for a message in the mailboxes alone.
func (s Store) FindOpen(id string) (Entry, bool) {
	pointer, err := os.Readlink(s.index(id))
	if err != nil {
		return Entry{}, false
	}
	mailboxName, stem, _ := strings.Cut(pointer, "/")
	for i := range 2 * len(states) { // twice, since mail that a harness dropped returns to an earlier state
		state := states[i%len(states)]
		if entry, ok := parseEntry(mailboxName, stem+"."+string(state)); ok && disk.Exists(s.path(entry)) {
			return entry, true
		}
	}
	return Entry{}, false
}

// Get finds and loads a message, even while it moves. It fails with fs.ErrNotExist if there is none.
func (s Store) Get(id string, withBody bool) (*Message, error) {
	for range states {
		entry, found := s.Find(id)
		if !found {
			break
		}
		if message, err := s.Load(entry, withBody); !errors.Is(err, fs.ErrNotExist) {
			return message, err
		}
	}
	return nil, fs.ErrNotExist
}

// UnfinishedIDs returns the ids of the mail that is not finished, sorted.
func (s Store) UnfinishedIDs() []string {
	ids, _ := disk.Names(filepath.Join(s.Dir, "open"))
	slices.Sort(ids)
	return ids
}

// OpenPage returns some of what [Store.UnfinishedIDs] does, as [disk.Page] would.
func (s Store) OpenPage(from int64, count int) (ids []string, next int64) {
	return disk.Page(s.index(""), from, count)
}

// MaxPostponed is the longest that an open message is left out of [Store.Due].
const MaxPostponed = 2 * time.Minute

// Postpone leaves an open message out of [Store.Due] for a while. The time of its index entry says until when.
func (s Store) Postpone(id string, delay time.Duration) {
	disk.SetModTime(s.index(id), time.Now().Add(min(delay, MaxPostponed)))
}

// Due returns the ids of the open messages that are not postponed, and opens none.
// The last to fall due come first, so that a backlog does not hold them up.
func (s Store) Due() []string {
	delays := map[string]time.Duration{}
	ids := slices.DeleteFunc(s.UnfinishedIDs(), func(id string) bool {
		delays[id] = time.Until(disk.ModTime(s.index(id)))
		return delays[id] > 0 && delays[id] <= MaxPostponed // more means that the clock was set back
	})
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(delays[b], delays[a]) })
	return ids
}

// Search returns the ids that contain part. Being sure that there is only one
// means listing them all, so this alone costs more as history grows.
func (s Store) Search(part string) []string {
	names := s.UnfinishedIDs()
	for _, day := range s.Days() {
		filed, _ := disk.Names(s.DayFile(day, ""))
		names = append(names, filed...)
	}
	var ids []string
	for _, name := range names {
		if id, _, _ := strings.Cut(name, "."); strings.Contains(id, part) && naming.IsID(Prefix, id) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// All returns every message that is kept, once each. The open ones come first, so that one which finishes meanwhile is not missed.
func (s Store) All() (entries []Entry) {
	seen := map[string]bool{}
	for _, id := range s.UnfinishedIDs() {
		if entry, found := s.FindOpen(id); found {
			entries, seen[id] = append(entries, entry), true
		}
	}
	for _, day := range s.Days() {
		names, _ := disk.Names(s.DayFile(day, ""))
		for _, name := range names {
			id, state, _ := strings.Cut(name, ".")
			if naming.IsID(Prefix, id) && State(state).Final() && !seen[id] {
				entries, seen[id] = append(entries, Entry{Day: day, ID: id, State: State(state)}), true
			}
		}
	}
	return entries
}

// Reload is [Store.Load] for an entry that may have moved on.
func (s Store) Reload(entry Entry, withBody bool) (*Message, error) {
	message, err := s.Load(entry, withBody)
	if errors.Is(err, fs.ErrNotExist) {
		return s.Get(entry.ID, withBody)
	}
	return message, err
}
