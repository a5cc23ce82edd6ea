// Package keystrokes remembers, for each pane, what programs have typed there in the
// last hour, so that it is never mistaken for a person's typing.
//
// Keys may be passwords, so none is stored in the clear. A finished line leaves
// only a [Fingerprint]. An unfinished one is kept as a [Draft], scrambled.
package keystrokes

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

const (
	keepEntries = time.Hour // a harness may hold a queued prompt this long
	maxEntries  = 512       // for one pane
)

// An Entry is what one call typed into a pane, or gave to the agents that it started.
type Entry struct {
	At    clock.Moment  `json:"at"`
	To    string        `json:"to,omitempty"` // the agent that was in the pane
	Texts []Fingerprint `json:"texts,omitempty"`
	Enter bool          `json:"enter,omitempty"`
	// Anywhere is whether the keys may have gone to any pane of the server.
	Anywhere bool `json:"anywhere,omitempty"`
	// Arguments are those of harnesses that the call started, and Sentences those of them that have several words.
	// An empty argument stands for one that the call did not show.
	Arguments []Fingerprint `json:"arguments,omitempty"`
	Sentences []Fingerprint `json:"sentences,omitempty"`
}

// A Pane is the record of one pane. The record with no ID holds input of which at most the server is known.
type Pane struct {
	Server   string       `json:"server,omitempty"`
	ID       string       `json:"pane,omitempty"`
	Entries  []Entry      `json:"entries,omitempty"` // oldest first
	Draft    Draft        `json:"draft,omitzero"`
	Refused  clock.Moment `json:"refused,omitzero"` // when typed words were last refused
	Launch   string       `json:"launch,omitempty"` // the harness whose command was last typed at its shell
	Launched clock.Moment `json:"launched,omitzero"`
}

// A Store is the records in one hub's folder.
type Store struct{ Dir string }

func (s Store) folder() string { return filepath.Join(s.Dir, "keystrokes") }

func (s Store) file(server, id string) string {
	return filepath.Join(s.folder(), naming.HashID(server, id))
}

func (s Store) lock(timeout disk.Timeout) (*disk.Lock, error) {
	return disk.Acquire(s.folder()+".lock", timeout)
}

// read also reports whether the file holds anything that is no longer needed.
func read(path string) (pane Pane, stale bool, err error) {
	if err := disk.ReadJSON(path, &pane); err != nil {
		return Pane{}, true, err
	}
	count := len(pane.Entries)
	pane.Entries = slices.DeleteFunc(pane.Entries, func(e Entry) bool { return e.At.OlderThan(keepEntries) })
	if pane.Draft.Text != nil && pane.Draft.At.OlderThan(keepDraft) {
		pane.Draft, stale = Draft{}, true
	}
	return pane, stale || len(pane.Entries) < count || pane.empty(), nil
}

func (p Pane) empty() bool {
	return len(p.Entries) == 0 && p.Draft.Text == nil && (p.Refused.Wall.IsZero() || p.Refused.OlderThan(keepDraft))
}

func write(path string, pane Pane) error {
	if pane.empty() {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	pane.Entries = pane.Entries[max(0, len(pane.Entries)-maxEntries):]
	return disk.Swap(path, disk.JSON(pane))
}

// Get returns the record of a pane, which may be empty.
func (s Store) Get(where place.Place) Pane {
	pane, _, _ := read(s.file(where.Server, where.Pane))
	return pane
}

// All returns every record.
func (s Store) All() (panes []Pane) {
	for _, path := range disk.Paths(s.folder()) {
		if pane, _, err := read(path); err == nil {
			panes = append(panes, pane)
		}
	}
	return panes
}

// Change updates the record of a pane under the store's lock.
func (s Store) Change(where place.Place, timeout disk.Timeout, change func(*Pane)) error {
	lock, err := s.lock(timeout)
	if err != nil {
		return err
	}
	defer lock.Release()
	pane := s.Get(where)
	pane.Server, pane.ID = where.Server, where.Pane
	change(&pane)
	if err := write(s.file(where.Server, where.Pane), pane); err != nil {
		return err
	}
	s.prune(lock)
	return nil
}

// Prune removes what is no longer needed, unless another process is at work in the store.
func (s Store) Prune() {
	if lock, err := s.lock(disk.Timeout{}); err == nil {
		defer lock.Release()
		s.prune(lock)
	}
}

// prune runs at most once in a draft's lifetime. The lock's data says when it last ran.
func (s Store) prune(lock *disk.Lock) {
	disk.Discard(filepath.Join(s.Dir, "keys"), filepath.Join(s.Dir, "keys.old")) // where version 0.1 kept keys in the clear
	last, err := time.Parse(time.RFC3339, string(lock.Data()))
	if err == nil && time.Since(last).Abs() < keepDraft {
		return
	}
	for _, path := range disk.Paths(s.folder()) {
		if pane, stale, _ := read(path); stale {
			_ = write(path, pane) // the next pruning tries again
		}
	}
	disk.Discard(disk.Staged(s.folder())...) // left by a process that was killed
	_ = lock.SetData([]byte(time.Now().Format(time.RFC3339)))
}
