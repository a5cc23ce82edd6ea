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

// An automatic reply is sent in two steps, and the process may be killed before, between or after them. What each
// request gets is first written to the agent's [turns.Record]. It is then posted, by whichever process comes first,
// under an id that is derived from the request's, and only then removed from the record.

// The reasons why a request gets a notice instead of an automatic reply. Each follows "has no answer: ".
const (
	whyPrompted = "its reader ended its turn without replying. That turn also held a prompt, so its last answer was not sent"
	whyMixed    = "its reader ended its turn without replying. That turn also held work for someone else, so its last answer was not sent"
	whyStopped  = "its reader's turn was stopped, or failed, before it had replied"
	whyNoWords  = "its reader's turn ended with no answer on record, as after an interrupt or a failed model call"
	whyFailed   = "its reader's model call failed before it had replied: "
	whyExited   = "its reader exited before it had replied"
)

// A TurnResult is how an agent's turn ended.
type TurnResult struct {
	Answer  string // the model's last answer
	Stopped bool   // by its user, so Answer may be incomplete
	Error   string // the provider's error message, if a model call failed
}

// EndTurn sends the automatic replies of a turn, or notices instead. It is safe to call again. A turn with no
// answer that was not stopped may not really be over, as when a harness retries a failed call. Its senders
// are told, and still get the automatic reply if the turn continues.
func EndTurn(h *store.Store, r *directory.Record, end TurnResult) error {
	answered := strings.TrimSpace(end.Answer) != "" && !end.Stopped
	return flushAutoReplies(h, r, func(t *turns.Record) {
		switch {
		case end.Stopped:
			closeTurn(h, t, turns.AutoReply{Why: whyStopped})
		case !answered:
			reply := turns.AutoReply{Why: whyNoWords}
			if end.Error != "" {
				reply.Why = whyFailed + end.Error
			}
			reply.Requests, _ = unansweredRequests(h, t)
			t.Due = append(t.Due, reply)
		case !h.Activity(r).Unprompted:
			closeTurn(h, t, turns.AutoReply{Why: whyPrompted})
		case t.Mixed():
			closeTurn(h, t, turns.AutoReply{Why: whyMixed})
		default:
			closeTurn(h, t, turns.AutoReply{Answer: fitBody(end.Answer)})
		}
	})
}

// RetryAutoReplies sends the automatic replies that a kill or an error has delayed. With betweenTurns, the caller knows that
// no turn is running, so a request that has been read and has no automatic reply will not get one.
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

// retryAllAutoReplies is [RetryAutoReplies] for every agent, of which some may never report again.
func retryAllAutoReplies(h *store.Store) {
	for _, mailboxName := range h.Flagged(store.FlagTurn) {
		switch r, err := h.Agents.Read(mailboxName); { // after a failure, the next cleanup tries again
		case errors.Is(err, fs.ErrNotExist):
			h.SetFlag(store.FlagTurn, mailboxName, false)
		case err != nil:
		case r.Life() == place.Dead:
			_ = flushAutoReplies(h, r, func(t *turns.Record) { queueAutoReplies(h, t, turns.AutoReply{Why: whyExited}) })
		default:
			_ = RetryAutoReplies(h, r, false)
		}
	}
}

// flushAutoReplies lets decide queue more automatic replies, if the agent has a turn record, and then sends all that are queued.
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
	_ = save() // what cannot be saved may still be sent, and the last save reports the error
	t.Due = slices.DeleteFunc(t.Due, func(reply turns.AutoReply) bool {
		var failure error
		for _, id := range reply.Requests {
			failure = cmp.Or(failure, sendAutoReply(h, r, id, reply))
		}
		err = cmp.Or(err, failure)
		return failure == nil
	})
	return h.Wrap(cmp.Or(err, save()))
}

// unansweredRequests returns the requests of a turn that have no reply: those that have been read, and those that may yet be.
func unansweredRequests(h *store.Store, t *turns.Record) (read, unread []string) {
	for _, received := range t.Received {
		message, err := h.Mail.Get(received.ID, false)
		switch {
		case err != nil || !received.NeedsReply || delivery.IsAnswered(h, message):
		case message.Entry.State == mailbox.Done:
			read = append(read, received.ID)
		case !message.Entry.State.Final():
			unread = append(unread, received.ID)
		}
	}
	return read, unread
}

// queueAutoReplies queues an automatic reply to the requests that have been read. Mail that
// is still being delivered stays in the record, for the next turn.
func queueAutoReplies(h *store.Store, t *turns.Record, reply turns.AutoReply) (unread []string) {
	// A message that is read between these two scans stays in the record, so it is not skipped.
	onItsWay := slices.DeleteFunc(slices.Clone(t.Received), func(received turns.ReceivedMessage) bool {
		entry, open := h.Mail.FindOpen(received.ID)
		return !open || entry.State == mailbox.New || entry.State.Final()
	})
	reply.Requests, unread = unansweredRequests(h, t)
	t.Received, t.Due = onItsWay, append(t.Due, reply)
	return unread
}

// closeTurn is queueAutoReplies for a turn that has definitely ended.
func closeTurn(h *store.Store, t *turns.Record, reply turns.AutoReply) {
	reply.Requests = queueAutoReplies(h, t, reply)
	if len(t.Late.Requests) == 0 && len(reply.Requests) > 0 { // otherwise this turn's end was already reported
		t.Late = reply
	}
}

// queueLateAutoReplies queues the last turn's automatic reply for the requests that turn out to have been read in it: those
// whose receipt comes while the agent is still idle. Once it is busy again, they belong to the new turn.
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
	t.Received = slices.DeleteFunc(t.Received, func(received turns.ReceivedMessage) bool { return slices.Contains(due.Requests, received.ID) })
	t.Late.Requests = among(unread)
	if len(t.Late.Requests) == 0 {
		t.Late = turns.AutoReply{}
	}
}

// sendAutoReply sends one request its automatic reply or notice, unless it has a reply. It returns an error only if it should be retried.
func sendAutoReply(h *store.Store, r *directory.Record, id string, reply turns.AutoReply) error {
	request, err := h.Mail.Get(id, false)
	if err != nil || delivery.IsAnswered(h, request) {
		return nil
	}
	if reply.Answer != "" {
		switch problem := errs.As(h.Wrap(replyForAgent(h, r, request, reply.Answer))); {
		case problem == nil, problem.Kind == errs.Uncertain, errs.ThreadStopped.Matches(problem):
			return nil
		case problem.Kind == errs.Broken:
			return problem
		default:
			reply.Why = "its reader ended its turn without replying, and its last answer was refused (" + problem.Code + ")"
		}
	}
	return delivery.ReportUnanswered(h, request, reply.Why)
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

// unanswered returns the error that ends an ask whose question got a notice instead of an
// automatic reply, or nil. The caller then does not need that notice.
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
