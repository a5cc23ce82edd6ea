package hub_test

import (
	"errors"
	"testing"

	"panetalk/hub"
	"panetalk/hub/mail"
	"panetalk/hub/work"
)

func TestTheTestersWordsStayFromThePersonAfterAFailedCallIsTriedAgain(t *testing.T) {
	h, _ := openHub(t, "tester = true")
	bob := plugged(t, h, "bob")
	s, r := h.Store(), bob.Identity().Current()
	finish := func(answer string) string {
		check(t, errors.Join(bob.SetState(hub.Busy), work.RecordAnswer(s, r, answer)))
		rest(t, bob, answer)
		return s.Answer(r).Text
	}
	idOf(t, theTester(h), hub.Letter{To: []string{"bob"}, Body: "run the checks", Thread: "trial"})
	wake(t, bob)
	check(t, errors.Join(bob.EndTurn(mail.TurnResult{Error: "overloaded"}), bob.SetState(hub.Idle)))
	if s.Activity(r).Tester != "" {
		t.Fatal("the false ending left the agent's activity as it was, so this shows nothing")
	}
	for _, state := range []string{hub.Idle, hub.Busy} { // the model may act before its harness reports a step
		check(t, bob.SetState(state))
		if _, err := bob.Send(letterTo("human", "Checks pass.")); codeOf(err) != "tester-thread-human" {
			t.Errorf("%s: a report to the person gave %v", state, err)
		}
	}
	if kept := finish("Checks pass."); kept != "" {
		t.Errorf("of the tester's turn, %q is kept", kept)
	}
	if kept := finish("Other work."); kept != "Other work." {
		t.Errorf("of the next turn, %q is kept", kept)
	}
}
