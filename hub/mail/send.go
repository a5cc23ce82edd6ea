// Package mail implements a caller's operations on messages: [Send], [Ask], [Read], [TraceOf] and [Cancel].
//
// [ReadMailbox] is the one way out of a mailbox.
package mail

import (
	"cmp"
	"errors"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/roster"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
	"panetalk/internal/textutil"
)

// Send sends a letter under the rules. It is the one way into a mailbox. When it
// returns without an error the message is on disk, and will arrive or be reported.
func Send(c *identity.Caller, letter Letter) (Sent, error) { return (&sending{Letter: letter}).run(c) }

// SendAs is [Send] for a spawn's task, whose id is fixed beforehand. With preApproved,
// a person's approval of a relay stands in for the rules.
func SendAs(c *identity.Caller, id string, letter Letter, preApproved bool) (Sent, error) {
	letter.WakeOnReply = true
	return (&sending{Letter: letter, id: id, Sender: policy.Sender{PreApproved: preApproved}}).run(c)
}

// A sending is one call of Send, which may make several deliveries.
type sending struct {
	Letter
	policy.Sender
	original *mailbox.Message      // what it answers
	wait     time.Duration         // how long `ask` will wait
	before   func(id string) error // for `ask`: called before each commit
	first    string                // the id of the first delivery, from which the others' are derived
	heard    []int                 // the deliveries that a reader is about to fetch
	sent     Sent

	id string // of a spawn's task, fixed beforehand
}

func (s *sending) run(c *identity.Caller) (Sent, error) {
	s.Store, s.TypedByUser, s.sent.Key = c.Store, c.TypedByUser, s.Key
	err := s.Store.Wrap(s.send(c))
	err = cmp.Or(err, s.awaitReaders())
	delivery.Cleanup(s.Store)
	return Finish(s.sent, err)
}

func (s *sending) send(c *identity.Caller) (err error) {
	if problem := CheckLetter(&s.Letter); problem != nil {
		return problem
	}
	if s.From, err = identity.EnsureRecord(s.Store, c.Current()); err != nil {
		return err
	}
	recipients, unresolved := s.address(c)
	if s.Lock, err = s.Store.LockSender(s.From); err != nil {
		return err
	}
	defer s.Lock.Release()
	// A repeated send keeps its original recipients, whoever its words would name now.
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

// address returns the recipients, each once.
func (s *sending) address(c *identity.Caller) (recipients []*directory.Record, err error) {
	if s.ReplyTo != "" {
		if s.original, err = answerable(s.Store, s.From, s.ReplyTo); err != nil {
			return nil, err
		}
		return []*directory.Record{identity.RecordOf(s.Store, s.original.From)}, nil
	}
	if len(s.To) == 0 {
		return s.threadMembers()
	}
	for _, words := range s.To {
		found, err := roster.Recipients(c, words, s.All)
		if err != nil {
			return nil, err
		}
		recipients = append(recipients, found...)
	}
	return directory.Distinct(recipients), nil
}

// deliver checks and commits one message, and records the result.
func (s *sending) deliver(to *directory.Record, group []string) error {
	result := Delivery{To: to.Address, Name: identity.Label(s.Store, to), Priority: s.Priority, Outcome: NotDelivered}
	err := s.Store.Wrap(s.commit(to, group, &result))
	if problem := errs.As(err); problem != nil {
		s.Store.Log(store.Event{
			Kind: "refused", From: s.From.Address, FromName: identity.Label(s.Store, s.From), To: to.Address, ToName: result.Name,
			ID: result.ID, Detail: problem.Code + ": " + problem.Message, Problem: true,
		})
		if len(group) > 1 {
			result.Note = problem.Message
		}
	}
	s.sent.Deliveries = append(s.sent.Deliveries, result)
	return err
}

func (s *sending) commit(to *directory.Record, group []string, result *Delivery) error {
	h := s.Store
	to, err := identity.EnsureRecord(h, to)
	if err != nil {
		return err
	}
	header, reply := s.header(to)
	threadNote, err := s.chooseThread(&header, reply.FirstReply)
	if err != nil {
		return err
	}
	permit, err := s.Admit(to, &header, reply)
	if err != nil {
		if !s.AskHere {
			delivery.AskPerson(h, s.From, to, err)
		}
		return err
	}
	if err := s.begin(&header, group); err != nil {
		return err
	}
	heard, err := delivery.Post(&s.Sender, permit, header, s.Body, false)
	if err != nil && !errors.Is(err, mailbox.ErrUnsynced) {
		return err
	}
	if reporting := identity.TurnReportingAgent(h, s.From); reporting != nil && !s.TypedByUser && !s.Shown {
		h.RecordOutgoing(reporting, header.ID)
	}
	if s.first == "" {
		s.first, s.sent.Key = header.ID, cmp.Or(s.Key, keyOf(header.ID))
	}
	result.ID, result.Priority, result.Outcome = header.ID, header.Priority, Queued
	result.Note = textutil.JoinNotes(threadNote, permit.Note, delivery.WhyWaiting(h, to, heard))
	if err != nil {
		result.Outcome = MaybeSent
		return errs.MaybeSent.New("%v; it may well arrive, so send it again only with --key %s", err, s.sent.Key)
	}
	if to.IsRemote() {
		heard = to.HasAbility(profile.CanWake) && identity.State(h, to) == profile.Idle // whether it listens cannot be seen from here
	}
	if heard && rules.Wakes(header.Priority) && !h.Paused(to) && h.Activity(to).State != profile.Busy {
		s.heard = append(s.heard, len(s.sent.Deliveries))
	}
	return nil
}

// header fills in all that the rules do not decide, and returns how the message relates to the one that it answers.
func (s *sending) header(to *directory.Record) (header mailbox.Header, reply policy.Reply) {
	header = mailbox.Header{
		ID: cmp.Or(s.id, mailbox.Prefix+naming.Random()), Priority: s.Priority,
		From: identity.PartyOf(s.Store, s.From), To: identity.PartyOf(s.Store, to),
		Sent: clock.Now(), TTL: cmp.Or(s.TTL, delivery.DefaultTTL(s.Store, to.Address)), OwnTTL: s.TTL > 0, AskedBy: s.askedBy(to),
		Subject: s.Subject, Ref: s.Ref, Thread: s.Thread, Report: s.Report, Notify: s.Notify, Wait: s.wait,
		Request: true, Hops: s.Store.Activity(s.From).ChainLength() + 1, Digest: digestOf(&s.Letter), Checkout: checkoutOf(s.From),
		Auto: s.Auto, RelayTask: s.PreApproved, WakeOnReply: s.WakeOnReply || s.wait > 0 || turns.IsAsking(s.Store, s.From, to),
	}
	if s.first != "" {
		header.ID = groupID(s.first, to.Address)
	}
	if s.original != nil {
		reply = linkReply(s.Store, &header, s.original, s.From)
	}
	if header.AskedBy != "" {
		header.Hops = 1
	}
	return header, reply
}

func (s *sending) askedBy(to *directory.Record) string {
	switch {
	case s.Auto:
		return ""
	case s.From.IsPerson():
		return s.From.Address
	case s.TypedByUser, turns.HasPendingInstruction(s.Store, s.From, to):
		return identity.NonAgent(s.Store, naming.Human).Address
	}
	return s.Store.Activity(s.From).AskedBy
}

// awaitReaders waits briefly for listening readers to fetch the mail, so that the outcome can truthfully be "delivered".
func (s *sending) awaitReaders() (refusal error) {
	const moment = 300 * time.Millisecond
	start := time.Now()
	for _, i := range s.heard {
		delivery := &s.sent.Deliveries[i]
		for pause := 100 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
			if message, err := s.Store.Mail.Get(delivery.ID, false); err == nil && message.Entry.State != mailbox.Refused {
				delivery.Outcome = outcomeNow(message)
			} else if err == nil && message.Has(mailbox.ReceiptFailed) {
				why, _ := message.Receipt(mailbox.ReceiptFailed)
				delivery.Outcome, refusal = NotDelivered, errs.RefusedThere.New("%s", why.Detail)
			}
			if delivery.Outcome != Queued || time.Since(start) > moment {
				break
			}
			time.Sleep(pause)
		}
	}
	return refusal
}
