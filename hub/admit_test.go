package hub_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/plugin"
	"panetalk/hub/policy"
	"panetalk/hub/store/directory"
)

// altered is plugged, with a change to the agent's record.
func altered(t *testing.T, h *hub.Hub, name string, change func(*directory.Record)) *plugin.Conversation {
	t.Helper()
	agent := plugged(t, h, name)
	change(agent.Identity().Self)
	check(t, h.Store().Agents.Save(agent.Identity().Self, false))
	return agent
}

// startedBy returns an agent with no plugin, as `panetalk run` makes one in another's shell.
func startedBy(t *testing.T, host *plugin.Conversation, name string) *plugin.Conversation {
	t.Helper()
	return altered(t, host.Hub(), name, func(r *directory.Record) { r.Parent, r.Can = host.Address(), nil })
}

func ended(r *directory.Record) { r.Process.Start++ }

func steer(t *testing.T, h *hub.Hub, verb string, agents ...string) {
	t.Helper()
	must(person(h).Steer(hub.Control{Verb: verb, Agents: agents}))(t)
}

// wantSend sends a message, which must be refused with this code, or go if that is "".
func wantSend(t *testing.T, from *plugin.Conversation, to, code string) (refusal string) {
	t.Helper()
	_, err := from.Send(letterTo(to, "hi"))
	if codeOf(err) != code || (err == nil) != (code == "") {
		t.Fatalf("%s to %s: got %v, want %q", from.Identity().Self.Name, to, err, code)
	}
	return fmt.Sprint(err)
}

func TestAnAgentThatAnotherStartedKeepsToThatOnesTurns(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), altered(t, h, "bob", func(r *directory.Record) { r.Can = nil })
	inner := startedBy(t, ann, "inner")
	wantSend(t, inner, "bob", "not-asked")
	wantSend(t, startedBy(t, bob, "free"), "ann", "")
	must(ann.Prompt("have it tell bob", true))(t)
	wantSend(t, inner, "bob", "")
}

func TestAnInterruptIsLoweredOnlyForAHostThatCannotTakeOne(t *testing.T) {
	h, _ := openHub(t, "")
	plugged(t, h, "able")
	altered(t, h, "unable", func(r *directory.Record) { r.Can = []string{hub.CanWake} })
	altered(t, h, "unknown", func(r *directory.Record) { r.Can = nil })
	for _, c := range []struct{ to, asked, want string }{
		{"able", hub.Interrupt, hub.Interrupt}, {"unknown", hub.Interrupt, hub.Interrupt}, {"unable", hub.Interrupt, hub.Steering}, {"unable", hub.Info, hub.Info},
	} {
		got := must(person(h).Send(hub.Letter{To: []string{c.to}, Body: "hi", Priority: c.asked}))(t).Deliveries[0]
		if got.Priority != c.want || strings.Contains(got.Note, "cannot be interrupted") != (c.asked != c.want) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestADenialCitesItsRuleAndListsWhoIsLeft(t *testing.T) {
	h, _ := openHub(t, `deny = [{from = "*", to = "secret"}]`)
	ann := plugged(t, h, "ann")
	for name, role := range map[string]string{"vault": "secret", "bob": "critic", "cat": "cat", "dan": "", "barred": ""} {
		altered(t, h, name, func(r *directory.Record) { r.Role = role })
	}
	altered(t, h, "gone", ended)
	steer(t, h, "deny", "ann", "barred")
	expect := func(end string) {
		t.Helper()
		if text := wantSend(t, ann, "vault", "denied"); !strings.HasSuffix(text, end) {
			t.Errorf("got %q, want it to end in %q", text, end)
		}
	}
	expect("rules.toml line 1)\nyou may write to: bob (critic), cat, dan, human")
	for i := range 9 {
		plugged(t, h, fmt.Sprint("lane", i))
	}
	expect("lane8, human")
	plugged(t, h, "thirteenth")
	expect("lane8, others in panetalk roster, human")
}

func TestAGrantCoversOnlyItsRecipientAndItsTime(t *testing.T) {
	h, _ := openHub(t, "")
	ann := plugged(t, h, "ann")
	plugged(t, h, "bob")
	plugged(t, h, "cat")
	steer(t, h, "allow", "ann", "bob")
	wantSend(t, ann, "cat", "not-asked")
	wantSend(t, ann, "bob", "")
	wantSend(t, ann, "bob", "not-asked")

	timed := policy.Grant{For: time.Hour, Since: clock.Now(), Max: hub.Steering}
	check(t, policy.SaveGrants(h.Store(), ann.Identity().Self, policy.Grants{timed}))
	wantSend(t, ann, "cat", "")
	if left := policy.GrantsOf(h.Store(), ann.Identity().Self); len(left) != 1 || left[0].Left != 0 {
		t.Errorf("a grant with no count was counted: %+v", left)
	}
	timed.Since = clock.Ago(2 * time.Hour)
	check(t, policy.SaveGrants(h.Store(), ann.Identity().Self, policy.Grants{timed}))
	wantSend(t, ann, "cat", "not-asked")
}
