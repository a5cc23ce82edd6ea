package mail

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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

// askPollInterval is how often an ask looks whether the other side is still there.
const askPollInterval = 250 * time.Millisecond

// Ask sends a letter to one live agent, and hands the first linked reply to
// show. It ends early, saying why, if that agent exits or is asking back. The
// question is kept in any case, and a late answer arrives as ordinary mail.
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
		// Looked at first, so that an answer given just before an exit is still found.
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
	receipt, _ := question.Receipt(mailbox.ReceiptAnswered) // a person may have answered in its reader's stead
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

// wasGiven reports whether a message is with its reader already, or with that one's plugin.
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
	if theirs := crossing(h, r, other, id); theirs != "" {
		return errs.Crossed.New("%s is asking you at the same time, so both would wait forever: "+
			"read %s with panetalk inbox and answer it; %s", identity.Label(h, other), theirs, kept)
	}
	if ctx.Err() != nil {
		return errs.Timeout.New("no answer from %s in time (timed out): %s", identity.Label(h, other), kept)
	}
	return nil
}

// crossing returns the id of an unanswered ask of other's to r that overlaps r's own, or "".
func crossing(h *store.Store, r, other *directory.Record, own string) string {
	const latest = 32
	later := false
	for _, id := range h.Mail.Journal(naming.Box(r.Address), latest) {
		later = later || id == own
		theirs, err := h.Mail.Get(id, false)
		if err == nil && theirs.Wait > 0 && other.Owns(theirs.From.Address) && !theirs.Sent.Past(theirs.Wait) &&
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
	claims map[string]*disk.Lock // by path; they keep the asker's other readers off the answers
}

// send sends the question. It listens first, so that no answer is missed, and until ctx ends. Call release afterwards.
func (a *asking) send(ctx context.Context, letter Letter, timeout time.Duration) (Sent, error) {
	a.hints, a.claims = Watch(ctx, a.caller), map[string]*disk.Lock{}
	return (&sending{Letter: letter, wait: timeout, before: a.claim}).run(a.caller)
}

// pause returns when it is worth looking for an answer again.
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
		a.caller.Store.Mail.Bell(naming.Box(a.caller.Current().Address)).Ring() // for an answer that came too late
	}
}

// Awaited reports whether a live ask is waiting for this message.
func Awaited(h *store.Store, r *directory.Record, message *mailbox.Message) bool {
	id := cmp.Or(message.ReplyTo, message.InPlaceOfReplyTo())
	return naming.Is(mailbox.Prefix, id) && disk.Held(h.AskFile(r, id))
}

// Answers is the result of asking a group.
type Answers struct {
	Answers    []Message   `json:"answers"`
	Unanswered []NoAnswer  `json:"unanswered"`
	Sent       []Delivery  `json:"deliveries"`
	Error      *errs.Error `json:"error,omitempty"` // set unless everyone answered
}

// A NoAnswer is one of a group who gave no answer.
type NoAnswer struct {
	To   string `json:"to"`
	Name string `json:"name"`
	ID   string `json:"id"` // of the question; empty if none was sent
	Code string `json:"code"`
	Why  string `json:"why"`
}

func noAnswer(d Delivery, why *errs.Error) NoAnswer {
	return NoAnswer{To: d.To, Name: d.Name, ID: d.ID, Code: why.Code, Why: why.Message}
}

// AskAll is [Ask] for all the live agents that the letter names. Once each has answered or is not worth
// waiting for, it hands the answers to show together. It calls show unless nothing was sent.
func AskAll(ctx context.Context, c *identity.Caller, letter Letter, timeout time.Duration, show func(Answers) error) (Sent, error) {
	all := Answers{Answers: []Message{}}
	var err error
	if letter.To, all.Unanswered, err = askableGroup(c, letter, timeout); err != nil {
		return Finish(Sent{Key: letter.Key}, err)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	a := asking{caller: c}
	defer a.release()
	sent, err := a.send(ctx, letter, timeout)
	var questions []Delivery
	for _, d := range sent.Deliveries {
		if d.ID == "" {
			all.Unanswered = append(all.Unanswered, noAnswer(d, errs.NotDelivered.New("%s", d.Note)))
		} else {
			questions = append(questions, d)
		}
	}
	if len(questions) == 0 {
		return sent, err
	}
	all.Sent = sent.Deliveries
	replies, silent := a.awaitAnswers(ctx, questions)
	all.Unanswered = append(all.Unanswered, silent...)
	if len(all.Unanswered) > 0 {
		code := errs.Unanswered
		if ctx.Err() != nil {
			code = errs.Timeout
		}
		all.Error = code.New("%d of %d gave no answer", len(all.Unanswered), len(all.Unanswered)+len(replies))
	}
	if err := showAnswers(c, all, replies, show); err != nil || all.Error == nil {
		return Finish(sent, err)
	}
	return Finish(sent, all.Error)
}

// askableGroup returns the addresses of those who can be asked, and why the others cannot.
func askableGroup(c *identity.Caller, letter Letter, timeout time.Duration) (to []string, left []NoAnswer, err error) {
	if len(letter.To) != 1 || timeout <= 0 {
		return nil, nil, errs.Usage.New("ask takes one group, and a timeout such as 10m")
	}
	group, err := roster.Recipients(c, letter.To[0], true)
	if err != nil {
		return nil, nil, err
	}
	left = []NoAnswer{}
	var first *errs.Error
	for _, r := range group {
		problem := checkAskable(c, r)
		first = cmp.Or(first, problem)
		if problem == nil {
			to = append(to, r.Address)
			WarnOfOlderRelease(c.Store, r)
		} else if r.Address != c.Address() {
			left = append(left, noAnswer(Delivery{To: r.Address, Name: identity.Label(c.Store, r)}, problem))
		}
	}
	if len(to) == 0 {
		return nil, nil, cmp.Or(first, errs.NoMatch.New("nobody fits %.200q: see panetalk roster", letter.To[0]))
	}
	return to, left, nil
}

// WarnOfOlderRelease tells one who will wait for an agent's answer if its closing words cannot come.
func WarnOfOlderRelease(h *store.Store, r *directory.Record) {
	if r.IsRemote() && !r.Queries {
		h.Warnf("%s is on %s, which runs an earlier panetalk: only an explicit reply will end the wait",
			identity.Label(h, r), r.Peer)
	}
}

// awaitAnswers returns the ids of the answers in the order in which they came, and who gave none.
func (a *asking) awaitAnswers(ctx context.Context, open []Delivery) (replies []string, silent []NoAnswer) {
	c, h := a.caller, a.caller.Store
	for ; ; a.pause() {
		open = slices.DeleteFunc(open, func(d Delivery) bool {
			over := askIsOver(ctx, h, c.Current(), d.ID) // first, as in Ask
			if question, err := h.Mail.Get(d.ID, false); err == nil && FirstAnswer(h, question) != "" {
				replies = append(replies, FirstAnswer(h, question))
				return true
			}
			if over != nil {
				silent = append(silent, noAnswer(d, errs.As(over)))
			}
			return over != nil
		})
		if len(open) == 0 {
			return replies, silent
		}
	}
}

// showAnswers calls show once. An answer that was placed before, as for a repeated key, is shown again.
func showAnswers(c *identity.Caller, all Answers, replies []string, show func(Answers) error) error {
	for _, id := range replies {
		if answer, err := c.Store.Mail.Get(id, true); err == nil && wasGiven(answer) {
			all.Answers = append(all.Answers, shownAs(answer, true))
		}
	}
	isNew := func(m *mailbox.Message) bool {
		return slices.Contains(replies, m.ID) && !slices.ContainsFunc(all.Answers, func(shown Message) bool { return shown.ID == m.ID })
	}
	count, err := readMatching(c, c.Current(), 0, isNew, func(fresh []Message) error {
		all.Answers = append(all.Answers, fresh...)
		return show(all)
	})
	if count > 0 || err != nil {
		return err
	}
	if len(all.Answers) < len(replies) {
		c.Store.Warnf("%d answers are held or withdrawn: see panetalk pending", len(replies)-len(all.Answers))
	}
	return show(all)
}
