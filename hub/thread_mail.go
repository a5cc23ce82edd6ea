package hub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

// threadMembers returns who gets a letter that names only its thread.
func (s *sending) threadMembers() (recipients []*record, err error) {
	t, err := s.hub.threadFor(s.from, s.Thread)
	if err != nil {
		return nil, err
	}
	for _, member := range t.Members {
		r := s.hub.recordOf(member)
		known := func(other *record) bool { return other.Peer == r.Peer && owns(other, r.Address) }
		if !known(s.from) && !slices.ContainsFunc(recipients, known) {
			recipients = append(recipients, r)
		}
	}
	if len(recipients) == 0 {
		return nil, failure(BadInput, "no-recipient", "nobody else is in the thread %s yet: name a recipient with --to", t.ID)
	}
	return recipients, nil
}

// chooseThread settles a message's thread, and returns what its sender should be told of that.
func (s *sending) chooseThread(header *mail.Header, answer bool) (note string, err error) {
	h := s.hub
	if s.original != nil {
		header.Tester = s.original.Tester
	} else if note, err = s.namedThread(header); err != nil {
		return "", err
	}
	// The one answer that a request is owed belongs to that request, whatever was read since.
	if driving := h.testerThread(s.from); driving != "" && !header.Tester && !answer && !s.spoken {
		header.Thread, header.Tester = driving, true
		note = "you are working on the tester's mail, so this is in its thread " + Inert(driving)
	}
	return note, nil
}

// namedThread looks up the thread that the letter names. A new name starts one,
// and so does the tester when it names none.
func (s *sending) namedThread(header *mail.Header) (note string, err error) {
	if s.Thread == "" && !isTester(s.from) {
		return "", nil
	}
	if s.Thread != "" {
		t, err := s.hub.threadFor(s.from, s.Thread)
		if err == nil {
			header.Thread, header.Tester = t.ID, t.Tester
			return "", nil
		} else if asError(err).Kind != NotFound || strings.HasPrefix(s.Thread, threadPrefix) {
			return "", err
		} else if problem := checkThreadName(s.Thread); problem != nil {
			return "", problem
		}
	}
	header.Thread = cmp.Or(s.Thread, threadPrefix+ident.Derived(cmp.Or(s.first, header.ID)))
	header.Tester = isTester(s.from)
	return "this starts the thread " + header.Thread, nil
}

// enterThread is the gate that all mail passes as it is stored. It returns what
// to call once that is done; until then the thread cannot be stopped.
func (h *Hub) enterThread(header *mail.Header) (leave func(), err error) {
	if header.Thread == "" {
		return func() {}, fence(header)
	}
	lock, err := h.lockThread(header.Thread)
	if err != nil {
		return nil, err
	}
	if err := h.admitToThread(header); err != nil {
		lock.Release()
		return nil, err
	}
	return lock.Release, nil
}

func (h *Hub) admitToThread(header *mail.Header) error {
	t, err := h.loadThread(header.Thread)
	if err != nil {
		return err
	}
	if t == nil {
		t = &thread{ID: header.Thread, Subject: header.Subject, Tester: header.Tester, Created: time.Now().UTC()}
	}
	header.Tester = header.Tester || t.Tester
	h.noteUninvited(t, header)
	switch err := fence(header); {
	case err != nil || ident.Kind(header.From.Address) == ident.Hub:
		return err
	case t.Stopped:
		return failure(Refused, "thread-stopped", "nothing was sent: %s has stopped the thread %s, so end the work on it", partyLabel(t.Members[0]), Inert(t.ID))
	case h.enrol(t, header.From, header.To):
		return h.saveThread(t)
	}
	return nil
}

// StopThread ends a thread: its waiting mail is cancelled, it takes no more, and
// the agents that have had mail in it are told. Only its owner may. A repeat
// finishes what a killed call left undone.
func (c *Caller) StopThread(id string) (Thread, error) {
	h, me := c.hub, c.current()
	t, err := h.threadFor(me, id)
	if err != nil {
		return Thread{}, err
	}
	if !t.ownedBy(me) {
		h.logClaim(me.Address, "", "only its owner can stop "+t.ID)
		return Thread{}, failure(Refused, "thread-not-owned", "only its owner, %s, can stop the thread %s: ask for that, or cancel your own mail with panetalk cancel", partyLabel(t.Members[0]), Inert(t.ID))
	}
	if t, err = h.stopThread(t.ID); err == nil {
		err = h.tellAll(item{Stop: t.ID})
	}
	if err != nil {
		return Thread{}, h.fault(err)
	}
	return h.describeThread(t), nil
}

// takeStop stops this machine's share of a thread that another machine has stopped.
func (h *Hub) takeStop(id string) error {
	t, err := h.loadThread(id)
	if t != nil && t.Members[0].Peer != "" {
		_, err = h.stopThread(id)
	}
	return err
}

func (h *Hub) stopThread(id string) (*thread, error) {
	t, err := h.markStopped(id)
	if err != nil {
		return nil, err
	}
	for _, open := range h.mail.Open() {
		message, missing := h.mail.Get(open, false)
		if missing != nil || !strings.EqualFold(message.Thread, id) || ident.Kind(message.From.Address) == ident.Hub ||
			message.Entry.State != mail.New {
			continue
		}
		const why = "its thread was stopped"
		if !t.ownedBy(h.recordOf(message.From)) {
			h.giveUp(message, mail.Cancelled, why)
		} else if h.mail.Move(&message.Entry, mail.Cancelled) == nil {
			h.receipt(message, mail.Receipt{State: cancelled, Detail: why})
		}
	}
	for _, r := range h.workers(t) {
		priority := Info // an agent at rest need not be woken to be told to rest
		if r.Conversation == "" || h.state(r) != Idle {
			priority = Steering
		}
		h.notify(notice{
			to: r, cause: []string{t.ID, t.Created.String(), r.Address}, priority: priority, subject: "thread-stopped", thread: t.ID,
			text: fmt.Sprintf("%s has stopped the thread %s. Stop the work that it asked for; no answer can be sent.", partyLabel(t.Members[0]), t.ID),
		})
	}
	return t, nil
}

func (h *Hub) markStopped(id string) (*thread, error) {
	lock, err := h.lockThread(id)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	t, err := h.loadThread(id)
	if t == nil {
		return nil, cmp.Or[error](err, failure(NotFound, "no-such-thread", "the thread %.80q is gone", id))
	} else if t.Stopped {
		return t, nil
	}
	t.Stopped = true
	if err := h.saveThread(t); err != nil {
		return nil, err
	}
	h.log(Event{Kind: "thread-stopped", From: t.Members[0].Address, FromName: partyLabel(t.Members[0]), Thread: t.ID, Detail: t.ID})
	return t, nil
}

// workers returns this machine's agents, but for the owner, that have had mail in a thread.
func (h *Hub) workers(t *thread) (workers []*record) {
	messages, _ := h.latest(h.mail.Journal(threadJournal(t.ID), historyLimit), false)
	for _, member := range t.Members[1:] {
		r := h.recordOf(member)
		had := func(m *mail.Message) bool { return owns(r, m.To.Address) && outcomeOf(m.Entry.State) == Delivered }
		if isAgent(r) && !isRemote(r) && slices.ContainsFunc(messages, had) {
			workers = append(workers, r)
		}
	}
	return workers
}
