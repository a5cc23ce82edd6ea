package hub

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/place"
)

const (
	sweepEvery        = 250 * time.Millisecond // at most, by all processes together
	sweepWhileWaiting = 5 * time.Second
	sweepMessages     = 64
	glanceMessages    = 4
	sweepAgents       = 8
	sweepFiles        = 128

	keepHistory  = 30 * 24 * time.Hour // or mail_ttl, if that is longer
	keepNameless = 24 * time.Hour      // an offline agent that nothing names, and no mail waits for
)

// sweep does a bounded share of the upkeep, since nothing runs on a timer of
// its own. Each sweep goes on where the last one stopped.
func (h *Hub) sweep() { h.sweepUpTo(sweepMessages, true) }

// glance is the sweep for a status. A bar starts a process for each, so a
// first one tends only a few messages; a process that stays does its full share.
func (h *Hub) glance() {
	if h.glanced.Swap(true) {
		h.sweep()
	} else {
		h.sweepUpTo(glanceMessages, false)
	}
}

func (h *Hub) sweepUpTo(messages int, tidy bool) {
	path := h.file("sweep.lock")
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()).Abs() < sweepEvery {
		return
	}
	lock, err := disk.Acquire(path, 0)
	if err != nil {
		return
	}
	defer lock.Release()
	lastID, lastBox := "-", "-"
	_, _ = fmt.Sscan(string(lock.Note()), &lastID, &lastBox)
	lastID = visit(h.mail.Open(), lastID, messages, h.tend)
	h.keystrokes().Prune()
	if tidy {
		boxes, _ := h.agents.Boxes()
		lastBox = visit(boxes, lastBox, sweepAgents, h.forgetIfStale)
		h.mail.Prune(h.keepFor(), sweepFiles)
		h.pruneLeftovers()
	}
	_ = lock.SetNote(fmt.Appendln(nil, lastID, lastBox))
}

// keepFor returns how long history lasts; 0 is for ever.
func (h *Hub) keepFor() time.Duration {
	if ttl := h.rules().Limits.MailTTL.Duration; ttl > 0 {
		return max(ttl, keepHistory)
	}
	return 0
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

// tend gives one open message whatever is due.
func (h *Hub) tend(id string) {
	entry, found := h.mail.FindOpen(id)
	if !found {
		h.mail.DropIndex(id)
		return
	}
	switch message, err := h.mail.Load(entry, false); {
	case errors.Is(err, mail.ErrDamaged):
		h.setAside(entry)
	case err != nil: // it has just moved on
	case entry.State.Final():
		h.archive(message)
	case !h.expire(message):
		h.retryNotices(message)
		h.noteStuck(message)
	}
}

// forgetIfStale removes the record of an agent that is long gone and has no mail.
func (h *Hub) forgetIfStale(box string) {
	if r, err := h.agents.Read(box); err != nil || !h.stale(r) {
		return
	}
	lock, err := h.agents.Lock(0)
	if err != nil {
		return
	}
	defer lock.Release()
	if r, err := h.agents.Read(box); err == nil && h.stale(r) && h.waitingCount(r) == 0 && h.mail.RemoveBox(box) {
		h.agents.Remove(r)
	}
}

func (h *Hub) stale(r *record) bool {
	if isRemote(r) && !r.Mirror.Gone {
		return false // its own machine says when
	}
	keep := h.keepFor()
	if r.MovedTo != "" || (r.Name == "" && r.Role == "") {
		keep = keepNameless
	}
	if !r.Joined.Past(keep) || r.Life() != place.Dead {
		return false
	}
	used, err := os.Stat(h.mail.BoxFile(ident.Box(r.Address), ""))
	return err != nil || time.Since(used.ModTime()) > keep
}
