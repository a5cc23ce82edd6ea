package mail

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/policy"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// Closing words go in two steps, and a kill may come before, between or after them. What each request
// gets is first written to the agent's [turns.Record]. It is then posted under an id that is derived
// from the request's, by whichever process comes first, and only then taken out of the record.

// Why a request has a notice in place of closing words. Each follows "has no answer: ".
const (
	whyPrompted = "its reader ended its turn without replying. That turn also held a prompt, so its last answer was not sent"
	whyMixed    = "its reader ended its turn without replying. That turn also held work for someone else, so its last answer was not sent"
	whyStopped  = "its reader's turn was stopped, or failed, before it had replied"
	whyNoWords  = "its reader's turn ended with no answer on record, as after an interrupt or a failed model call"
	whyFailed   = "its reader's model call failed before it had replied: "
	whyExited   = "its reader exited before it had replied"
)

// An TurnResult is how an agent's turn has ended.
type TurnResult struct {
	Answer  string // the model's last
	Stopped bool   // by its person, so that Answer may be a part of one
	Error   string // the provider's words, if a model call failed
}

// EndTurn sends the closing words of a turn, or the notices that stand for them. It may be repeated.
// An ending with no answer and no stop may be a false one, as when a harness tries a failed call again.
// Its senders are told, and still get the closing words if the turn goes on.
func EndTurn(h *store.Store, r *directory.Record, end TurnResult) error {
	answered := strings.TrimSpace(end.Answer) != "" && !end.Stopped
	return flushAutoReplies(h, r, func(t *turns.Record) {
		switch {
		case end.Stopped:
			closeTurn(h, t, turns.AutoReply{Why: whyStopped})
		case !answered:
			closing := turns.AutoReply{Why: whyNoWords}
			if end.Error != "" {
				closing.Why = whyFailed + end.Error
			}
			closing.Requests, _ = unansweredRequests(h, t)
			t.Due = append(t.Due, closing)
		case !h.Activity(r).Unprompted:
			closeTurn(h, t, turns.AutoReply{Why: whyPrompted})
		case t.Mixed():
			closeTurn(h, t, turns.AutoReply{Why: whyMixed})
		default:
			closeTurn(h, t, turns.AutoReply{Answer: fitBody(end.Answer)})
		}
	})
}

// RetryAutoReplies finishes the closing words that a kill or a fault has held up. With betweenTurns, the caller
// knows that no turn is running, so a request that has been read and has none will get none.
func RetryAutoReplies(h *store.Store, r *directory.Record, betweenTurns bool) error {
	if t := turns.RecordOf(h, r); t.Empty() || (!betweenTurns && len(t.Due)+len(t.Late.Requests) == 0) {
		return nil
	}
	return flushAutoReplies(h, r, func(t *turns.Record) {
		if betweenTurns && !h.Activity(r).Working() {
			queueAutoReplies(h, t, turns.AutoReply{Why: whyNoWords})
		}
	})
}

// sweepAutoReplies is [RetryAutoReplies] for every agent, of which some may never report again.
func sweepAutoReplies(h *store.Store) {
	for _, box := range h.Flagged(store.FlagTurn) {
		switch r, err := h.Agents.Read(box); { // after a failure, the next sweep tries again
		case errors.Is(err, fs.ErrNotExist):
			h.SetFlag(store.FlagTurn, box, false)
		case err != nil:
		case r.Life() == place.Dead:
			_ = flushAutoReplies(h, r, func(t *turns.Record) { queueAutoReplies(h, t, turns.AutoReply{Why: whyExited}) })
		default:
			_ = RetryAutoReplies(h, r, false)
		}
	}
}

// flushAutoReplies lets decide add to what is due, if the agent has a record, and then sends all that is.
func flushAutoReplies(h *store.Store, r *directory.Record, decide func(*turns.Record)) error {
	if t := turns.RecordOf(h, r); t.Empty() {
		return nil
	}
	lock, err := h.LockTurn(r)
	if err != nil {
		return h.Wrap(err)
	}
	defer lock.Release()
	t := turns.RecordOf(h, r)
	saved := t.Digest()
	save := func() error {
		if t.Digest() == saved {
			return nil
		}
		err := turns.SaveRecord(h, r, t)
		if err == nil {
			saved = t.Digest()
		}
		return err
	}
	queueLateAutoReplies(h, r, &t)
	decide(&t)
	t.Due = slices.DeleteFunc(t.Due, func(c turns.AutoReply) bool { return len(c.Requests) == 0 })
	_ = save() // what cannot be written down may still get through, and the last save reports the fault
	t.Due = slices.DeleteFunc(t.Due, func(closing turns.AutoReply) bool {
		var failure error
		for _, id := range closing.Requests {
			failure = cmp.Or(failure, sendAutoReply(h, r, id, closing))
		}
		err = cmp.Or(err, failure)
		return failure == nil
	})
	return h.Wrap(cmp.Or(err, save()))
}

// unansweredRequests returns the requests of a turn that have no reply: those that have been read, and those that may yet be.
func unansweredRequests(h *store.Store, t *turns.Record) (read, unread []string) {
	for _, held := range t.Received {
		message, err := h.Mail.Get(held.ID, false)
		switch {
		case err != nil || !held.NeedsReply || delivery.IsAnswered(h, message):
		case message.Entry.State == mailbox.Done:
			read = append(read, held.ID)
		case !message.Entry.State.Final():
			unread = append(unread, held.ID)
		}
	}
	return read, unread
}

// queueAutoReplies makes a closing due to the requests that have been read. Mail that is on its way in stays, for the next turn.
func queueAutoReplies(h *store.Store, t *turns.Record, closing turns.AutoReply) (unread []string) {
	// A message that is read between these two looks stays, so it is not passed over.
	onItsWay := slices.DeleteFunc(slices.Clone(t.Received), func(held turns.ReceivedMessage) bool {
		entry, open := h.Mail.FindOpen(held.ID)
		return !open || entry.State == mailbox.New || entry.State.Final()
	})
	closing.Requests, unread = unansweredRequests(h, t)
	t.Received, t.Due = onItsWay, append(t.Due, closing)
	return unread
}

// closeTurn is queueAutoReplies at the sure end of a turn.
func closeTurn(h *store.Store, t *turns.Record, closing turns.AutoReply) {
	closing.Requests = queueAutoReplies(h, t, closing)
	if len(t.Late.Requests) == 0 && len(closing.Requests) > 0 { // else this ending is a repeat
		t.Late = closing
	}
}

// queueLateAutoReplies gives the last turn's closing to the requests that prove to have been read in it: those
// whose receipt comes while the agent is still at rest. Once it works again, they belong to the new turn.
func queueLateAutoReplies(h *store.Store, r *directory.Record, t *turns.Record) {
	if len(t.Late.Requests) == 0 {
		return
	}
	read, unread := unansweredRequests(h, t)
	if h.Activity(r).Working() {
		read, unread = nil, nil
	}
	among := func(ids []string) []string {
		return slices.DeleteFunc(slices.Clone(t.Late.Requests), func(id string) bool { return !slices.Contains(ids, id) })
	}
	due := turns.AutoReply{Requests: among(read), Answer: t.Late.Answer, Why: t.Late.Why}
	t.Due = append(t.Due, due)
	t.Received = slices.DeleteFunc(t.Received, func(held turns.ReceivedMessage) bool { return slices.Contains(due.Requests, held.ID) })
	t.Late.Requests = among(unread)
	if len(t.Late.Requests) == 0 {
		t.Late = turns.AutoReply{}
	}
}

// sendAutoReply gives one request its closing words or its notice, unless it has a reply. It fails only if it is to be tried again.
func sendAutoReply(h *store.Store, r *directory.Record, id string, closing turns.AutoReply) error {
	request, err := h.Mail.Get(id, false)
	if err != nil || delivery.IsAnswered(h, request) {
		return nil
	}
	if closing.Answer != "" {
		switch problem := errs.As(h.Wrap(replyForAgent(h, r, request, closing.Answer))); {
		case problem == nil, problem.Kind == errs.Uncertain, errs.ThreadStopped.Matches(problem):
			return nil
		case problem.Kind == errs.Broken:
			return problem
		default:
			closing.Why = "its reader ended its turn without replying, and its last answer was refused (" + problem.Code + ")"
		}
	}
	return delivery.ReportUnanswered(h, request, closing.Why)
}

// replyForAgent sends an agent's last answer as its first reply to a request.
func replyForAgent(h *store.Store, r *directory.Record, request *mailbox.Message, answer string) (err error) {
	s := &sending{
		Letter: Letter{ReplyTo: request.ID, Body: answer, Priority: delivery.AutoReplyPriority(request), AskHere: true},
		Sender: policy.Sender{Store: h, From: r, Auto: true}, original: request,
	}
	if s.Lock, err = h.LockSender(r); err != nil {
		return err
	}
	defer s.Lock.Release()
	if _, replied := delivery.OwnAnswer(h, request); replied {
		return nil
	}
	return s.commit(identity.RecordOf(h, request.From), nil, &Delivery{})
}

// fitBody cuts an answer that is too long for a message.
func fitBody(answer string) string {
	const cut = "\n(Cut here: the answer was longer than a message may be.)"
	if len(answer) > MaxBody {
		answer = answer[:MaxBody-len(cut)] + cut
	}
	return strings.ToValidUTF8(answer, "")
}

// unanswered returns the error that ends an ask whose question has had a notice in place of closing words, or nil.
// The asker then has no need of that notice.
func unanswered(h *store.Store, question *mailbox.Message) error {
	receipt, found := question.Receipt(mailbox.ReceiptUnanswered)
	if !found {
		return nil
	}
	if notice, err := h.Mail.Get(delivery.NoticeID(question.ID, mailbox.ReceiptUnanswered), false); err == nil &&
		notice.Entry.State == mailbox.New {
		_ = MarkPlaced(h, notice, false) // else it arrives as mail
	}
	return errs.Unanswered.New("no answer from %s to %s: %s. If it replies later, that comes as mail",
		question.To.Label(), question.ID, textutil.Escape(receipt.Detail))
}
