package store

import (
	"reflect"
	"slices"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
)

// Work is what an agent is working on. It outlasts the process, and is never synced. Each field is bounded.
type Work struct {
	Name   string   `json:"name,omitempty"`   // given by its person, in the harness
	Title  string   `json:"title,omitempty"`  // made by the harness
	Prompt string   `json:"prompt,omitempty"` // the first words of its user's latest prompt
	Files  []string `json:"files,omitempty"`  // real paths, the last edited first
	// Task is the first words of the first mail that it acted on. Like that mail, it is private.
	Task string `json:"task,omitempty"`
	// MailFirst says that mail came before any prompt, so a title that the harness makes may quote it.
	MailFirst bool `json:"mail_first,omitempty"`
}

// Work returns what one of this machine's agents is working on.
func (h *Store) Work(r *directory.Record) (work Work) {
	if !r.IsAgent() || r.IsRemote() || disk.ReadJSON(h.agentFile(r, "work"), &work) != nil {
		return Work{}
	}
	return work
}

// UpdateWork changes an agent's work, and writes nothing if that changes nothing.
func (h *Store) UpdateWork(r *directory.Record, change func(*Work)) error {
	lock, err := disk.Acquire(h.agentFile(r, "activity.lock"), h.Timeout)
	if err != nil {
		return h.Wrap(err)
	}
	defer lock.Release()
	before := h.Work(r)
	after := before
	after.Files = slices.Clone(before.Files)
	change(&after)
	if reflect.DeepEqual(before, after) {
		return nil
	}
	err = disk.Swap(h.agentFile(r, "work"), disk.JSON(after))
	before.Files, after.Files = nil, nil
	if !reflect.DeepEqual(before, after) { // a change to the files alone must not wake the link at every step
		h.Notifier().Notify()
	}
	return h.Wrap(err)
}

// An Answer is what an agent's model said at the end of its last turn.
type Answer struct {
	Text string    `json:"text"`
	At   time.Time `json:"at"`
}

// Answer returns an agent's last answer. It is private: the caller decides who may see it.
func (h *Store) Answer(r *directory.Record) (answer Answer) {
	if !r.IsAgent() || r.IsRemote() || disk.ReadJSON(h.agentFile(r, "answer"), &answer) != nil {
		return Answer{}
	}
	return answer
}

// SetAnswer replaces an agent's last answer.
func (h *Store) SetAnswer(r *directory.Record, answer Answer) error {
	return h.Wrap(disk.Swap(h.agentFile(r, "answer"), disk.JSON(answer)))
}

// SeenFile holds the time of the last of an agent's answers that the person has seen.
func (h *Store) SeenFile(r *directory.Record) string { return h.agentFile(r, "answer.seen") }

// ConflictFile exists while the notice of an edit conflict waits for an agent's next step.
func (h *Store) ConflictFile(r *directory.Record) string { return h.agentFile(r, "conflict") }

// LockEdits guards the list of who has recently edited a file. That list is the lock's data.
func (h *Store) LockEdits(path string) (*disk.Lock, error) {
	return disk.Acquire(h.file("edits", naming.HashID(path)), h.Timeout)
}
