package spawn

import (
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/internal/testkit/rig"
)

func TestALegWaitsForTheNameOfAHandOffThatIsDying(t *testing.T) {
	rig.New(t).Enter()
	h, err := hub.Open(hub.Options{})
	if err != nil {
		t.Fatal(err)
	}
	me, order := h.Caller().Identity(), Order{Name: "port-7", Dir: t.TempDir(), Argv: []string{"sh"}, Relay: "port"}
	dying, err := begin(me, order)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(20*time.Millisecond, dying.lock.Release)
	next, err := begin(me, order)
	if err != nil {
		t.Fatal(err)
	}
	next.Close()
}
