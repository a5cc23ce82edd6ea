package copilot

import (
	"io"
	"os"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/internal/testkit/rig"
)

func TestPromptWaitsForMailThatIsTakenAndNotYetSent(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	w := rig.New(t)
	w.Enter()
	w.Write("hub/rules.toml", `agent_send = "always"`)
	h, err := hub.Open(hub.Options{})
	check(err)
	c, err := plugin.Attach(h, plugin.Attachment{Harness: "copilot", Conversation: "one", PID: os.Getpid(), Can: []string{hub.CanWake, hub.CanTurns}})
	check(err)
	check(c.SetState(hub.Idle))
	_, person := c.CallersForTypedInput("")
	_, err = person.Send(hub.Letter{To: []string{c.Address()}, Priority: hub.Info, Body: "for the first call"})
	check(err)
	_, err = c.Take(hub.Info, Limit)
	check(err)
	event, err := os.Open(w.Write("event", `{"session_id":"one","prompt":"carry on"}`))
	check(err)
	defer event.Close()

	began := time.Now()
	Hook(nil, event, io.Discard, io.Discard)
	if held := time.Since(began); held < sentWithin {
		t.Errorf("the prompt went on after %v, and the extension had not sent the mail", held)
	}
}
