package mail

import (
	"cmp"
	"context"
	"slices"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/roster"
	"panetalk/hub/store/mailbox"
)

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

// AskAll is [Ask] for all the live agents that the letter names. Once each has answered or is not worth waiting
// for, it passes all the answers to show together. It calls show unless nothing was sent.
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
