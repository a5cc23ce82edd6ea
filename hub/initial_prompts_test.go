package hub_test

import (
	"testing"

	"panetalk/hub/plugin"
	"panetalk/hub/turns"
)

func TestAPromptOnACommandLineIsNoPersons(t *testing.T) {
	h, _ := openHub(t, "")
	expect := func(agent *plugin.Conversation, prompt string, want bool) {
		t.Helper()
		if human := must(agent.Prompt(prompt, true))(t); human != want {
			t.Errorf("%s: %q is a person's: %v", agent.Identity().Self.Name, prompt, human)
		}
	}
	old := plugged(t, h, "old")
	check(t, turns.RecordKeys(old.Identity(), turns.Keys{LaunchArgs: []string{"opus", "do\nx"}}))
	ann := plugged(t, h, "ann")
	expect(ann, "do x", false)
	expect(ann, "opus", false)
	expect(ann, "use opus", true)
	expect(old, "do x", true)

	check(t, turns.RecordKeys(old.Identity(), turns.Keys{LaunchArgs: []string{""}}))
	bob := plugged(t, h, "bob")
	expect(bob, "what a file held", false)
	expect(bob, "what a file held", false)
	expect(bob, "the next", true)
	expect(ann, "the next", true)
}
