package hub

import (
	"strings"
	"testing"

	"panetalk/hub/internal/clock"
)

// cleared has an agent's process go on to a new conversation.
func cleared(t *testing.T, old *Conversation) *Conversation {
	t.Helper()
	h, before := old.hub, old.current()
	r := *before
	r.Conversation += "+"
	r.Address, r.Joined = h.conversationAddress(r.Harness, r.Conversation), clock.Now()
	check(t, h.succeed(&r, before, false))
	h.reportStranded(before)
	return &Conversation{&Caller{hub: h, self: &r}}
}

func TestANewConversationKeepsRestrictionsAndNoPermissions(t *testing.T) {
	h, _ := openHub(t, "agent_send = \"always\"\nfirst_contact = \"ask\"\n")
	ann, bob, cat := plugged(t, h, "ann"), plugged(t, h, "bob"), plugged(t, h, "cat")
	must(person(h).Steer(Control{Verb: "deny", Agents: []string{"ann", "bob"}}))(t)
	must(person(h).Steer(Control{Verb: "approve", Agents: []string{"ann", "cat"}, Remember: true}))(t)
	waiting := idOf(t, cat.Caller, Letter{To: []string{"ann"}, Body: "for the old one", Priority: Info})
	must(person(h).Steer(Control{Verb: "pause", Agents: []string{"ann"}}))(t)

	ann, bob = cleared(t, cleared(t, ann)), cleared(t, bob)
	for to, want := range map[string]string{"bob": "approval-denied", "cat": "approval-required"} {
		if _, err := ann.Send(letterTo(to, "hi")); codeOf(err) != want {
			t.Errorf("to %s: got %v, want %s", to, err, want)
		}
	}
	if !h.paused(ann.current()) {
		t.Error("the pause is gone")
	}
	if state := must(cat.Trace(waiting))(t).State; state != stuck || h.Status().Stuck != 1 {
		t.Errorf("the waiting mail is %s, and the status %+v", state, h.Status())
	}
	if notices := readAll(t, cat.Caller); len(notices) != 1 || !strings.Contains(notices[0].Body, "new conversation") {
		t.Errorf("its sender got %+v", notices)
	}

	must(person(h).Steer(Control{Verb: "approve", Agents: []string{"ann", "bob"}}))(t)
	must(bob.Send(letterTo("ann", "hi")))(t)
}
