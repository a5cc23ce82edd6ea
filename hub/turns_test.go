package hub_test

import (
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/hub/policy"
	"panetalk/hub/turns"
)

func TestAPinnedTurnKeepsToItsRecipient(t *testing.T) {
	h, _ := openHub(t, `agent_send = "always"`)
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	plugged(t, h, "cat")
	check(t, ann.PromptPinned("hand over to bob", turns.Pin{To: []string{bob.Address()}}))
	if _, err := ann.Send(letterTo("cat", "brief")); codeOf(err) != "other-recipient" {
		t.Errorf("the model chose another recipient: %v", err)
	}
	idOf(t, ann.Caller, letterTo("bob", "brief"))
	check(t, ann.PromptPinned("draft for bob", turns.Pin{To: []string{bob.Address()}, Draft: true}))
	if _, err := ann.Send(letterTo("bob", "draft")); codeOf(err) != "draft" {
		t.Errorf("a draft was sent: %v", err)
	}
	must(ann.Prompt("send it", true))(t)
	idOf(t, ann.Caller, letterTo("bob", "draft"))
	if got := readAll(t, bob.Caller); len(got) != 2 || !strings.HasPrefix(got[0].AskedBy, "human://") {
		t.Errorf("bob got %+v", got)
	}
}

func TestTheLineInARefusalWorks(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	to, _ := bob.Agent()
	lines := strings.Split(policy.TypingAdvice(ann.Identity(), to), "\n")
	_, line, found := strings.Cut(lines[len(lines)-1], "panetalk allow ")
	if !found {
		t.Fatalf("outside a human turn the advice is: %s", policy.TypingAdvice(ann.Identity(), to))
	}
	must(person(h).Steer(hub.Control{Verb: "allow", Agents: strings.Fields(line)}))(t)
	if advice := policy.TypingAdvice(ann.Identity(), to); !strings.Contains(advice, "panetalk send "+to.Address) {
		t.Errorf("once allowed, the advice is: %s", advice)
	}
	idOf(t, ann.Caller, letterTo(to.Address, "hello"))
}

func TestMailThatAPluginHoldsIsNotShownTwice(t *testing.T) {
	h, _ := openHub(t, "")
	ann := plugged(t, h, "ann")
	id := idOf(t, person(h), letterTo("ann", "once"))
	must(ann.Take(hub.Info, 0))(t)
	if got := append(readAll(t, ann.Caller), must(ann.Take(hub.Info, 0))(t)...); len(got) != 0 {
		t.Errorf("it was given again: %+v", got)
	}
	if got, _, _ := ann.InFlight(); len(got) != 1 || got[0].ID != id {
		t.Errorf("unplaced: %+v", got)
	}
	check(t, ann.MarkPlaced(id))
	if _, got, _ := ann.InFlight(); len(got) != 1 || got[0].ID != id {
		t.Errorf("unread: %+v", got)
	}
}

func TestALongBodyIsCutWithTheWayToReadIt(t *testing.T) {
	message := hub.Message{ID: "m_1", From: "agent://pi/a", Body: strings.Repeat("é\n\x1b", 5000), Request: true}
	for limit := 1000; limit < 1010; limit++ {
		text := message.Text(limit)
		if len(text) > limit || text != strings.ToValidUTF8(text, "") || !strings.Contains(text, "panetalk show m_1)\nTo answer") {
			t.Fatalf("within %d bytes:\n%s", limit, text)
		}
	}
}
