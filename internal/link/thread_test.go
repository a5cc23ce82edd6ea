package link_test

import (
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

func TestTheTestersThreadHoldsOnAnotherMachineAndIsStoppedThere(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk")
	server, desk := all[0], all[1]
	server.Write(server.Hub+"/rules.toml", "tester = true")
	far := desk.Script("far")
	server.AwaitAgent("far", "desk", hub.Idle)
	server.Run("panetalk", "send", "--tester", "--thread", "trial", "far", "run the checks").OK()
	var mail []hub.Message
	far.Run("panetalk", "inbox", "--wait", "--json").OK().JSON(&mail)
	far.Run("panetalk", "send", "--json", "human", "they pass").Exits(4).Says("tester-thread-human")
	far.Run("panetalk", "reply", mail[0].ID, "they pass").OK()
	server.Run("panetalk", "thread", "messages", "--tester", "trial", "--wait", "50s").OK().Says("> they pass")

	far.Run("panetalk", "thread", "stop", "trial").Exits(4)
	server.Run("panetalk", "thread", "send", "--tester", "trial", "one more").OK()
	server.Run("panetalk", "thread", "stop", "--tester", "trial").OK()
	rig.Wait(t, "the stop to cross", func() bool { return strings.Contains(far.Run("panetalk", "inbox", "--peek").Stdout, "has stopped") })
	if got := far.Run("panetalk", "inbox").Stdout; strings.Contains(got, "one more") {
		t.Error(got)
	}
	far.Run("panetalk", "reply", "--json", mail[0].ID, "wait").Exits(4).Says("thread-stopped")
}
