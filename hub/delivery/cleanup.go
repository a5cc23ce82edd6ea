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

// CleanupInterval is how often a reader that waits for mail runs a cleanup.
const CleanupInterval = 5 * time.Second

// BriefCleanup is the time limit of a [FullCleanup] that holds up other work.
const BriefCleanup = 200 * time.Millisecond

const (
	cleanupEvery    = 250 * time.Millisecond // at most, by all processes together
	dueEvery        = 2 * time.Second        // likewise, for the part of a full cleanup that lists all open mail
	cleanupMessages = 64
	quickMessages   = 7
	cleanupAgents   = 8
	cleanupFiles    = 128
)

// Cleanup expires and prunes a limited amount of mail, since no background process does. Each call continues where the last one stopped.
func Cleanup(h *store.Store) { cleanUpAtMost(h, cleanupMessages, true) }

// FullCleanup is [Cleanup] for callers that check or wait for mail. It also finds each message that has
// expired or got stuck, however many are open, and stops at a time limit.
func FullCleanup(h *store.Store, limit time.Duration) {
	Cleanup(h)
	lock := lockAtMostEvery(dueEvery, h.DueLockFile())
	if lock == nil {
		return
	}
	defer lock.Release()
	due, start := h.Mail.Due(), time.Now()
	for _, id := range due {
		if next := CheckMessage(h, id); next > 0 {
			h.Mail.Postpone(id, next)
		}
		if time.Since(start) > limit {
			return
		}
	}
}

// QuickCleanup is the cleanup for a status query. A status bar starts a process for each query, so a
// process's first call checks only a few messages. Its later calls do a full cleanup.
func QuickCleanup(h *store.Store) {
	if h.StatusCleanedUp.Swap(true) {
		FullCleanup(h, BriefCleanup)
	} else {
		cleanUpAtMost(h, quickMessages, false)
	}
}

// lockAtMostEvery returns nil if a lock is held, or was taken within an interval.
func lockAtMostEvery(interval time.Duration, path string) *disk.Lock {
	if time.Since(disk.ModTime(path)).Abs() < interval {
		return nil
	}
	lock, _ := disk.Acquire(path, disk.Timeout{})
	return lock
}

func cleanUpAtMost(h *store.Store, messages int, tidy bool) {
	lock := lockAtMostEvery(cleanupEvery, h.CleanupLockFile())
	if lock == nil {
		return
	}
	defer lock.Release()
	lastMailbox, position := "-", int64(0)
	_, _ = fmt.Sscan(string(lock.Data()), &lastMailbox, &position)
	ids, position := h.Mail.OpenPage(position, messages)
	for _, id := range ids {
		CheckMessage(h, id)
	}
	h.Keystrokes().Prune()
	if tidy {
		mailboxNames, _ := h.Agents.MailboxNames()
		lastMailbox = visit(mailboxNames, lastMailbox, cleanupAgents, func(mailboxName string) { ForgetIfStale(h, mailboxName) })
		h.Mail.Prune(h.Retention(), cleanupFiles)
		if h.PruneDue() {
			policy.PrunePairs(h)
			h.PruneFiles()
		}
	}
	_ = lock.SetData(fmt.Appendln(nil, lastMailbox, position))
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

// CheckMessage expires, archives or reports one open message as needed. It returns the time until
// the message next needs a check, or 0 if it is finished or needs a retry.
func CheckMessage(h *store.Store, id string) (next time.Duration) {
	entry, found := h.Mail.FindOpen(id)
	if !found {
		h.Mail.DropIndex(id)
		return 0
	}
	message, err := h.Mail.Load(entry, false)
	if errors.Is(err, mailbox.ErrDamaged) {
		SetAside(h, entry)
	}
	if err != nil { // or it has just moved on
		return 0
	}
	next, age, receipts := mailbox.MaxPostponed, message.Sent.Age(), len(message.Receipts)
	for _, limit := range []time.Duration{message.TTL, h.Rules().Limits.StuckAfter.Duration} {
		if limit > age {
			next = min(next, limit-age)
		}
	}
	if entry.State.Final() {
		Archive(h, message)
	} else if !Expire(h, message) {
		told := retryNotices(h, message)
		ReportIfStuck(h, message)
		if told && len(message.Receipts) == receipts { // the notice of a new receipt may have failed
			return next
		}
	}
	return 0
}

// ForgetIfStale removes the record of an agent that is long gone and has no mail.
func ForgetIfStale(h *store.Store, mailboxName string) {
	if r, err := h.Agents.Read(mailboxName); err != nil || !stale(h, r) {
		return
	}
	lock, err := h.Agents.Lock(disk.Timeout{})
	if err != nil {
		return
	}
	defer lock.Release()
	if r, err := h.Agents.Read(mailboxName); err == nil && stale(h, r) && h.WaitingCount(r) == 0 && h.Mail.RemoveMailbox(mailboxName) {
		h.Agents.Remove(r)
	}
}

func stale(h *store.Store, r *directory.Record) bool {
	if r.IsRemote() && !r.Mirror.Gone {
		return false // its own machine decides when to remove it
	}
	keep := h.Retention()
	if r.MovedTo != "" || (r.Name == "" && r.Role == "") {
		keep = store.KeepNameless
	}
	return r.Joined.OlderThan(keep) && r.Life() == place.Dead && time.Since(disk.ModTime(h.MailboxDir(r))) > keep
}
