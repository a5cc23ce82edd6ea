package mail

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/threads"
	"panetalk/hub/turns"
	"panetalk/internal/textutil"
)

// ThreadMessages returns a thread and its latest messages, oldest first, which may be fewer than
// [threads.Thread.Messages]. It leaves waiting mail waiting.
func ThreadMessages(c *identity.Caller, id string) (threads.Thread, []Trace, error) {
	h := c.Store
	t, err := threads.Find(h, c.Current(), id)
	if err != nil {
		return threads.Thread{}, nil, err
	}
	traces := []Trace{}
	messages, _ := loadLatest(h, h.Mail.RecentIDs(store.ThreadJournal(t.ID), HistoryLimit), true)
	for _, message := range messages {
		delivery.Expire(h, message)
		traces = append(traces, traceFor(c, message))
	}
	if !t.Has(c.Current()) && !c.Self.IsPerson() {
		t.Subject = "" // which may be a message's
	}
	return threads.Describe(h, t), traces, nil
}

// ReadThread is [Read] for the caller's waiting mail in one thread.
func ReadThread(c *identity.Caller, id string, show func([]Message) error) (int, error) {
	r := c.Current()
	t, err := threads.Find(c.Store, r, id)
	if err != nil {
		return 0, err
	}
	return readMatching(c, r, 0, func(m *mailbox.Message) bool {
		return strings.EqualFold(m.Thread, t.ID) && !HasWaitingAsk(c.Store, r, m)
	}, show)
}

// threadMembers returns who gets a letter that names only its thread.
func (s *sending) threadMembers() (recipients []*directory.Record, err error) {
	t, err := threads.Find(s.Store, s.From, s.Thread)
	if err != nil {
		return nil, err
	}
	for _, member := range t.Members {
		r := identity.RecordOf(s.Store, member)
		known := func(other *directory.Record) bool { return other.Peer == r.Peer && other.Owns(r.Address) }
		if !known(s.From) && !slices.ContainsFunc(recipients, known) {
			recipients = append(recipients, r)
		}
	}
	if len(recipients) == 0 {
		return nil, errs.NoRecipient.New("nobody else is in the thread %s yet: name a recipient with --to", t.ID)
	}
	return recipients, nil
}

// chooseThread sets a message's thread, and returns a note about that for its sender.
func (s *sending) chooseThread(header *mailbox.Header, needsReply bool) (note string, err error) {
	h := s.Store
	if s.original != nil {
		header.Tester = s.original.Tester
	} else if note, err = s.namedThread(header); err != nil {
		return "", err
	}
	// The first reply to a request stays in that request's thread, whatever was read since.
	if driving := turns.TesterThread(h, s.From); driving != "" && !header.Tester && !needsReply && !s.TypedByUser {
		header.Thread, header.Tester = driving, true
		note = "you are working on the tester's mail, so this is in its thread " + textutil.Escape(driving)
	}
	return note, nil
}

// namedThread looks up the thread that the letter names. A new name starts one,
// and so does the tester when it names none.
func (s *sending) namedThread(header *mailbox.Header) (note string, err error) {
	if s.Thread == "" && !s.From.IsTester() {
		return "", nil
	}
	if s.Thread != "" {
		t, err := threads.Find(s.Store, s.From, s.Thread)
		if err == nil {
			header.Thread, header.Tester = t.ID, t.Tester
			return "", nil
		} else if errs.As(err).Kind != errs.NotFound || strings.HasPrefix(s.Thread, threads.IDPrefix) {
			return "", err
		} else if problem := threads.CheckName(s.Thread); problem != nil {
			return "", problem
		}
	}
	header.Thread = cmp.Or(s.Thread, threads.IDPrefix+naming.HashID(cmp.Or(s.first, header.ID)))
	header.Tester = s.From.IsTester()
	return "this starts the thread " + header.Thread, nil
}

// StopThread ends a thread: its waiting mail is cancelled, it takes no more, and
// the agents that have had mail in it are told. Only its owner may. A repeat
// finishes what a killed call left undone.
func StopThread(c *identity.Caller, id string) (threads.Thread, error) {
	h, me := c.Store, c.Current()
	t, err := threads.Find(h, me, id)
	if err != nil {
		return threads.Thread{}, err
	}
	if !t.OwnedBy(me) {
		identity.LogAccessDenied(h, me.Address, "", "only its owner can stop "+t.ID)
		return threads.Thread{}, errs.ThreadNotOwned.New("only its owner, %s, can stop the thread %s: ask for that, "+
			"or cancel your own mail with panetalk cancel", t.Members[0].Label(), textutil.Escape(t.ID))
	}
	if t, err = CancelThread(h, t.ID); err == nil {
		err = h.Replicator.ThreadStopped(t.ID)
	}
	if err != nil {
		return threads.Thread{}, h.Wrap(err)
	}
	return threads.Describe(h, t), nil
}

// CancelThread stops this machine's part of a thread: it cancels its waiting mail, and tells the agents that work on it.
func CancelThread(h *store.Store, id string) (*threads.Stored, error) {
	t, err := threads.MarkStopped(h, id)
	if err != nil {
		return nil, err
	}
	for _, open := range h.Mail.UnfinishedIDs() {
		message, missing := h.Mail.Get(open, false)
		if missing != nil || !strings.EqualFold(message.Thread, id) || naming.Kind(message.From.Address) == naming.Hub ||
			message.Entry.State != mailbox.New {
			continue
		}
		const why = "its thread was stopped"
		if !t.OwnedBy(identity.RecordOf(h, message.From)) {
			delivery.MarkUndeliverable(h, message, mailbox.Cancelled, why)
		} else if h.Mail.Move(&message.Entry, mailbox.Cancelled) == nil {
			delivery.AddReceipt(h, message, mailbox.Receipt{State: mailbox.ReceiptCancelled, Detail: why})
		}
	}
	for _, r := range workersOf(h, t) {
		priority := rules.Info // an idle agent need not be woken to be told to stop
		if r.Conversation == "" || identity.State(h, r) != profile.Idle {
			priority = rules.Steering
		}
		delivery.Notify(h, delivery.Notice{
			To: r, Cause: []string{t.ID, t.Created.String(), r.Address}, Priority: priority, Subject: "thread-stopped", Thread: t.ID,
			Text: fmt.Sprintf("%s has stopped the thread %s. Stop the work that it asked for; no answer can be sent.",
				t.Members[0].Label(), t.ID),
		})
	}
	return t, nil
}

// workersOf returns this machine's agents, except the owner, that have had mail in a thread.
func workersOf(h *store.Store, t *threads.Stored) (workers []*directory.Record) {
	messages, _ := loadLatest(h, h.Mail.RecentIDs(store.ThreadJournal(t.ID), HistoryLimit), false)
	for _, member := range t.Members[1:] {
		r := identity.RecordOf(h, member)
		had := func(m *mailbox.Message) bool { return r.Owns(m.To.Address) && outcomeOf(m.Entry.State) == Delivered }
		if r.IsAgent() && !r.IsRemote() && slices.ContainsFunc(messages, had) {
			workers = append(workers, r)
		}
	}
	return workers
}
