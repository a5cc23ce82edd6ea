// Package turns tracks what drives an agent's turn: its user's prompt, keys that a program typed, or mail.
//
// [TypedByProgram] tells a person's prompt from any other, and [SetPin] limits a turn to the recipients that the person named.
package turns

import (
	"slices"

	"panetalk/hub/clock"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/place"
)

// RecordHops records that mail now drives the reader: what it sends next
// continues that chain.
func RecordHops(h *store.Store, r *directory.Record, messages []*mailbox.Message) {
	hops := -1
	for _, message := range messages {
		if naming.Kind(message.From.Address) != naming.Hub {
			hops = max(hops, message.Hops)
		}
	}
	if hops < 0 || !r.IsAgent() {
		return
	}
	_ = h.UpdateActivity(r, func(a *store.Activity) { // on failure the activity is dropped, which grants nothing
		a.Hops, a.HopsAt = hops, clock.Moment{}
		if hops > 0 {
			a.HopsAt = clock.Now()
		}
	})
}

// RecordWorkerMail records that a lead's turn has had waking mail from an agent that it spawned, or the
// notice sent instead of that agent's automatic reply. The worker may have ended since.
func RecordWorkerMail(h *store.Store, lead *directory.Record, messages ...*mailbox.Message) {
	fromWorker := func(message *mailbox.Message) bool {
		worker := message.From
		if id := message.InPlaceOfReplyTo(); id != "" {
			if request, err := h.Mail.Get(id, false); err == nil {
				worker = request.To
			}
		}
		spawn := identity.RecordOf(h, worker).Spawn
		return rules.Wakes(message.Priority) && spawn.Lead != "" && lead.Owns(spawn.Lead) && spawn.LeadProcess.Liveness() != place.Dead
	}
	if lead.IsAgent() && slices.ContainsFunc(messages, fromWorker) {
		_ = h.UpdateActivity(lead, func(a *store.Activity) { a.FromWorker = true }) // else it may not spawn, and is told so
	}
}

// RecordTesterMail records that the tester's mail now drives an agent. That lasts until the turn ends or its user types. If
// no plugin reports those, it lasts until the agent reads other mail, or for [store.ChainMemory].
func RecordTesterMail(h *store.Store, r *directory.Record, messages ...*mailbox.Message) {
	if !r.IsAgent() {
		return
	}
	written := func(m *mailbox.Message) bool { return naming.Kind(m.From.Address) != naming.Hub }
	_ = h.UpdateActivity(r, func(a *store.Activity) { // a hub that cannot write this can store no mail either
		// A notice that has waited for a person's turn does not take it over.
		if i := slices.IndexFunc(messages,
			func(m *mailbox.Message) bool { return m.Tester && (written(m) || a.AskedBy == "") }); i >= 0 {
			a.Tester, a.TesterAt = messages[i].Thread, clock.Now()
		} else if slices.ContainsFunc(messages, written) && !a.Working() {
			a.Tester, a.TesterAt = "", clock.Moment{}
		}
	})
}

// RecordTesterMailShown is [RecordTesterMail] for mail that an agent's command shows it and leaves waiting. The
// agent's own process is exempt: it peeks only in order to send a wake prompt.
func RecordTesterMailShown(c *identity.Caller, message *mailbox.Message) {
	if !message.Tester || !message.Entry.State.Waiting() {
		return
	}
	if r := c.Current(); r.Owns(message.To.Address) && (len(c.Ancestry) == 0 || c.Ancestry[0].ID != r.Process) {
		RecordTesterMail(c.Store, r, message)
	}
}

// TesterThread returns the tester's thread that drives an agent, or the agent in whose shell it runs, or "".
func TesterThread(h *store.Store, r *directory.Record) string {
	for _, driven := range []*directory.Record{r, identity.ParentOrSelf(h, r)} {
		a := h.Activity(driven)
		if a.Tester != "" && (a.Working() || !a.TesterAt.OlderThan(store.ChainMemory)) {
			return a.Tester
		}
		if a.AskedBy == "" && driven.HasAbility(profile.CanTurns) {
			if thread := heldTesterThread(h, driven, a.Working()); thread != "" {
				return thread
			}
		}
	}
	return ""
}

// TesterTookPart reports whether the tester drives an agent's turn, or did until its person typed into it.
func TesterTookPart(h *store.Store, r *directory.Record) bool {
	return TesterThread(h, r) != "" || heldTesterThread(h, r, true) != ""
}

// heldTesterThread returns the tester's thread whose mail is in the record of an agent's turn, or "".
// That record survives a turn's end that proves false, as when a failed call is retried, and the agent's activity does not.
// The harness may not report that it is busy again before its model acts.
// Unless the agent is working, mail that has yet to reach its conversation does not count.
func heldTesterThread(h *store.Store, r *directory.Record, working bool) string {
	waits := func(id string) bool {
		entry, open := h.Mail.FindOpen(id)
		return open && entry.State.Waiting()
	}
	for _, received := range RecordOf(h, r).Received {
		if received.Tester != "" && (working || !waits(received.ID)) {
			return received.Tester
		}
	}
	return ""
}
