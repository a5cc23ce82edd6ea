package mailbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"panetalk/hub/store/disk"
	"panetalk/place"
)

// The ways in which [Store.Put] ends, besides the disk's own errors.
var (
	ErrFull     = errors.New("the mailbox is full")
	ErrRepeat   = errors.New("a message with this id is stored already")
	ErrUnsynced = errors.New("the message was stored but could not be synced")
)

// A Slot says where and on what terms a message is stored.
type Slot struct {
	Mailbox string
	Rank    int
	Limit   int  // of waiting messages; 0 is none
	Once    bool // the id was derived or came from another machine, so it may be stored already
	Timeout disk.Timeout
	Floor   int64 // its minimum sequence number
	NoSync  bool  // it is not synced
}

// Notifier returns what wakes a mailbox's readers.
func (s Store) Notifier(mailboxName string) disk.Notifier {
	return disk.Notifier(s.MailboxFile(notifierName(mailboxName), "bell"))
}

// Put commits a message by one rename, and syncs it. It reports whether a reader was listening. The
// function meanwhile, if not nil, runs after the commit, concurrently with the sync.
func (s Store) Put(slot Slot, header Header, body string, meanwhile func()) (entry Entry, heard bool, err error) {
	staged, err := disk.Stage(s.staging(), encode(header, body), !slot.NoSync)
	if err != nil {
		return entry, false, err
	}
	entry = Entry{Mailbox: slot.Mailbox, Rank: slot.Rank, ID: header.ID, State: New}
	if heard, err = s.commit(staged, &entry, slot); err != nil {
		disk.Discard(staged)
		return entry, false, err
	}
	if meanwhile != nil {
		var running sync.WaitGroup
		running.Go(meanwhile)
		defer running.Wait()
	}
	if slot.NoSync {
		return entry, heard, nil
	}
	if err := disk.SyncFolder(s.Queue(slot.Mailbox)); err != nil {
		return entry, heard, fmt.Errorf("%w: %w", ErrUnsynced, err)
	}
	return entry, heard, nil
}

func (s Store) staging() string { return filepath.Join(s.Dir, "tmp") }

func (s Store) commit(staged string, entry *Entry, slot Slot) (heard bool, err error) {
	lock, err := disk.Acquire(s.MailboxFile(slot.Mailbox, "queue.lock"), slot.Timeout)
	if err != nil {
		return false, err
	}
	defer lock.Release()
	if slot.Once {
		if _, found := s.Find(entry.ID); found {
			return false, ErrRepeat
		}
	}
	if entry.Seq, err = s.count(lock, slot); err != nil {
		return false, err
	}
	if err := disk.WriteSymlink(s.index(entry.ID), entry.Mailbox+"/"+entry.stem()); err != nil {
		return false, err
	}
	err = disk.InFolder(s.Queue(slot.Mailbox), func() error { return os.Rename(staged, s.path(*entry)) })
	if err != nil {
		disk.Discard(s.index(entry.ID))
		return false, err
	}
	return s.Notifier(slot.Mailbox).Notify(), nil
}

// count returns the next sequence number, and enforces the mailbox's limit. The lock's data holds the last number and an upper
// bound on how many messages wait, so the queue is listed only near the limit, or when the data may predate a power cut.
func (s Store) count(lock *disk.Lock, slot Slot) (int64, error) {
	var boot string
	var seq int64
	var atMost int
	_, unreadable := fmt.Sscan(string(lock.Data()), &seq, &atMost, &boot)
	if unreadable != nil || boot != place.Boot() || (slot.Limit > 0 && atMost >= slot.Limit) {
		entries, err := s.scan(slot.Mailbox)
		if err != nil {
			return 0, err
		}
		atMost = 0
		for _, entry := range entries {
			seq = max(seq, entry.Seq)
			if entry.State.Waiting() {
				atMost++
			}
		}
		if slot.Limit > 0 && atMost >= slot.Limit {
			return 0, ErrFull
		}
	}
	seq = max(seq+1, slot.Floor)
	return seq, lock.SetData(fmt.Appendln(nil, seq, atMost+1, place.Boot()))
}

// List returns a mailbox's entries in reading order. It takes no lock.
func (s Store) List(mailboxName string) ([]Entry, error) {
	// A listing can miss a message that arrives meanwhile and yet show a later
	// one. A second listing has all that came before the first one's last.
	first, err := s.scan(mailboxName)
	if err != nil || len(first) == 0 {
		return nil, err
	}
	last := slices.MaxFunc(first, func(a, b Entry) int { return cmp.Compare(a.Seq, b.Seq) }).Seq
	entries, err := s.scan(mailboxName)
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Seq > last })
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Seq, b.Seq))
	})
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.ID == b.ID }), err
}

func (s Store) scan(mailboxName string) ([]Entry, error) {
	names, err := disk.Names(s.Queue(mailboxName))
	var entries []Entry
	for _, name := range names {
		if entry, ok := parseEntry(mailboxName, name); ok {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// Move changes a message's state. It fails with fs.ErrNotExist if another
// process moved it first. Finished mail goes to the day's folder or, on a disk
// too full for that, keeps its place until a later Move.
func (s Store) Move(entry *Entry, state State) error {
	from := s.path(*entry)
	if state.Final() {
		filed := Entry{Day: Today(), ID: entry.ID, State: state}
		to := s.path(filed)
		if disk.InFolder(filepath.Dir(to), func() error { return os.Rename(from, to) }) == nil {
			disk.Discard(s.index(entry.ID))
			*entry = filed
			return nil
		}
	}
	return s.Mark(entry, state)
}

// Mark is [Store.Move] that leaves even finished mail in its queue.
func (s Store) Mark(entry *Entry, state State) error {
	moved := *entry
	moved.State = state
	if err := os.Rename(s.path(*entry), s.path(moved)); err != nil {
		return err
	}
	*entry = moved
	return nil
}

// DamagedDir is where [Store.SetAside] puts files.
func (s Store) DamagedDir() string { return filepath.Join(s.Dir, "damaged") }

// SetAside moves a damaged file out of the way, whole, and returns where it is.
func (s Store) SetAside(entry Entry) (string, error) {
	from := s.path(entry)
	to := filepath.Join(s.DamagedDir(), filepath.Base(from))
	err := disk.InFolder(filepath.Dir(to), func() error { return os.Rename(from, to) })
	if err == nil {
		disk.Discard(s.index(entry.ID))
	}
	return to, err
}

// RemoveMailbox removes a mailbox, and reports false if it holds any message.
func (s Store) RemoveMailbox(mailboxName string) bool {
	if err := os.Remove(s.Queue(mailboxName)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return false
	}
	disk.Discard(s.MailboxFile(mailboxName, "bell/ring"))
	disk.Discard(disk.Paths(s.MailboxFile(mailboxName, ""))...) // never a queue that a sender has just filled
	disk.Discard(s.MailboxFile(mailboxName, ""))
	return true
}

// SyncQueue makes the states of a mailbox's messages durable.
func (s Store) SyncQueue(mailboxName string) error { return disk.SyncFolder(s.Queue(mailboxName)) }
