package hub

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// threadPrefix starts the id of a thread that was given no name.
const threadPrefix = "t_"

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

// thread is the stored form of a [Thread]. It changes under the thread's lock.
type thread struct {
	ID      string       `json:"id"`
	Subject string       `json:"subject,omitempty"`
	Members []mail.Party `json:"members"` // the first is the owner
	Tester  bool         `json:"tester,omitempty"`
	Stopped bool         `json:"stopped,omitempty"`
	Created time.Time    `json:"created"`
	// Uninvited holds when each member that nobody had invited or written to first wrote.
	Uninvited map[string]time.Time `json:"uninvited,omitempty"`
}

func threadJournal(id string) string { return "thread-" + ident.FileName(strings.ToLower(id)) }

func (h *Hub) threadFile(id, kind string) string { return h.file("threads", threadJournal(id)+kind) }

func (h *Hub) lockThread(id string) (*disk.Lock, error) {
	return disk.Acquire(h.threadFile(id, ".lock"), h.patience)
}

func (h *Hub) saveThread(t *thread) error {
	return disk.Write(h.threadFile(t.ID, ".json"), disk.JSON(t))
}

// loadThread returns nil if there is none. A damaged one is an error, since it may be the tester's.
func (h *Hub) loadThread(id string) (*thread, error) { return readThread(h.threadFile(id, ".json")) }

func readThread(path string) (*thread, error) {
	var t thread
	switch err := disk.ReadJSON(path, &t); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil || len(t.Members) == 0:
		return nil, failure(Broken, "damaged", "%s should describe a thread, and cannot be read: remove that one file, or use another thread", path)
	}
	return &t, nil
}

func (t *thread) ownedBy(r *record) bool {
	return t.Members[0].Peer == r.Peer && owns(r, t.Members[0].Address)
}

func (t *thread) has(r *record) bool {
	return slices.ContainsFunc(t.Members, func(p mail.Party) bool { return p.Peer == r.Peer && owns(r, p.Address) })
}

// enrol adds those who are not members yet, and reports whether there were any.
func (h *Hub) enrol(t *thread, parties ...mail.Party) bool {
	before := len(t.Members)
	for _, p := range parties {
		if ident.Kind(p.Address) != ident.Hub && !t.has(h.recordOf(p)) {
			t.Members = append(t.Members, mail.Party{Address: p.Address, Name: partyLabel(p), Peer: h.recordOf(p).Peer})
		}
	}
	return len(t.Members) > before
}

func (h *Hub) describeThread(t *thread) Thread {
	shown := Thread{
		ID: t.ID, Subject: t.Subject, Owner: t.Members[0].Address, OwnerName: partyLabel(t.Members[0]), Tester: t.Tester, Stopped: t.Stopped,
		Messages: len(h.mail.Journal(threadJournal(t.ID), 0)), CreatedAt: t.Created, ActiveAt: t.Created,
	}
	for _, p := range t.Members {
		shown.Members, shown.Names = append(shown.Members, p.Address), append(shown.Names, partyLabel(p))
	}
	if lock, err := os.Stat(h.threadFile(t.ID, ".lock")); err == nil {
		shown.ActiveAt = lock.ModTime().UTC() // each holder writes to it
	}
	return shown
}

// CreateThread starts a thread that the caller owns. With no name it gets an id.
// Those in with, named as for [Letter.To], get what is sent to the thread as a whole.
func (c *Caller) CreateThread(name, subject string, with ...string) (Thread, error) {
	h := c.hub
	if problem := checkThreadName(name); problem != nil {
		return Thread{}, problem
	} else if len(subject) > maxField {
		return Thread{}, tooLong("the subject", maxField)
	}
	owner, err := h.keep(c.current())
	if err != nil {
		return Thread{}, err
	}
	t := &thread{ID: cmp.Or(name, threadPrefix+ident.Random()), Subject: subject, Tester: isTester(owner), Created: time.Now().UTC()}
	h.enrol(t, h.party(owner))
	for _, words := range with {
		r, err := c.recipient(words)
		if err != nil {
			return Thread{}, err
		} else if t.Tester && isPerson(r) {
			return Thread{}, keptFromHuman(t.ID)
		}
		h.enrol(t, h.party(r))
	}
	lock, err := h.lockThread(t.ID)
	if err != nil {
		return Thread{}, h.fault(err)
	}
	defer lock.Release()
	if disk.Exists(h.threadFile(t.ID, ".json")) {
		return Thread{}, failure(Refused, "name-held", "there is a thread called %q already: choose another name, or give none", name)
	}
	if err := h.saveThread(t); err != nil {
		return Thread{}, h.fault(err)
	}
	h.log(Event{Kind: "thread-created", From: owner.Address, FromName: h.label(owner), Thread: t.ID, Detail: t.ID})
	return h.describeThread(t), nil
}

func checkThreadName(name string) *Error {
	if strings.HasPrefix(name, threadPrefix) {
		return failure(BadInput, "bad-name", "%.80q looks like a thread's id: choose a name that does not start with %s", name, threadPrefix)
	}
	return checkName("thread's name", name)
}

// Threads lists threads, the last active first: all for a person, its own for
// the tester, and for anyone else those that it is a member of.
func (c *Caller) Threads() ([]Thread, error) {
	h, me := c.hub, c.current()
	names, err := disk.Names(h.file("threads"))
	threads := []Thread{}
	for _, name := range names {
		if !strings.HasSuffix(name, ".json") {
			continue
		}
		t, err := readThread(h.file("threads", name))
		if err != nil {
			h.warnf("%v", err)
		} else if t != nil && !h.forgetThreadIfStale(t) && (isPerson(me) || t.ownedBy(me) || (t.has(me) && !isTester(me))) {
			threads = append(threads, h.describeThread(t))
		}
	}
	slices.SortFunc(threads, func(a, b Thread) int { return cmp.Or(b.ActiveAt.Compare(a.ActiveAt), cmp.Compare(a.ID, b.ID)) })
	return threads, h.fault(err)
}

// forgetThreadIfStale removes a thread whose history has all been pruned.
func (h *Hub) forgetThreadIfStale(t *thread) bool {
	lock, err := os.Stat(h.threadFile(t.ID, ".lock"))
	if err != nil || h.keepFor() == 0 || time.Since(lock.ModTime()) < h.keepFor() || len(h.mail.Journal(threadJournal(t.ID), 1)) > 0 {
		return false
	}
	disk.Discard(h.threadFile(t.ID, ".json"))
	disk.Discard(h.threadFile(t.ID, ".lock"))
	return true
}

// threadFor returns the thread of an id or name, if r may see it.
func (h *Hub) threadFor(r *record, id string) (*thread, error) {
	switch t, err := h.loadThread(id); {
	case err != nil:
		return nil, err
	case t == nil:
		return nil, failure(NotFound, "no-such-thread", "there is no thread %.80q: see panetalk thread list", id)
	case isTester(r) && !t.ownedBy(r):
		return nil, notTestersOwn("the thread " + Inert(id))
	default:
		return t, nil
	}
}

// Thread returns a thread and its latest messages, oldest first, which may be fewer than
// [Thread.Messages]. It leaves waiting mail waiting.
func (c *Caller) Thread(id string) (Thread, []Trace, error) {
	h := c.hub
	t, err := h.threadFor(c.current(), id)
	if err != nil {
		return Thread{}, nil, err
	}
	traces := []Trace{}
	messages, _ := h.latest(h.mail.Journal(threadJournal(t.ID), historyLimit), true)
	for _, message := range messages {
		h.expire(message)
		traces = append(traces, h.traceFor(c.current(), message))
	}
	if !t.has(c.current()) && !isPerson(c.self) {
		t.Subject = "" // which may be a message's
	}
	return h.describeThread(t), traces, nil
}

// ReadThread is [Caller.Read] for the caller's waiting mail in one thread.
func (c *Caller) ReadThread(id string, show func([]Message) error) (int, error) {
	r := c.current()
	t, err := c.hub.threadFor(r, id)
	if err != nil {
		return 0, err
	}
	return c.read(r, 0, func(m *mail.Message) bool { return strings.EqualFold(m.Thread, t.ID) && !c.hub.awaited(r, m) }, show)
}
