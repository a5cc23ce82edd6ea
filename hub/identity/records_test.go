package identity_test

import (
	"os"
	"testing"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/identity"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// A sender sees a harness in a pane, and its plugin joins before the sender has stored it.
func TestMailGoesToAnAgentThatJoinedSinceItWasSeen(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("PANETALK_HOME", t.TempDir()+"/hub")
	opened, err := hub.Open(hub.Options{})
	if err != nil {
		t.Fatal(err)
	}
	process, err := place.Find(os.Getpid())
	if err != nil {
		t.Fatal(err)
	}
	h := opened.Store()
	seen := &directory.Record{Address: identity.ProcessAddress("pi", process.ID), Harness: "pi", Process: process.ID}
	seen.Place.Cwd = "/where/it/started"
	joined := *seen
	joined.Address, joined.Conversation, joined.Joined = identity.ConversationAddress(h, "pi", "one"), "one", clock.Now()
	joined.Place.Cwd = "/where/it/works"
	if err := h.Agents.Save(&joined, true); err != nil {
		t.Fatal(err)
	}

	to, err := identity.EnsureRecord(h, seen)
	if err != nil || to.Address != joined.Address || to.Place.Cwd != joined.Place.Cwd || h.Agents.ByAddress(seen.Address) != nil {
		t.Errorf("got %+v, %v\nwant only %+v", to, err, joined)
	}
}
