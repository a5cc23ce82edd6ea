package hub

import (
	"strings"
	"testing"
	"time"

	"panetalk/hub/internal/clock"
)

func TestAnOrderedMessageMayWaitPastItsTurn(t *testing.T) {
	for name, c := range map[string]struct {
		unsure    bool
		meanwhile func(*testing.T, *Conversation)
		goes      bool
	}{
		"it waits for a job":        {goes: true},
		"the person types on":       {goes: true, meanwhile: func(t *testing.T, ann *Conversation) { must(ann.Prompt("fix the typo", true))(t) }},
		"no message was sure to be": {unsure: true},
		"it went in the turn":       {meanwhile: func(t *testing.T, ann *Conversation) { idOf(t, ann.Caller, letterTo("bob", "at once")) }},
		"the person speaks of bob again": {meanwhile: func(t *testing.T, ann *Conversation) {
			check(t, ann.PromptPinned("do not tell bob", Pin{To: []string{must(ann.recipient("bob"))(t).Address}}))
		}},
		"the person revokes it": {meanwhile: func(t *testing.T, ann *Conversation) {
			must(person(ann.hub).Steer(Control{Verb: "revoke", Agents: []string{"ann", "bob"}}))(t)
		}},
		"it is too late": {meanwhile: alterDeferral(func(d *deferral) { d.Since = clock.Ago(deferralLifetime + time.Minute) })},
		"a restart":      {meanwhile: alterDeferral(func(d *deferral) { d.Process.Start++ })},
	} {
		t.Run(name, func(t *testing.T) {
			h, _ := openHub(t, "")
			ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
			plugged(t, h, "cat")
			check(t, ann.PromptPinned("tell bob once it is pushed", Pin{To: []string{bob.Address()}, Ordered: !c.unsure}))
			if c.meanwhile != nil {
				c.meanwhile(t, ann)
			}
			check(t, ann.SetState(Idle))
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

func alterDeferral(change func(*deferral)) func(*testing.T, *Conversation) {
	return func(t *testing.T, c *Conversation) {
		check(t, c.hub.changeDeferrals(c.self, func(all []deferral) []deferral {
			change(&all[0])
			return all
		}))
	}
}

func TestWhoWroteItAndTheCheckoutCrossTheLink(t *testing.T) {
	s, desk, _, ann, bob := annAndBob(t)
	dir := t.TempDir()
	must(desk.amend(ann.self, func(r *record) { r.Place.Cwd = dir }))(t)
	typed, _ := ann.Typed("bob: as typed")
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
