package team_test

import (
	"errors"
	"testing"

	"panetalk/hub"
	"panetalk/hub/replication"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestAMachineOnTheFirstReleaseIsNotWaitedFor(t *testing.T) {
	w := rig.New(t)
	w.Enter()
	h, err := hub.Open(hub.Options{})
	if err != nil {
		t.Fatal(err)
	}
	link := replication.NewLink(h.Store())
	const described = `{"address":"agent://pi/3c9e77b0aa12","harness":"pi","name":"far","state":"busy","can":["wake","turns"]}`
	err = errors.Join(link.SetPeers(map[string]string{"old": "key"}), link.Report("", nil), link.Mirror("old", []byte(described)))
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"wait", "peek"} {
		w.Person().Run("panetalk", command, "--json", "far").Exits(1).Says("older-release", "far is on old", "upgrade")
	}
	var sent hub.Sent
	w.Run("panetalk", "send", "--json", "far", "ready?").OK().JSON(&sent)
	const warning = "runs an earlier panetalk"
	w.Run("panetalk", "wait", "--timeout", "1ms", sent.Deliveries[0].ID).Exits(1).Says(warning)
	w.Run("panetalk", "ask", "--all", "--timeout", "1ms", "far", "ready?").Exits(1).Says(warning)
}
