package hub_test

import (
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/membership"
	"panetalk/hub/plugin"
	"panetalk/hub/store/mailbox"
)

// cleared has an agent's process go on to a new conversation.
func cleared(t *testing.T, old *plugin.Conversation) *plugin.Conversation {
	t.Helper()
	h, before := old.Hub(), old.Identity().Current()
	r := *before
	r.Conversation += "+"
	r.Address, r.Joined = identity.ConversationAddress(h.Store(), r.Harness, r.Conversation), clock.Now()
	check(t, membership.ReplaceRecord(h.Store(), &r, before, false))
	mail.ReportStranded(h.Store(), before)
	return plugin.Of(h, &identity.Caller{Store: h.Store(), Self: &r})
}

func TestANewConversationKeepsRestrictionsAndNoPermissions(t *testing.T) {
	h, _ := openHub(t, "agent_send = \"always\"\nfirst_contact = \"ask\"\n")
	ann, bob, cat := plugged(t, h, "ann"), plugged(t, h, "bob"), plugged(t, h, "cat")
	must(person(h).Steer(hub.Control{Verb: "deny", Agents: []string{"ann", "bob"}}))(t)
	must(person(h).Steer(hub.Control{Verb: "approve", Agents: []string{"ann", "cat"}, Remember: true}))(t)
	waiting := idOf(t, cat.Caller, hub.Letter{To: []string{"ann"}, Body: "for the old one", Priority: hub.Info})
	must(person(h).Steer(hub.Control{Verb: "pause", Agents: []string{"ann"}}))(t)

	ann, bob = cleared(t, cleared(t, ann)), cleared(t, bob)
	for to, want := range map[string]string{"bob": "approval-denied", "cat": "approval-required"} {
		if _, err := ann.Send(letterTo(to, "hi")); codeOf(err) != want {
			t.Errorf("to %s: got %v, want %s", to, err, want)
		}
	}
	if !h.Store().Paused(ann.Identity().Current()) {
		t.Error("the pause is gone")
	}
	if state := must(cat.Trace(waiting))(t).State; state != mailbox.ReceiptStuck || h.Status().Stuck != 1 {
		t.Errorf("the waiting mail is %s, and the status %+v", state, h.Status())
	}
	if notices := readAll(t, cat.Caller); len(notices) != 1 || !strings.Contains(notices[0].Body, "new conversation") {
		t.Errorf("its sender got %+v", notices)
	}

	must(person(h).Steer(hub.Control{Verb: "approve", Agents: []string{"ann", "bob"}}))(t)
	must(bob.Send(letterTo("ann", "hi")))(t)
}
