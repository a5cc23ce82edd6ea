package dashboard

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
	"panetalk/hub/policy"
)

// A question is the approval that y and n would answer.
type question struct {
	row
	swapped  time.Time // when it took another's place through no key of the person's
	answered string    // the one whose answer is on its way
}

// aim picks the question: the selected approval, or else the first that is listed.
func (w *watch) aim() {
	next, held := w.lists.selected()
	if needs := w.lists.all[needsList].rows; !held || next.approval == nil {
		if next = (row{}); len(needs) > 0 && needs[0].approval != nil {
			next = needs[0]
		}
	}
	q := &w.question
	open := func(key string) bool {
		return slices.ContainsFunc(w.now.approvals, func(a policy.Approval) bool { return approvalKey(a) == key })
	}
	if q.key != "" && q.key != q.answered && !open(q.key) {
		q.swapped = time.Now()
	}
	if !open(q.answered) {
		q.answered = ""
	}
	q.row = next
}

func (w *watch) answer(verb string, remember bool) tea.Cmd {
	const timeToNotice = time.Second
	q := &w.question
	switch {
	case q.approval == nil || w.thread != nil:
		return w.refuse("no approval is on the screen")
	case q.key == q.answered: // a second key in haste is not meant to overturn the first
		return nil
	case time.Since(q.swapped) < timeToNotice:
		return w.refuse("that approval was just settled elsewhere, and this is another: press the key again to answer it")
	}
	q.answered, w.done = q.key, q.key
	control := hub.Control{Verb: verb, Agents: []string{q.approval.From.Address, q.approval.To.Address}, Remember: remember}
	return w.steer(control, w.now.noticesOf(*q.approval)...)
}
