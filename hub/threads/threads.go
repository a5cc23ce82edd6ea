// Package threads keeps each thread's owner and members, and decides who may write in it and who may read a message.
//
// All mail passes [Enter] as it is stored. Package mail reads and cancels a thread's messages.
package threads

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/textutil"
)

// IDPrefix starts the id of a thread that was given no name.
const IDPrefix = "t_"

// A Thread is a conversation with one owner, who alone can stop it.
type Thread struct {
	ID        string    `json:"id"`      // its name, if it was given one
	Subject   string    `json:"subject"` // exactly as given, so not safe to show
	Owner     string    `json:"owner"`
	OwnerName string    `json:"owner_name"` // safe to show, like Names
	Tester    bool      `json:"tester"`     // nothing in it reaches the human's inbox
	Stopped   bool      `json:"stopped"`
	Members   []string  `json:"members"` // the owner, then all who were invited, wrote or were written to
	Names     []string  `json:"member_names"`
	Messages  int       `json:"messages"`
	CreatedAt time.Time `json:"created_at"`
	ActiveAt  time.Time `json:"active_at"`
}

// Stored is the stored form of a [Thread]. It changes under the thread's lock.
type Stored struct {
	ID      string          `json:"id"`
	Subject string          `json:"subject,omitempty"`
	Members []mailbox.Party `json:"members"` // the first is the owner
	Tester  bool            `json:"tester,omitempty"`
	Stopped bool            `json:"stopped,omitempty"`
	Created time.Time       `json:"created"`
	// Uninvited holds when each member that nobody had invited or written to first wrote.
	Uninvited map[string]time.Time `json:"uninvited,omitempty"`
}

func lock(h *store.Store, id string) (*disk.Lock, error) {
	return disk.Acquire(h.ThreadLockFile(id), h.Timeout)
}

func save(h *store.Store, t *Stored) error {
	return disk.Write(h.ThreadFile(t.ID), disk.JSON(t))
}

// Load returns nil if there is none. A damaged one is an error, since it may be the tester's.
func Load(h *store.Store, id string) (*Stored, error) { return readThread(h.ThreadFile(id)) }

func readThread(path string) (*Stored, error) {
	var t Stored
	switch err := disk.ReadJSON(path, &t); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil || len(t.Members) == 0:
		return nil, errs.Damaged.New("%s should describe a thread, and cannot be read: remove that one file, or use another thread",
			path)
	}
	return &t, nil
}

// OwnedBy reports whether r owns the thread.
func (t *Stored) OwnedBy(r *directory.Record) bool {
	return t.Members[0].Peer == r.Peer && r.Owns(t.Members[0].Address)
}

// Has reports whether r is a member.
func (t *Stored) Has(r *directory.Record) bool {
	return slices.ContainsFunc(t.Members, func(p mailbox.Party) bool { return p.Peer == r.Peer && r.Owns(p.Address) })
}

// addMembers adds those who are not members yet, and reports whether there were any.
func addMembers(h *store.Store, t *Stored, parties ...mailbox.Party) bool {
	before := len(t.Members)
	for _, p := range parties {
		if naming.Kind(p.Address) != naming.Hub && !t.Has(identity.RecordOf(h, p)) {
			t.Members = append(t.Members, mailbox.Party{Address: p.Address, Name: p.Label(), Peer: identity.RecordOf(h, p).Peer})
		}
	}
	return len(t.Members) > before
}

// Describe returns a thread as commands show it.
func Describe(h *store.Store, t *Stored) Thread {
	shown := Thread{
		ID: t.ID, Subject: t.Subject, Owner: t.Members[0].Address, OwnerName: t.Members[0].Label(), Tester: t.Tester, Stopped: t.Stopped,
		Messages: len(h.Mail.RecentIDs(store.ThreadJournal(t.ID), 0)), CreatedAt: t.Created,
		ActiveAt: cmp.Or(disk.ModTime(h.ThreadLockFile(t.ID)).UTC(), t.Created), // each holder writes to it
	}
	for _, p := range t.Members {
		shown.Members, shown.Names = append(shown.Members, p.Address), append(shown.Names, p.Label())
	}
	return shown
}

// Create starts a thread that the caller owns. With no name it gets an id.
// Those in with, named as for [mail.Letter.To], get what is sent to the thread as a whole.
func Create(c *identity.Caller, name, subject string, with ...string) (Thread, error) {
	h := c.Store
	if problem := CheckName(name); problem != nil {
		return Thread{}, problem
	} else if len(subject) > mailbox.MaxField {
		return Thread{}, errs.OverLimit("the subject", mailbox.MaxField)
	}
	owner, err := identity.EnsureRecord(h, c.Current())
	if err != nil {
		return Thread{}, err
	}
	t := &Stored{ID: cmp.Or(name, IDPrefix+naming.Random()), Subject: subject, Tester: owner.IsTester(), Created: time.Now().UTC()}
	addMembers(h, t, identity.PartyOf(h, owner))
	for _, words := range with {
		r, err := roster.Recipient(c, words)
		if err != nil {
			return Thread{}, err
		} else if t.Tester && r.IsPerson() {
			return Thread{}, keptFromHuman(t.ID)
		}
		addMembers(h, t, identity.PartyOf(h, r))
	}
	lock, err := lock(h, t.ID)
	if err != nil {
		return Thread{}, h.Wrap(err)
	}
	defer lock.Release()
	if disk.Exists(h.ThreadFile(t.ID)) {
		return Thread{}, errs.NameHeld.New("there is a thread called %q already: choose another name, or give none", name)
	}
	if err := save(h, t); err != nil {
		return Thread{}, h.Wrap(err)
	}
	h.Log(store.Event{Kind: "thread-created", From: owner.Address, FromName: identity.Label(h, owner), Thread: t.ID, Detail: t.ID})
	return Describe(h, t), nil
}

// CheckName returns what is wrong with a name for a thread, or nil.
func CheckName(name string) *errs.Error {
	if strings.HasPrefix(name, IDPrefix) {
		return errs.BadName.New("%.80q looks like a thread's id: choose a name that does not start with %s", name, IDPrefix)
	}
	return identity.CheckName("thread's name", name)
}

// List lists threads, the last active first: all for a person, its own for
// the tester, and for anyone else those that it is a member of.
func List(c *identity.Caller) ([]Thread, error) {
	h, me := c.Store, c.Current()
	paths, err := h.ThreadFiles()
	threads := []Thread{}
	for _, path := range paths {
		t, err := readThread(path)
		if err != nil {
			h.Warnf("%v", err)
		} else if t != nil && !forgetThreadIfStale(h, t) && (me.IsPerson() || t.OwnedBy(me) || (t.Has(me) && !me.IsTester())) {
			threads = append(threads, Describe(h, t))
		}
	}
	slices.SortFunc(threads, func(a, b Thread) int { return cmp.Or(b.ActiveAt.Compare(a.ActiveAt), cmp.Compare(a.ID, b.ID)) })
	return threads, h.Wrap(err)
}

// forgetThreadIfStale removes a thread whose history has all been pruned.
func forgetThreadIfStale(h *store.Store, t *Stored) bool {
	active := disk.ModTime(h.ThreadLockFile(t.ID))
	if active.IsZero() || h.Retention() == 0 || time.Since(active) < h.Retention() ||
		len(h.Mail.RecentIDs(store.ThreadJournal(t.ID), 1)) > 0 {
		return false
	}
	disk.Discard(h.ThreadFile(t.ID), h.ThreadLockFile(t.ID))
	return true
}

// Find returns the thread of an id or name, if r may see it.
func Find(h *store.Store, r *directory.Record, id string) (*Stored, error) {
	switch t, err := Load(h, id); {
	case err != nil:
		return nil, err
	case t == nil:
		return nil, errs.NoSuchThread.New("there is no thread %.80q: see panetalk thread list", id)
	case r.IsTester() && !t.OwnedBy(r):
		return nil, NotTestersOwn("the thread " + textutil.Escape(id))
	default:
		return t, nil
	}
}

// MarkStopped records that a thread takes no more mail.
func MarkStopped(h *store.Store, id string) (*Stored, error) {
	lock, err := lock(h, id)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	t, err := Load(h, id)
	if t == nil {
		return nil, cmp.Or[error](err, errs.NoSuchThread.New("the thread %.80q is gone", id))
	} else if t.Stopped {
		return t, nil
	}
	t.Stopped = true
	if err := save(h, t); err != nil {
		return nil, err
	}
	h.Log(store.Event{Kind: "thread-stopped", From: t.Members[0].Address, FromName: t.Members[0].Label(), Thread: t.ID, Detail: t.ID})
	return t, nil
}
