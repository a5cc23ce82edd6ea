package chaos

import (
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

// A trial is one message's way from ann to bob, as a run would see it.
type trial struct {
	*ledger
	letter *letter
	mail   hub.Message
}

var (
	ann = party{"ann", "agent://pi/a1"}
	bob = party{"bob", "agent://codex/b2"}
)

func newTrial() trial {
	l := &letter{token: "chaos-desk-1-0", way: byReply, priority: hub.Steering, from: ann, to: bob}
	c := trial{newLedger(), l, hub.Message{ID: "m_1", From: ann.address, FromName: ann.name, To: bob.address, Priority: l.priority, Body: l.body()}}
	c.plan(l)
	return c
}

func (c trial) text() string { return c.mail.Text(0) }

func (c trial) promise() {
	c.sent(c.letter, hub.Sent{Outcome: hub.Queued, Deliveries: []hub.Delivery{{ID: c.mail.ID, To: bob.address, Priority: hub.Steering}}}, "")
}

func (c trial) show(reader party, call model.Request, texts ...string) {
	for _, text := range texts {
		call.Messages = append(call.Messages, model.Message{Role: "user", Text: text})
	}
	c.requested(reader, call)
}

func (c trial) store(reader party, source harnesstest.Source, texts ...string) {
	var entries harnesstest.Conversation
	for _, text := range texts {
		entries = append(entries, harnesstest.Entry{Source: source, Text: text})
	}
	c.stored(reader, entries)
}

var (
	completed  = model.Request{Outcome: model.Completed}
	compaction = model.Request{Outcome: model.Completed, Side: model.Compaction}
)

func (c trial) arrive(reader party, texts ...string) {
	c.show(reader, completed, texts...)
	c.store(reader, harnesstest.Added, texts...)
}

// ask makes the message a request, which bob reads.
func (c trial) ask() {
	c.letter.way = byRelay
	c.arrive(bob, c.text())
}

// replyTo makes the message a reply to a letter that came about in some way. Bob reads it, and ann gets closing words.
func (c trial) replyTo(way string) {
	c.plan(&letter{token: "chaos-desk-0-0", way: way, from: bob, to: ann, next: c.letter})
	c.arrive(bob, c.text())
	c.arrive(ann, c.closingWords("m_2", c.lastWords(bob)))
}

func (c trial) closingWords(id, body string) string {
	return hub.Message{ID: id, From: bob.address, ReplyTo: c.mail.ID, Auto: true, Body: body}.Text(0)
}

func TestJudge(t *testing.T) {
	cases := []struct {
		name, want string
		play       func(c trial)
	}{
		{"once", "", func(c trial) { c.promise(); c.arrive(bob, c.text()) }},
		{"in every later call", "", func(c trial) { c.show(bob, completed, c.text()); c.arrive(bob, c.text()) }},
		{"in XML", "", func(c trial) { c.promise(); c.arrive(bob, strings.ReplaceAll(c.text(), ">", "&gt;")) }},
		{"again after a compaction took it unread", "", func(c trial) {
			c.show(bob, compaction, c.text())
			c.arrive(bob, c.text())
			c.store(bob, harnesstest.Added, c.text())
		}},
		{"a typed prompt", "", func(c trial) { c.typed("Begin."); c.store(bob, harnesstest.Prompt, "Begin.") }},
		{"typed prompts that were queued and joined", "", func(c trial) { c.typed("Go."); c.store(bob, harnesstest.Prompt, "Go.\n\nGo.") }},

		{"closing words", "", func(c trial) { c.ask(); c.arrive(ann, c.closingWords("m_2", c.lastWords(bob))) }},
		{"a notice in their place", "", func(c trial) {
			c.ask()
			c.arrive(ann, hub.Message{ID: "m_2", From: "hub://desk", Ref: c.mail.ID, Subject: "unanswered", Body: "stopped"}.Text(0))
		}},
		{"no closing words", unheard, trial.ask},
		{"closing words twice", doubled, func(c trial) {
			c.ask()
			c.arrive(ann, c.closingWords("m_2", c.lastWords(bob)), c.closingWords("m_3", c.lastWords(bob)))
		}},
		{"another's closing words", altered, func(c trial) { c.ask(); c.arrive(ann, c.closingWords("m_2", c.lastWords(ann))) }},
		{"closing words to another", conflicting, func(c trial) { c.ask(); c.arrive(bob, c.closingWords("m_2", c.lastWords(bob))) }},
		{"closing words for an answer", uncalledFor, func(c trial) {
			c.arrive(bob, c.text())
			c.arrive(ann, c.closingWords("m_2", c.lastWords(bob)))
		}},
		{"closing words for a follow-up in a human turn", "", func(c trial) { c.neverWakes(ann.address); c.replyTo(byReply) }},
		{"closing words for an answer in a human turn", uncalledFor, func(c trial) { c.neverWakes(ann.address); c.replyTo(byRelay) }},
		{"closing words for a follow-up in mail's turn", uncalledFor, func(c trial) { c.replyTo(byReply) }},

		{"promised to the person", lost, trial.promise},
		{"promised to a model", lost, func(c trial) {
			result := "queued for bob (" + bob.address + ") · steering · id m_1"
			c.requested(ann, model.Request{Messages: []model.Message{{Role: "tool", Text: result}}})
		}},
		{"read and not stored", lost, func(c trial) { c.show(bob, completed, c.text()) }},
		{"stored only out of the model's sight", lost, func(c trial) { c.promise(); c.store(bob, harnesstest.Aside, c.text()) }},

		{"stored twice", doubled, func(c trial) { c.arrive(bob, c.text()); c.store(bob, harnesstest.Added, c.text()) }},
		{"again after a compaction took it read", doubled, func(c trial) {
			c.arrive(bob, c.text())
			c.show(bob, compaction, c.text())
			c.arrive(bob, c.text())
		}},
		{"again after a compaction that kept it", doubled, func(c trial) {
			c.show(bob, compaction, c.text())
			c.arrive(bob, c.text(), c.text())
		}},
		{"twice in one entry", doubled, func(c trial) { c.arrive(bob, c.text()+c.text()) }},
		{"shown twice", doubled, func(c trial) { c.arrive(bob, c.text()); c.show(bob, completed, c.text(), c.text()) }},
		{"again as a marked repeat", doubled, func(c trial) {
			first := c.text()
			c.mail.Repeat = true
			c.arrive(bob, first, c.text())
		}},
		{"under two ids", doubled, func(c trial) { c.arrive(bob, c.text(), strings.ReplaceAll(c.text(), "m_1", "m_2")) }},

		{"mail as a prompt", posing, func(c trial) { c.show(bob, completed, c.text()); c.store(bob, harnesstest.Prompt, c.text()) }},
		{"a prompt that nobody typed", posing, func(c trial) { c.store(bob, harnesstest.Prompt, "You have mail.") }},
		{"words joined to a typed prompt", posing, func(c trial) { c.typed("Go."); c.store(bob, harnesstest.Prompt, "Go.\n\nYou have mail.") }},
		{"words added to a typed prompt", posing, func(c trial) { c.typed("Begin."); c.store(bob, harnesstest.Prompt, "Begin. "+c.letter.body()) }},

		{"to the wrong agent", conflicting, func(c trial) { c.arrive(ann, c.text()) }},
		{"a changed address", conflicting, func(c trial) { c.conflict("bob came back as another") }},

		{"in no call", neverRead, func(c trial) { c.store(bob, harnesstest.Added, c.text()) }},
		{"only in an abandoned call", neverRead, func(c trial) {
			c.show(bob, model.Request{Outcome: model.Abandoned}, c.text())
			c.store(bob, harnesstest.Added, c.text())
		}},
		{"only in a compaction", neverRead, func(c trial) {
			c.show(bob, model.Request{Outcome: model.Completed, Side: model.Compaction}, c.text())
			c.store(bob, harnesstest.Added, c.text())
		}},

		{"read after a prompt", neverWoke, func(c trial) { c.promise(); c.noteUnwoken(); c.arrive(bob, c.text()) }},
		{"a cut body", altered, func(c trial) { c.mail.Body = c.mail.Body[:len(c.mail.Body)-1]; c.arrive(bob, c.text()) }},
		{"another sender", altered, func(c trial) { c.mail.From = "agent://pi/c3"; c.arrive(bob, c.text()) }},
		{"made up", altered, func(c trial) { c.mail.Body = "hello"; c.arrive(bob, c.text()) }},
		{"refused", unpromised, func(c trial) { c.sent(c.letter, hub.Sent{Outcome: hub.NotDelivered}, "no"); c.arrive(bob, c.text()) }},
	}
	untried := slices.Clone(violationKinds)
	for _, each := range cases {
		c := newTrial()
		each.play(c)
		var kinds []string
		for _, v := range c.judge() {
			kinds = append(kinds, v.kind)
		}
		if got := strings.Join(kinds, "; "); got != each.want {
			t.Errorf("%s: the verdict is %q, want %q", each.name, got, each.want)
		}
		untried = slices.DeleteFunc(untried, func(kind string) bool { return kind == each.want })
	}
	if len(untried) > 0 {
		t.Errorf("no case shows %q", untried)
	}
}
