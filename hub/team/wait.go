package team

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
	"panetalk/hub/mail"
	"panetalk/hub/naming"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/textutil"
)

const (
	// lifeCheckInterval is how often a wait polls, since a process that is killed writes no file.
	lifeCheckInterval = time.Second
	// minQueryTimeout gives another machine time to answer once, however short the wait.
	minQueryTimeout = 5 * time.Second
)

// The outcomes of waiting for one agent or message. They are on the wire.
const (
	Pending    = "pending"
	Idle       = "rested"
	Answered   = "answered"
	Exited     = "exited"
	Dialog     = "dialog"
	Stalled    = "stalled"    // it cannot continue by itself, or nothing would report it
	Unanswered = "unanswered" // no answer is to be expected
)

// Progress is how far one agent or message is.
type Progress struct {
	Outcome string `json:"outcome"`
	Why     string `json:"why"`             // safe to show; it follows the agent's name
	Reply   string `json:"reply,omitempty"` // the id of a message's answer
}

// Done reports whether this is what was waited for.
func (p Progress) Done() bool { return p.Outcome == Idle || p.Outcome == Answered }

// A Target is one thing that is waited for: an agent, or with ID that agent's answer to a message.
type Target struct {
	ID      string `json:"id,omitempty"`
	Address string `json:"address"`
	Name    string `json:"name"`
	Progress

	queried time.Time // when its machine was last asked
}

func (t Target) String() string {
	if t.ID != "" {
		return t.ID + ": " + t.Name + " " + t.Why
	}
	return t.Name + " " + t.Why
}

// Waited is the result of a wait. It is filled in on failure too.
type Waited struct {
	Targets []Target    `json:"targets"`
	Error   *errs.Error `json:"error,omitempty"`
}

// Wait returns once each named agent is idle, and each message id has an answer; with anyOne, once one of them
// is done. It ends early with an error when one of them cannot get there by itself.
func Wait(ctx context.Context, c *identity.Caller, what []string, anyOne bool, timeout time.Duration) (Waited, error) {
	targets, err := targetsOf(c, what)
	if err != nil {
		return Waited{}, err
	}
	if timeout <= 0 {
		return Waited{}, errs.Usage.New("the timeout must be more than 0, such as 10m")
	}
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()
	ctx, cancel := context.WithTimeout(ctx, max(timeout, minQueryTimeout))
	defer cancel()
	changes, lifeCheck := c.Store.Changes(ctx), time.NewTicker(lifeCheckInterval)
	defer lifeCheck.Stop()
	for late := false; ; {
		for i := range targets {
			if err := targets[i].update(ctx, c.Store); err != nil {
				return Waited{targets, errs.As(err)}, err
			}
		}
		switch over, problem := verdict(c, targets, anyOne); {
		case problem != nil:
			return Waited{targets, problem}, problem
		case over:
			return Waited{Targets: targets}, nil
		case late:
			problem = errs.Timeout.New("the wait timed out, and nothing was stopped: wait again, or look with panetalk peek")
			return Waited{targets, problem}, problem
		}
		select {
		case <-changes:
		case <-lifeCheck.C:
		case <-deadline.C:
			late = true
		}
		late = late || ctx.Err() != nil
	}
}

// targetsOf reads each word as a message id or as agents. A role or a group stands for all who are in it.
func targetsOf(c *identity.Caller, what []string) (targets []Target, err error) {
	h, seen := c.Store, map[string]bool{}
	add := func(id string, r *directory.Record) {
		if key := cmp.Or(id, r.Address); !seen[key] {
			seen[key] = true
			targets = append(targets, Target{ID: id, Address: r.Address, Name: identity.Label(h, r), Progress: Progress{Outcome: Pending}})
		}
	}
	for _, words := range what {
		if strings.HasPrefix(words, mailbox.Prefix) && len(h.Agents.ByName(words)) == 0 {
			trace, err := mail.TraceOf(c, words)
			if err != nil {
				return nil, err
			}
			reader := identity.RecordAt(h, trace.To)
			mail.WarnOfOlderRelease(h, reader)
			add(trace.ID, reader)
			continue
		}
		agents, err := agentsNamed(c, words)
		if err != nil {
			return nil, err
		}
		for _, r := range agents {
			if r.Address == c.Address() {
				return nil, errs.Usage.New("%.200q is you, and an agent cannot wait for itself: name the others", words)
			}
			add("", r)
		}
	}
	if len(targets) == 0 {
		return nil, errs.Usage.New("say what to wait for: agents, or ids of messages")
	}
	return targets, nil
}

func agentsNamed(c *identity.Caller, words string) ([]*directory.Record, error) {
	r, err := agentNamed(c, words)
	if problem := errs.As(err); problem == nil || problem.Kind != errs.Tie {
		return []*directory.Record{r}, err
	}
	all, _ := roster.Recipients(c, words, true)
	otherRole := func(r *directory.Record) bool { return !identity.HasRole(c.Store, r, words) }
	if len(all) == 0 || !errs.Group.Matches(err) && slices.ContainsFunc(all, otherRole) {
		return nil, err
	}
	for i, r := range all {
		if all[i], err = identity.EnsureRecord(c.Store, r); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// update checks a target that is not done. One that is done stays so, even if it goes on to other work or exits.
func (t *Target) update(ctx context.Context, h *store.Store) error {
	if t.Done() {
		return nil
	}
	if t.ID != "" {
		message, err := h.Mail.Get(t.ID, false)
		if err == nil {
			t.Progress = answerOf(h, message)
		}
		return h.Wrap(err)
	}
	r := identity.LatestRecord(h, t.Address)
	if !r.IsRemote() {
		t.Progress = idleProgress(h, r)
		return nil
	}
	return t.updateRemote(ctx, h, r)
}

// updateRemote asks the agent's own machine whether it is idle, since our copy of its state lags. The query arrives after any mail for it.
func (t *Target) updateRemote(ctx context.Context, h *store.Store, r *directory.Record) error {
	const minQueryInterval = 250 * time.Millisecond // an answer is itself a change in the hub
	if progress, known := stateProgress(h, r); known && (progress.Outcome != Pending || r.AnswersQueries) {
		t.Progress = progress
		return nil
	}
	if time.Since(t.queried) < minQueryInterval || ctx.Err() != nil && t.Why != "" {
		return nil
	}
	var there Progress
	err := h.Replicator.Query(ctx, store.Query{Kind: queryIdle, From: identity.NonAgent(h, naming.Script), About: r}, &there)
	t.queried = time.Now()
	if errs.NoResponse.Matches(err) {
		t.Why = "is on " + r.Peer + ", which does not answer"
		return nil
	} else if err != nil {
		return err
	}
	t.Progress = Progress{Outcome: textutil.Escape(there.Outcome), Why: textutil.Escape(fmt.Sprintf("%.*s", store.MaxDetail, there.Why))}
	return nil
}

// verdict says whether the wait is over, and what is wrong if it ends early.
func verdict(c *identity.Caller, targets []Target, anyOne bool) (over bool, problem *errs.Error) {
	notDone := func(t Target) bool { return !t.Done() }
	if !slices.ContainsFunc(targets, notDone) || anyOne && slices.ContainsFunc(targets, Target.Done) {
		return true, nil
	}
	for _, t := range targets {
		if notDone(t) && t.Outcome != Pending {
			code := map[string]errs.Code{Exited: errs.Exited, Dialog: errs.Dialog, Unanswered: errs.Unanswered}[t.Outcome]
			return true, cmp.Or(code, errs.Stalled).New("the wait ended early: %s", t)
		}
	}
	return false, askedBack(c, targets)
}

// askedBack finds a target that is itself waiting for the caller's answer.
func askedBack(c *identity.Caller, targets []Target) *errs.Error {
	const recentMail = 32
	h, me := c.Store, c.Current()
	if !me.IsAgent() {
		return nil
	}
	for _, id := range h.Mail.RecentIDs(naming.MailboxName(me.Address), len(targets)+recentMail) {
		question, err := h.Mail.Get(id, false)
		if err != nil || question.Wait == 0 || !me.Owns(question.To.Address) || question.Sent.OlderThan(question.Wait) ||
			delivery.IsAnswered(h, question) {
			continue
		}
		sender := identity.RecordOf(h, question.From)
		if (sender.IsRemote() || disk.Held(h.AskFile(sender, id))) &&
			slices.ContainsFunc(targets, func(t Target) bool { return !t.Done() && sender.Owns(t.Address) }) {
			return errs.MutualWait.New("the wait ended early: %s is waiting for your answer to %s: answer it, then wait again",
				identity.Label(h, sender), id)
		}
	}
	return nil
}
