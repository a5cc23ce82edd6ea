package hub_test

import (
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/identity"
	"panetalk/hub/plugin"
	"panetalk/hub/roster"
	"panetalk/hub/store/directory"
	"panetalk/hub/turns"
)

func TestAnOrderedMessageMayWaitPastItsTurn(t *testing.T) {
	for name, c := range map[string]struct {
		unsure    bool
		meanwhile func(*testing.T, *plugin.Conversation)
		goes      bool
	}{
		"it waits for a job":        {goes: true},
		"the person types on":       {goes: true, meanwhile: func(t *testing.T, ann *plugin.Conversation) { must(ann.Prompt("fix the typo", true))(t) }},
		"no message was sure to be": {unsure: true},
		"it went in the turn":       {meanwhile: func(t *testing.T, ann *plugin.Conversation) { idOf(t, ann.Caller, letterTo("bob", "at once")) }},
		"the person speaks of bob again": {meanwhile: func(t *testing.T, ann *plugin.Conversation) {
			check(t, ann.PromptPinned("do not tell bob", turns.Pin{To: []string{must(roster.Recipient(ann.Identity(), "bob"))(t).Address}}))
		}},
		"the person revokes it": {meanwhile: func(t *testing.T, ann *plugin.Conversation) {
			must(person(ann.Hub()).Steer(hub.Control{Verb: "revoke", Agents: []string{"ann", "bob"}}))(t)
		}},
		"it is too late": {meanwhile: alterInstruction(func(d *turns.PendingInstruction) { d.Since = clock.Ago(turns.InstructionLifetime + time.Minute) })},
		"a restart":      {meanwhile: alterInstruction(func(d *turns.PendingInstruction) { d.Process.Start++ })},
	} {
		t.Run(name, func(t *testing.T) {
			h, _ := openHub(t, "")
			ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
			plugged(t, h, "cat")
			check(t, ann.PromptPinned("tell bob once it is pushed", turns.Pin{To: []string{bob.Address()}, SendRequested: !c.unsure}))
			if c.meanwhile != nil {
				c.meanwhile(t, ann)
			}
			check(t, ann.SetState(hub.Idle))
			readAll(t, bob.Caller)
			for _, try := range []struct {
				to   string
				goes bool
			}{{"cat", false}, {"bob", c.goes}, {"bob", false}} {
				if _, err := ann.Send(letterTo(try.to, "pushed")); (err == nil) != try.goes {
					t.Errorf("to %s: %v", try.to, err)
				}
			}
			if got := readAll(t, bob.Caller); c.goes && (len(got) != 1 || got[0].AskedBy == "") {
				t.Errorf("bob got %+v", got)
			}
		})
	}
}

func alterInstruction(change func(*turns.PendingInstruction)) func(*testing.T, *plugin.Conversation) {
	return func(t *testing.T, c *plugin.Conversation) {
		check(t, turns.ChangePendingInstructions(c.Hub().Store(), c.Identity().Self, func(all []turns.PendingInstruction) []turns.PendingInstruction {
			change(&all[0])
			return all
		}))
	}
}

func TestWhoWroteItAndTheCheckoutCrossTheLink(t *testing.T) {
	s, desk, _, ann, bob := annAndBob(t)
	dir := t.TempDir()
	must(identity.Update(desk.Store(), ann.Identity().Self, func(r *directory.Record) { r.Place.Cwd = dir }))(t)
	typed, _ := ann.CallersForTypedInput("bob: as typed")
	idOf(t, typed, letterTo("bob", "as typed"))
	must(ann.Prompt("tell bob", true))(t)
	idOf(t, ann.Caller, letterTo("bob", "composed"))
	s.settle()
	got := wantMail(t, bob.Caller, "as typed", "composed")
	for i, writer := range []string{" · typed by a person · ", " · written by a model · "} {
		if header, _, _ := strings.Cut(got[i].Text(0), "\n"); !strings.Contains(header, writer) || got[i].FromFolder != dir {
			t.Errorf("bob got %s", header)
		}
	}
	if shown := ann.Outgoing(); len(shown) != 1 || shown[0].Body != "composed" || len(ann.Outgoing()) > 0 {
		t.Errorf("the person is to be shown what the model wrote, once: %+v", shown)
	}
}
