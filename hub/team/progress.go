package team

import (
	"cmp"
	"slices"
	"time"

	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/textutil"
)

// turnStartTimeout is how long a harness is given to begin a turn once it has a prompt or message.
const turnStartTimeout = 10 * time.Second

// stateProgress returns what an agent's state alone decides. It decides nothing for one that is idle, or whose state is unknown.
func stateProgress(h *store.Store, r *directory.Record) (progress Progress, decided bool) {
	if why := h.Replicator.Unreachable(r); why != "" {
		return Progress{Outcome: Stalled, Why: "is on " + r.Peer + ", which cannot be reached: see panetalk link status"}, true
	}
	switch identity.State(h, r) {
	case profile.Offline:
		if r.JustExited() {
			return Progress{Outcome: Pending, Why: "has just exited"}, true
		}
		return Progress{Outcome: Exited, Why: "has exited"}, true
	case profile.Waiting:
		return Progress{Outcome: Dialog, Why: "shows a dialog, which its user must answer"}, true
	case profile.Busy:
		return Progress{Outcome: Pending, Why: "is busy"}, true
	}
	return Progress{}, false
}

// idleProgress says whether one of this machine's agents is idle, with nothing that is about to wake it.
//
// Mail stays in the queue until a model call has held it, and by then the agent is busy. So the queue is
// read before the state, and again after it, for mail that came as a turn ended.
func idleProgress(h *store.Store, r *directory.Record) Progress {
	before := wakingMail(h, r)
	if progress, decided := stateProgress(h, r); decided {
		return progress
	}
	state, since := identity.StateSince(h, r)
	switch waking := cmp.Or(before, wakingMail(h, r)); {
	case state == profile.Busy, state == profile.Waiting, state == profile.Offline: // since a moment ago
		return Progress{Outcome: Pending, Why: "is " + state}
	case waking != nil:
		return wakeProgress(h, r, waking, since)
	case isStarting(h, r, since):
		return Progress{Outcome: Pending, Why: "is starting"}
	case state == profile.Unknown:
		return Progress{Outcome: Stalled, Why: "has no plugin to report when it is idle: wait for the id of a message to it instead"}
	}
	return Progress{Outcome: Idle, Why: "is at rest"}
}

// wakingMail returns the latest message that should wake an agent, and that it has not read, or nil.
func wakingMail(h *store.Store, r *directory.Record) *mailbox.Message {
	entries, _ := h.Entries(r) // a queue that cannot be listed wakes nobody
	for _, entry := range slices.Backward(entries) {
		if entry.State.Final() || entry.Rank >= rules.Rank(rules.Info) {
			continue
		}
		message, err := h.Mail.Get(entry.ID, false) // it may have moved on since the listing
		if err == nil && rules.Wakes(message.Priority) && !delivery.Expire(h, message) {
			return message
		}
	}
	return nil
}

// wakeProgress says whether an agent that has been idle since some time will yet wake for a message.
func wakeProgress(h *store.Store, r *directory.Record, message *mailbox.Message, since time.Time) Progress {
	failed, hasFailed := message.Receipt(mailbox.ReceiptFailed)
	placed, _ := message.Receipt(mailbox.ReceiptPlaced)
	switch {
	case h.Paused(r):
		return Progress{Outcome: Stalled, Why: "is paused, with mail waiting: a person can run panetalk resume " + r.Address}
	case message.Entry.State != mailbox.InConversation, min(time.Since(since), time.Since(placed.At)) < turnStartTimeout && !hasFailed:
		return Progress{Outcome: Pending, Why: "has yet to read " + message.ID}
	case hasFailed:
		return Progress{Outcome: Stalled, Why: "could not read " + message.ID + ": " + textutil.Escape(failed.Detail)}
	}
	return Progress{Outcome: Stalled, Why: "was stopped before it read " + message.ID + ", which waits for its next turn"}
}

// isStarting reports a spawned agent that has yet to get its task, or to take up a prompt from its command line.
func isStarting(h *store.Store, r *directory.Record, idleSince time.Time) bool {
	if r.Spawn.Token == "" {
		return false
	}
	noTurnYet := r.HasAbility(profile.CanTurns) && h.Answer(r).At.Before(r.Joined.Wall) && time.Since(idleSince) < turnStartTimeout
	return disk.Held(h.TicketFile(r.Spawn.Token)) || len(r.Spawn.Prompts) > 0 && noTurnYet && !r.Joined.OlderThan(turnStartTimeout)
}

// answerOf says whether a message has its answer. The reader is checked first, so that an answer given just before an exit counts.
func answerOf(h *store.Store, message *mailbox.Message) Progress {
	reader := identity.RecordOf(h, message.To)
	progress, decided := stateProgress(h, reader)
	delivery.Expire(h, message)
	if reply := mail.FirstAnswer(h, message); reply != "" {
		return Progress{Outcome: Answered, Why: "has answered: " + reply, Reply: reply}
	}
	unanswered, _ := message.Receipt(mailbox.ReceiptUnanswered)
	if why := cmp.Or(mail.WhyUnanswered(h, message), textutil.Escape(unanswered.Detail)); why != "" {
		return Progress{Outcome: Unanswered, Why: "gives no answer: " + why}
	}
	if decided {
		return progress
	}
	return Progress{Outcome: Pending, Why: "has not answered yet"}
}
