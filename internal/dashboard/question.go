package dashboard

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
	"panetalk/hub/policy"
)

// A question is the approval or the stalled agent that y and n would answer.
type question struct {
	row
	swapped  time.Time // when it replaced a question that was settled elsewhere
	answered string    // the key of the question whose answer is being sent
}

// pickQuestion picks the question: the selected one, or else the first that is listed.
func (w *watch) pickQuestion() {
	next, held := w.lists.selected()
	if needs := w.lists.all[needsList].rows; !held || !next.isQuestion() {
		next = row{}
		if len(needs) > 0 && needs[0].isQuestion() {
			next = needs[0]
		}
	}
	q := &w.question
	open := func(key string) bool {
		return slices.ContainsFunc(w.now.approvals, func(a policy.Approval) bool { return approvalKey(a) == key }) ||
			slices.ContainsFunc(w.now.stalls, func(stall hub.Stall) bool { return stallKey(stall) == key })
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
	case !q.isQuestion() || w.thread != nil:
		return w.refuse("no approval or stalled agent is on the screen")
	case q.key == q.answered: // a quick second key press must not overturn the first
		return nil
	case time.Since(q.swapped) < timeToNotice:
		return w.refuse("that question was just settled elsewhere, and this is another: press the key again to answer it")
	}
	q.answered, w.done = q.key, q.key
	if stall := q.stall; stall != nil {
		return func() tea.Msg {
			if verb == "deny" {
				return feedbackOf("dismissed: nothing was allowed", w.caller.Dismiss(stall.ID))
			}
			return feedbackOf(w.caller.Lift(stall.ID))
		}
	}
	control := hub.Control{Verb: verb, Agents: []string{q.approval.From.Address, q.approval.To.Address}, Remember: remember}
	return w.applyControl(control, w.now.noticesOf(*q.approval)...)
}
