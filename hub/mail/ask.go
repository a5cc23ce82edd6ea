package mail

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/textutil"
)

// askPollInterval is how often an ask checks that the recipient is still running.
const askPollInterval = 250 * time.Millisecond

// Ask sends a letter to one live agent, and passes the first reply to show. It ends early, saying why, if that agent exits or is
// itself asking the caller. The question is kept in any case, and a late answer arrives as ordinary mail.
func Ask(ctx context.Context, c *identity.Caller, letter Letter, timeout time.Duration, show func(Sent, Message) error) (Sent, error) {
	h := c.Store
	to, err := askable(c, letter, timeout)
	if err != nil {
		return Finish(Sent{Key: letter.Key}, err)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	a := asking{caller: c}
	defer a.release()
	letter.To = []string{to.Address}
	sent, err := a.send(ctx, letter, timeout)
	if err != nil {
		return sent, err
	}
	id := sent.Deliveries[0].ID
	for ; ; a.pause() {
		// Checked first, so that an answer given just before an exit is still found.
		over := askIsOver(ctx, h, c.Current(), id)
		answered, err := readAnswer(c, c.Current(), id, func(m []Message) error { return show(sent, m[0]) })
		if answered || err != nil {
			return Finish(sent, err)
		} else if over != nil {
			return Finish(sent, over)
		}
	}
}

func askable(c *identity.Caller, letter Letter, timeout time.Duration) (*directory.Record, error) {
	if len(letter.To) != 1 || letter.All || timeout <= 0 {
		return nil, errs.Usage.New("ask takes one recipient, or a group with --all, and a timeout such as 10m")
	}
	to, err := roster.Recipient(c, letter.To[0])
	if errs.Group.Matches(err) {
		errs.As(err).Message += ", or ask them all with --all"
	}
	if err != nil {
		return nil, err
	}
	if problem := checkAskable(c, to); problem != nil {
		return nil, problem
	}
	return to, nil
}

func checkAskable(c *identity.Caller, to *directory.Record) *errs.Error {
	switch {
	case !to.IsAgent() || to.Address == c.Self.Address:
		return errs.NotAnAgent.New("ask is for other agents: write to %s with panetalk send", identity.Label(c.Store, to))
	case identity.State(c.Store, to) == profile.Offline:
		return errs.Offline.New("%s is offline, and ask is for live agents: nothing was sent; "+
			"panetalk send would wait for its return", identity.Label(c.Store, to))
	}
	return nil
}

// FirstAnswer returns the id of the first reply to a message, or "".
func FirstAnswer(h *store.Store, question *mailbox.Message) string {
	if first, found := delivery.OwnAnswer(h, question); found {
		return first
	}
	receipt, _ := question.Receipt(mailbox.ReceiptAnswered) // a person may have answered for the recipient
	return receipt.Reply
}

// WhyUnanswered says, safe to show, why a message will get no answer. It is "" while one may yet come.
func WhyUnanswered(h *store.Store, question *mailbox.Message) string {
	if trace := newTrace(h, question); trace.State == mailbox.ReceiptFailed || outcomeOf(question.Entry.State) == NotDelivered {
		return strings.TrimSpace(fmt.Sprintf("the question %s is %s %s", question.ID, trace.State, textutil.Escape(trace.Detail)))
	}
	return ""
}

// readAnswer places the first reply to a question. One that was placed before, as for a repeated key, is shown again.
func readAnswer(c *identity.Caller, r *directory.Record, id string, show func([]Message) error) (bool, error) {
	h := c.Store
	question, err := h.Mail.Get(id, false)
	if err != nil {
		return false, h.Wrap(err)
	}
	first := FirstAnswer(h, question)
	answer, err := h.Mail.Get(first, true)
	if err != nil {
		return false, nil
	}
	if wasGiven(answer) {
		return true, show([]Message{shownAs(answer, true)})
	}
	n, err := readMatching(c, r, 0, func(m *mailbox.Message) bool { return m.ID == first }, show)
	return n > 0, err
}

// wasGiven reports whether a message has already been given to its reader, or to the reader's plugin.
func wasGiven(message *mailbox.Message) bool {
	return message.Entry.State != mailbox.Fetched && outcomeOf(message.Entry.State) == Delivered
}

// askIsOver returns why no answer should be waited for any longer, or nil.
func askIsOver(ctx context.Context, h *store.Store, r *directory.Record, id string) error {
	question, err := h.Mail.Get(id, false)
	if err != nil {
		return h.Wrap(err)
	}
	other := identity.RecordOf(h, question.To)
	kept := "the question " + id + " is kept, and an answer will come as mail"
	delivery.Expire(h, question)
	if why := WhyUnanswered(h, question); why != "" {
		return errs.Named(errs.NotFound, stateOf(h, question)).New("no answer from %s: %s", identity.Label(h, other), why)
	}
	if identity.State(h, other) == profile.Offline && !other.JustExited() {
		return errs.Exited.New("%s exited and is offline, with no answer given: %s", identity.Label(h, other), kept)
	}
	if err := unanswered(h, question); err != nil {
		return err
	}
	if theirs := findMutualAsk(h, r, other, id); theirs != "" {
		return errs.MutualWait.New("%s is asking you at the same time, so both would wait forever: "+
			"read %s with panetalk inbox and answer it; %s", identity.Label(h, other), theirs, kept)
	}
	if ctx.Err() != nil {
		return errs.Timeout.New("no answer from %s in time (timed out): %s", identity.Label(h, other), kept)
	}
	return nil
}

// findMutualAsk returns the id of an unanswered ask from other to r that overlaps r's own ask, or "".
func findMutualAsk(h *store.Store, r, other *directory.Record, own string) string {
	const latest = 32
	later := false
	for _, id := range h.Mail.RecentIDs(naming.MailboxName(r.Address), latest) {
		later = later || id == own
		theirs, err := h.Mail.Get(id, false)
		if err == nil && theirs.Wait > 0 && other.Owns(theirs.From.Address) && !theirs.Sent.OlderThan(theirs.Wait) &&
			(later || disk.Held(h.AskFile(other, id))) && !delivery.IsAnswered(h, theirs) {
			return id
		}
	}
	return ""
}

// An asking is one call of [Ask] or [AskAll].
type asking struct {
	caller *identity.Caller
	hints  <-chan struct{}
	claims map[string]*disk.Lock // by path; they stop the caller's other readers from taking the answers
}

// send sends the question. It starts listening first, so that no answer is missed, and listens until ctx ends. Call release afterwards.
func (a *asking) send(ctx context.Context, letter Letter, timeout time.Duration) (Sent, error) {
	a.hints, a.claims = Watch(ctx, a.caller), map[string]*disk.Lock{}
	return (&sending{Letter: letter, wait: timeout, before: a.claim}).run(a.caller)
}

// pause blocks until it is time to check for an answer again.
func (a *asking) pause() {
	select {
	case <-a.hints:
	case <-time.After(askPollInterval):
	}
}

func (a *asking) claim(id string) error {
	h := a.caller.Store
	path := h.AskFile(a.caller.Current(), id)
	lock, err := disk.Acquire(path, h.Timeout)
	if err == nil {
		a.claims[path] = lock
	}
	return err
}

func (a *asking) release() {
	for path, lock := range a.claims {
		disk.Discard(path)
		lock.Release()
	}
	if len(a.claims) > 0 {
		a.caller.Store.Mail.Notifier(naming.MailboxName(a.caller.Current().Address)).Notify() // for an answer that came too late
	}
}

// HasWaitingAsk reports whether a live ask is waiting for this message.
func HasWaitingAsk(h *store.Store, r *directory.Record, message *mailbox.Message) bool {
	id := cmp.Or(message.ReplyTo, message.InPlaceOfReplyTo())
	return naming.IsID(mailbox.Prefix, id) && disk.Held(h.AskFile(r, id))
}

// WarnOfOlderRelease warns a caller that is about to wait for an agent if that agent's machine cannot send automatic replies.
func WarnOfOlderRelease(h *store.Store, r *directory.Record) {
	if r.IsRemote() && !r.AnswersQueries {
		h.Warnf("%s is on %s, which runs an earlier panetalk: only an explicit reply will end the wait",
			identity.Label(h, r), r.Peer)
	}
}
