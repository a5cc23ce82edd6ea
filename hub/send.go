package hub

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
)

// Send sends a letter under the rules. It is the one way into a mailbox. When it
// returns without an error the message is on disk, and will arrive or be reported.
func (c *Caller) Send(letter Letter) (Sent, error) { return (&sending{Letter: letter}).run(c) }

// A sending is one call of Send, which may make several deliveries.
type sending struct {
	Letter
	hub      *Hub
	from     *record
	spoken   bool
	original *mail.Message         // what it answers
	wait     time.Duration         // how long `ask` will wait
	age      time.Duration         // of a message from another machine
	before   func(id string) error // for `ask`: called before the commit
	lock     *disk.Lock            // the sender's; it guards keys, rates, grants and answers
	first    string                // the id of the first delivery, from which the others' are derived
	heard    []int                 // the deliveries that a reader is about to fetch
	sent     Sent

	id        string // of a spawn's task, fixed beforehand
	chartered bool   // it is the task of a relay's leg, which a person has approved
}

func (s *sending) run(c *Caller) (Sent, error) {
	s.hub, s.spoken, s.sent.Key = c.hub, c.spoken, s.Key
	err := s.hub.fault(s.send(c))
	err = cmp.Or(err, s.awaitReaders())
	s.hub.sweep()
	return s.sent.finish(err)
}

func (s *sending) send(c *Caller) (err error) {
	if problem := s.check(); problem != nil {
		return problem
	}
	if s.from, err = s.hub.keep(c.current()); err != nil {
		return err
	}
	recipients, unresolved := s.address(c)
	if s.lock, err = s.hub.lockSender(s.from); err != nil {
		return err
	}
	defer s.lock.Release()
	// A repeat is bound already, whoever its words would name now.
	if earlier := s.earlier(); earlier != nil {
		return s.repeat(earlier, recipients)
	} else if unresolved != nil {
		return unresolved
	}
	var group []string
	for _, to := range recipients {
		group = append(group, to.Address)
	}
	var problems []error
	for _, to := range recipients {
		problems = append(problems, s.deliver(to, group))
	}
	return cmp.Or(problems...)
}

func (h *Hub) lockSender(r *record) (*disk.Lock, error) {
	return disk.Acquire(h.mail.BoxFile(ident.Box(r.Address), "sender.lock"), h.patience)
}

// address returns the recipients, each once.
func (s *sending) address(c *Caller) (recipients []*record, err error) {
	if s.ReplyTo != "" {
		if s.original, err = s.hub.answerable(s.from, s.ReplyTo); err != nil {
			return nil, err
		}
		return []*record{s.hub.recordOf(s.original.From)}, nil
	}
	if len(s.To) == 0 {
		return s.threadMembers()
	}
	for _, words := range s.To {
		found, err := c.recipients(words, s.All)
		if err != nil {
			return nil, err
		}
		for _, r := range found {
			if !slices.ContainsFunc(recipients, func(other *record) bool { return other.Address == r.Address }) {
				recipients = append(recipients, r)
			}
		}
	}
	return recipients, nil
}

// deliver judges and commits one message, and records how that went.
func (s *sending) deliver(to *record, group []string) error {
	delivery := Delivery{To: to.Address, Name: s.hub.label(to), Priority: s.Priority, Outcome: NotDelivered}
	err := s.hub.fault(s.commit(to, group, &delivery))
	if problem := asError(err); problem != nil {
		s.hub.log(Event{
			Kind: "refused", From: s.from.Address, FromName: s.hub.label(s.from), To: to.Address, ToName: delivery.Name,
			ID: delivery.ID, Detail: problem.Code + ": " + problem.Message, Problem: true,
		})
		if len(group) > 1 {
			delivery.Note = problem.Message
		}
	}
	s.sent.Deliveries = append(s.sent.Deliveries, delivery)
	return err
}

func (s *sending) commit(to *record, group []string, delivery *Delivery) error {
	h := s.hub
	to, err := h.keep(to)
	if err != nil {
		return err
	}
	header, answer := s.header(to)
	threadNote, err := s.chooseThread(&header, answer)
	if err != nil {
		return err
	}
	pass, err := s.admit(to, &header, answer)
	if err != nil {
		return err
	}
	if s.first == "" {
		if err := s.begin(&header, group); err != nil {
			return err
		}
	}
	if err := pass.use(); err != nil {
		return err
	}
	heard, err := h.post(header, s.Body, false)
	if err != nil && !errors.Is(err, mail.ErrUnsynced) {
		pass.giveBack()
		return err
	}
	s.countSent(to)
	if !s.spoken && !s.Shown {
		h.noteOutgoing(s.from, header.ID)
	}
	if s.first == "" {
		s.first, s.sent.Key = header.ID, cmp.Or(s.Key, keyOf(header.ID))
	}
	delivery.ID, delivery.Priority, delivery.Outcome = header.ID, header.Priority, Queued
	delivery.Note = joinNotes(threadNote, pass.note, h.whyWaiting(to, heard))
	if err != nil {
		delivery.Outcome = MaybeSent
		return failure(Uncertain, "unknown", "%v; it may well arrive, so send it again only with --key %s", err, s.sent.Key)
	}
	if isRemote(to) {
		heard = can(to, CanWake) && h.state(to) == Idle // whether it listens cannot be seen from here
	}
	if heard && rules.Wakes(header.Priority) && !h.paused(to) && h.activity(to).State != Busy {
		s.heard = append(s.heard, len(s.sent.Deliveries))
	}
	return nil
}

// header fills in all that the rules do not decide, and reports whether this is the one answer to a request.
func (s *sending) header(to *record) (header mail.Header, answer bool) {
	header = mail.Header{
		ID: cmp.Or(s.id, mail.Prefix+ident.Random()), From: s.hub.party(s.from), To: s.hub.party(to), Priority: s.Priority,
		Sent: clock.Now(), TTL: cmp.Or(s.TTL, s.hub.defaultTTL(to.Address)), OwnTTL: s.TTL > 0, AskedBy: s.askedBy(to),
		Subject: s.Subject, Ref: s.Ref, Thread: s.Thread, Report: s.Report, Notify: s.Notify, Wait: s.wait,
		Request: true, Hops: s.hub.activity(s.from).chain() + 1, Digest: s.digest(), Checkout: checkoutOf(s.from),
	}
	if s.first != "" {
		header.ID = groupID(s.first, to.Address)
	}
	if s.original != nil {
		answer = s.hub.linkReply(&header, s.original, s.from)
	}
	if header.AskedBy != "" {
		header.Hops = 1
	}
	return header, answer
}

func (s *sending) askedBy(to *record) string {
	switch {
	case isPerson(s.from):
		return s.from.Address
	case s.spoken, s.hub.isDeferred(s.from, to):
		return s.hub.nonAgent(ident.Human).Address
	}
	return s.hub.activity(s.from).AskedBy
}
