package hub_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/hub/rules"
	"panetalk/hub/store/mailbox"
)

// The model is the manual's account of rules and receipts, with no files.
type model struct {
	hub    *hub.Hub
	mode   string
	agents []*modelAgent
	mail   []*modelMessage
}

type modelAgent struct {
	*plugin.Conversation
	name           string
	inTurn, paused bool
	granted, chain int
	notices        int
}

type modelMessage struct {
	id, priority, report string
	from, to             *modelAgent
	stage                string
	request, answered    bool
	failed               bool
	checked              bool // since a step last concerned it
	hops                 int
	complete             *bool // of its exchange
}

const modelHops = 3

func (m *modelMessage) state() string {
	switch {
	case m.stage == mailbox.ReceiptCancelled:
		return mailbox.ReceiptCancelled
	case m.answered:
		return mailbox.ReceiptAnswered
	case m.failed && m.stage != mailbox.ReceiptRead:
		return mailbox.ReceiptFailed
	}
	return m.stage
}

func (m *model) agent(t *rapid.T) *modelAgent { return m.agents[rapid.IntRange(0, 2).Draw(t, "agent")] }

func (m *model) message(t *rapid.T) *modelMessage {
	if len(m.mail) == 0 {
		t.Skip()
	}
	message := m.mail[len(m.mail)-1-rapid.IntRange(0, min(3, len(m.mail)-1)).Draw(t, "age")]
	message.checked = false
	return message
}

func (m *model) send(t *rapid.T, next *modelMessage, letter hub.Letter, inExchange bool) bool {
	from, want := next.from, ""
	if from.inTurn {
		next.hops = 1
	}
	switch {
	case from.name == "ann" && next.to.name == "cat":
		want = "denied"
	case m.mode == rules.Never, m.mode == rules.HumanTurn && !from.inTurn && !inExchange:
		want = "not-asked"
	case next.hops > modelHops:
		want = "hop-limit"
	}
	if want != "" && want != "denied" && from.granted > 0 {
		want, next.hops, from.granted = "", 0, from.granted-1
	}
	letter.Body, letter.Key = "text", fmt.Sprint("key", len(m.mail))
	letter.Priority = rapid.SampledFrom(rules.Priorities()).Draw(t, "priority")
	sent, err := from.Send(letter)
	if codeOf(err) != want {
		t.Fatalf("want %q, got %v", want, err)
	} else if err != nil {
		return false
	}
	next.id, next.stage, next.priority = sent.Deliveries[0].ID, mailbox.ReceiptAccepted, letter.Priority
	if next.priority == hub.Interrupt {
		next.priority = hub.Steering
	}
	if again := idOf(t, from.Caller, letter); again != next.id || sent.Outcome != hub.Queued {
		t.Fatalf("a repeat of %s (%s) gave %s", next.id, sent.Outcome, again)
	}
	m.mail = append(m.mail, next)
	return true
}

func (m *model) Send(t *rapid.T) {
	from, to := m.agent(t), m.agent(t)
	m.send(t, &modelMessage{from: from, to: to, request: true, hops: from.chain + 1, complete: new(bool)}, letterTo(to.name, ""), false)
}

func (m *model) Reply(t *rapid.T) {
	original := m.message(t)
	report := rapid.SampledFrom([]string{"", hub.NeedsInput, hub.Complete}).Draw(t, "report")
	next := &modelMessage{from: original.to, to: original.from, report: report, hops: original.hops + 1}
	next.request = report == hub.NeedsInput || (report == "" && (original.report == hub.NeedsInput || next.from.inTurn))
	if original.answered {
		next.hops = max(next.hops, next.from.chain+1)
	}
	inExchange := !*original.complete || (original.request && !original.answered)
	if next.complete = original.complete; !inExchange {
		next.complete = new(bool)
	}
	if m.send(t, next, hub.Letter{ReplyTo: original.id, Report: report}, inExchange) {
		original.answered, *next.complete = true, *next.complete || report == hub.Complete
	}
}

func (m *model) Prompt(t *rapid.T) {
	a, typed := m.agent(t), rapid.Bool().Draw(t, "typed")
	must(a.Prompt("go on", typed))(t)
	if typed {
		a.inTurn, a.chain = true, 0
	}
}

func (m *model) Rest(t *rapid.T) {
	a := m.agent(t)
	check(t, a.SetState(hub.Busy))
	check(t, a.SetState(hub.Idle))
	a.inTurn, a.chain = false, 0
}

func (m *model) Take(t *rapid.T) {
	a, least := m.agent(t), rapid.SampledFrom(rules.Priorities()).Draw(t, "least")
	var want []*modelMessage
	for _, message := range m.mail {
		if message.to == a && message.stage == mailbox.ReceiptAccepted && !a.paused && rules.Rank(message.priority) <= rules.Rank(least) {
			want = append(want, message)
		}
	}
	slices.SortStableFunc(want, func(a, b *modelMessage) int { return cmp.Compare(rules.Rank(a.priority), rules.Rank(b.priority)) })
	got := slices.DeleteFunc(must(a.Take(least, 0))(t), func(message hub.Message) bool {
		if message.Subject == mailbox.ReceiptFailed {
			a.notices--
		}
		return message.Subject == mailbox.ReceiptFailed
	})
	if len(got) != len(want) || a.notices < 0 || (least == hub.Info && !a.paused && a.notices > 0) {
		t.Fatalf("took %d messages, want %d; %d notices are owed", len(got), len(want), a.notices)
	}
	for i, message := range want {
		if got[i].ID != message.id || got[i].Repeat || got[i].Priority != message.priority {
			t.Fatalf("message %d is %+v, want %+v", i, got[i], message)
		}
		if message.stage, message.checked = mailbox.ReceiptFetched, false; i == 0 || message.hops > a.chain {
			a.chain = message.hops
		}
	}
}

func (m *model) Confirm(t *rapid.T) {
	message := m.message(t)
	step := rapid.SampledFrom([]string{mailbox.ReceiptPlaced, mailbox.ReceiptRead, mailbox.ReceiptFailed}).Draw(t, "receipt")
	switch step {
	case mailbox.ReceiptPlaced:
		check(t, message.to.MarkPlaced(message.id))
	case mailbox.ReceiptRead:
		check(t, message.to.MarkRead(message.id))
	case mailbox.ReceiptFailed:
		check(t, message.to.MarkFailed("401", message.id))
	}
	if message.stage != mailbox.ReceiptFetched && message.stage != mailbox.ReceiptPlaced {
		return // a harness cannot confirm what it was never given
	}
	if message.stage = mailbox.ReceiptPlaced; step == mailbox.ReceiptRead {
		message.stage = mailbox.ReceiptRead
	} else if step == mailbox.ReceiptFailed && !message.failed {
		message.failed = true
		message.from.notices++
	}
}

func (m *model) Cancel(t *rapid.T) {
	message := m.message(t)
	_, err := message.from.Cancel(message.id)
	if message.stage == mailbox.ReceiptAccepted {
		message.stage = mailbox.ReceiptCancelled
	}
	if (err == nil) != (message.stage == mailbox.ReceiptCancelled) {
		t.Fatalf("cancelling a message that is %s: %v", message.stage, err)
	}
}

func (m *model) Steer(t *rapid.T) {
	a := m.agent(t)
	control := hub.Control{Verb: rapid.SampledFrom([]string{"allow", "pause", "resume", "resume"}).Draw(t, "verb"), Agents: []string{a.name}}
	if control.Verb == "allow" {
		control.Count = rapid.IntRange(1, 2).Draw(t, "count")
		a.granted = control.Count
	} else {
		a.paused = control.Verb == "pause"
	}
	if _, err := a.Steer(control); codeOf(err) != "not-a-person" {
		t.Fatalf("an agent used %s: %v", control.Verb, err)
	}
	must(person(m.hub).Steer(control))(t)
}

func (m *model) Check(t *rapid.T) {
	for _, message := range m.mail {
		if message.checked {
			continue
		}
		message.checked = true
		if got := must(person(m.hub).Trace(message.id))(t); got.State != message.state() {
			t.Fatalf("%s is %s, want %s", message.id, got.State, message.state())
		}
	}
}

func TestRulesAndReceiptsFollowTheModel(t *testing.T) {
	_, w := openHub(t, "")
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		check(t, seed.Value.Set("1"))
		check(t, flag.Set("rapid.checks", "40"))
		check(t, flag.Set("rapid.steps", "50"))
		check(t, flag.Set("rapid.nofailfile", "true"))
	}
	rapid.Check(t, func(rt *rapid.T) {
		t.Setenv("PANETALK_HOME", must(os.MkdirTemp(w.Root, "hub"))(rt))
		m := &model{hub: must(hub.Open(hub.Options{}))(rt)}
		m.mode = rapid.SampledFrom([]string{rules.HumanTurn, rules.HumanTurn, rules.Always, rules.Never}).Draw(rt, "agent_send")
		w.Write(m.hub.Store().RulesFile, fmt.Sprintf(`agent_send = %q
limits = {hops = %d, per_minute = 0, per_pair_per_10_minutes = 0}
role = [{name = "ann", role = "a"}, {name = "cat", role = "c"}]
deny = [{from = "a", to = "c"}]`, m.mode, modelHops))
		for _, name := range []string{"ann", "bob", "cat"} {
			m.agents = append(m.agents, &modelAgent{Conversation: plugged(rt, m.hub, name), name: name})
		}
		rt.Repeat(rapid.StateMachineActions(m))
		for _, message := range m.mail {
			message.checked = false // no step may have changed one that it did not concern
		}
		m.Check(rt)
	})
}
