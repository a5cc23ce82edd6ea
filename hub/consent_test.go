package hub_test

import (
	"os/exec"
	"testing"

	"panetalk/hub"
	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

const askFirst = "agent_send = 'always'\nfirst_contact = 'ask'"

func TestOnlyTwoAgentsNeedConsent(t *testing.T) {
	h, _ := openHub(t, askFirst)
	ann := plugged(t, h, "ann")
	plugged(t, h, "bob")
	idOf(t, person(h), letterTo("ann", "hi"))
	wantSend(t, ann, naming.Human, "")
	wantSend(t, ann, "ann", "")
	wantSend(t, ann, "bob", "approval-required")
}

func TestThePersonIsAskedOnceAndNotAfterSayingNo(t *testing.T) {
	h, _ := openHub(t, askFirst)
	ann := plugged(t, h, "ann")
	plugged(t, h, "bob")
	if _, err := ann.Send(hub.Letter{To: []string{"bob"}, Body: "hi", AskHere: true}); codeOf(err) != "approval-required" {
		t.Fatal(err)
	}
	wantMail(t, person(h))
	wantSend(t, ann, "bob", "approval-required")
	wantSend(t, ann, "bob", "approval-required")
	wantMail(t, person(h), "ann asks to write to bob")
	steer(t, h, "deny", "bob", "ann")
	wantSend(t, ann, "bob", "approval-denied")
	wantSend(t, ann, "bob", "approval-denied")
	wantMail(t, person(h))
	if flags := h.Store().Flagged(store.FlagApproval); len(flags) > 0 {
		t.Errorf("the status line still counts %q", flags)
	}
}

func TestAQuestionThatCrossesADenyLeavesItInForce(t *testing.T) {
	h, _ := openHub(t, askFirst)
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	from, to := ann.Identity().Self, bob.Identity().Self
	refusal := policy.LacksConsent(h.Store(), from, to)
	steer(t, h, "deny", "ann", "bob") // while the sender waits for the lock
	_ = policy.SetConsent(h.Store(), from, to, policy.PairAsked, true)
	delivery.AskPerson(h.Store(), from, to, refusal)
	wantSend(t, ann, "bob", "approval-denied")
	wantMail(t, person(h))
}

func TestAnApprovalForNowEndsWithAProcessThatWasRunning(t *testing.T) {
	h, _ := openHub(t, askFirst)
	process := exec.CommandContext(t.Context(), "sleep", "600")
	check(t, process.Start())
	ann := plugged(t, h, "ann")
	for _, name := range []string{"now", "kept"} {
		altered(t, h, name, func(r *directory.Record) { r.Process = must(place.Find(process.Process.Pid))(t).ID })
	}
	altered(t, h, "offline", ended)
	steer(t, h, "approve", "ann", "now")
	steer(t, h, "approve", "ann", "offline")
	must(person(h).Steer(hub.Control{Verb: "approve", Agents: []string{"ann", "kept"}, Remember: true}))(t)
	wantSend(t, ann, "now", "")
	check(t, process.Process.Kill())
	_ = process.Wait()
	wantSend(t, ann, "now", "approval-required")
	wantSend(t, ann, "kept", "")
	wantSend(t, ann, "offline", "")
}

func TestOnlyAnOpenQuestionBetweenKnownAgentsIsListed(t *testing.T) {
	h, _ := openHub(t, askFirst)
	ann, bob, cat := plugged(t, h, "ann"), plugged(t, h, "bob"), plugged(t, h, "cat")
	wantSend(t, ann, "bob", "approval-required")
	for name, stale := range map[string]policy.Pair{
		"answered":  {From: bob.Address(), To: cat.Address(), State: policy.PairApproved},
		"forgotten": {From: cat.Address(), To: identity.ConversationAddress(h.Store(), "pi", "nobody"), State: policy.PairAsked},
	} {
		check(t, disk.Write(h.Store().PairFile(name), disk.JSON(stale)))
		h.Store().SetFlag(store.FlagApproval, name, true)
	}
	if got := policy.Approvals(h.Store()); len(got) != 1 || got[0].From.Name != "ann" || got[0].To.Name != "bob" || len(h.Store().Flagged(store.FlagApproval)) != 1 {
		t.Errorf("got %+v, and the flags %q", got, h.Store().Flagged(store.FlagApproval))
	}
}

func TestAPersonsNoHoldsForAgentsThatThePairStart(t *testing.T) {
	h, _ := openHub(t, "agent_send = 'always'")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	mask, other := startedBy(t, ann, "mask"), startedBy(t, bob, "other")
	steer(t, h, "deny", "ann", "bob")
	wantSend(t, mask, "bob", "approval-denied")
	wantSend(t, bob, "mask", "approval-denied")
	wantSend(t, other, "mask", "approval-denied")
	wantSend(t, mask, "ann", "")
	wantSend(t, plugged(t, h, "cat"), "mask", "")
	wantMail(t, person(h))
	steer(t, h, "approve", "mask", "bob")
	wantSend(t, mask, "bob", "")
	wantSend(t, ann, "bob", "approval-denied")
}
