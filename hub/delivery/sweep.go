package delivery

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"panetalk/hub/policy"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/place"
)

// SweepWhileWaiting is how often a reader that waits for mail sweeps.
const SweepWhileWaiting = 5 * time.Second

const (
	sweepEvery    = 250 * time.Millisecond // at most, by all processes together
	sweepMessages = 64
	quickMessages = 4
	sweepAgents   = 8
	sweepFiles    = 128
)

// Sweep does a bounded share of the upkeep, since nothing runs on a timer of
// its own. Each sweep goes on where the last one stopped.
func Sweep(h *store.Store) { sweepUpTo(h, sweepMessages, true) }

// QuickSweep is the sweep for a status. A bar starts a process for each, so a
// first one checks only a few messages; a process that stays does its full share.
func QuickSweep(h *store.Store) {
	if h.StatusSwept.Swap(true) {
		Sweep(h)
	} else {
		sweepUpTo(h, quickMessages, false)
	}
}

func sweepUpTo(h *store.Store, messages int, tidy bool) {
	path := h.SweepLockFile()
	if time.Since(disk.ModTime(path)).Abs() < sweepEvery {
		return
	}
	lock, err := disk.Acquire(path, 0)
	if err != nil {
		return
	}
	defer lock.Release()
	lastID, lastBox := "-", "-"
	_, _ = fmt.Sscan(string(lock.Note()), &lastID, &lastBox)
	lastID = visit(h.Mail.Open(), lastID, messages, func(id string) { CheckMessage(h, id) })
	h.Keystrokes().Prune()
	if tidy {
		boxes, _ := h.Agents.Boxes()
		lastBox = visit(boxes, lastBox, sweepAgents, func(box string) { ForgetIfStale(h, box) })
		h.Mail.Prune(h.Retention(), sweepFiles)
		if h.PruneDue() {
			policy.PrunePairs(h)
			h.PruneFiles()
		}
	}
	_ = lock.SetNote(fmt.Appendln(nil, lastID, lastBox))
}

// visit calls do on at most n of the sorted names, starting after last and wrapping round.
func visit(names []string, last string, n int, do func(string)) string {
	start, _ := slices.BinarySearch(names, last+"\x00")
	for i := range min(n, len(names)) {
		last = names[(start+i)%len(names)]
		do(last)
	}
	return last
}

// CheckMessage gives one open message whatever is due.
func CheckMessage(h *store.Store, id string) {
	entry, found := h.Mail.FindOpen(id)
	if !found {
		h.Mail.DropIndex(id)
		return
	}
	switch message, err := h.Mail.Load(entry, false); {
	case errors.Is(err, mailbox.ErrDamaged):
		SetAside(h, entry)
	case err != nil: // it has just moved on
	case entry.State.Final():
		Archive(h, message)
	case !Expire(h, message):
		retryNotices(h, message)
		NoteStuck(h, message)
	}
}

// ForgetIfStale removes the record of an agent that is long gone and has no mail.
func ForgetIfStale(h *store.Store, box string) {
	if r, err := h.Agents.Read(box); err != nil || !stale(h, r) {
		return
	}
	lock, err := h.Agents.Lock(0)
	if err != nil {
		return
	}
	defer lock.Release()
	if r, err := h.Agents.Read(box); err == nil && stale(h, r) && h.WaitingCount(r) == 0 && h.Mail.RemoveBox(box) {
		h.Agents.Remove(r)
	}
}

func stale(h *store.Store, r *directory.Record) bool {
	if r.IsRemote() && !r.Mirror.Gone {
		return false // its own machine says when
	}
	keep := h.Retention()
	if r.MovedTo != "" || (r.Name == "" && r.Role == "") {
		keep = store.KeepNameless
	}
	return r.Joined.Past(keep) && r.Life() == place.Dead && time.Since(disk.ModTime(h.MailboxDir(r))) > keep
}
