package spawn

import (
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestALegWaitsForTheNameOfAHandOffThatIsDying(t *testing.T) {
	rig.New(t).Enter()
	h, err := hub.Open(hub.Options{})
	if err != nil {
		t.Fatal(err)
	}
	me, order := h.Caller().Identity(), Request{Name: "port-7", Dir: t.TempDir(), Argv: []string{"sh"}, Relay: "port"}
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

// A sleep stands for a launcher that has written its record, and is held up by a slow disk.
func TestAProgramHasNotLastedWhileItsLauncherIsHeldUp(t *testing.T) {
	w := rig.New(t)
	w.Enter()
	h, err := hub.Open(hub.Options{})
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Request: Request{Name: "x", Dir: w.Dir, Argv: []string{"false"}}, Timeout: 3 * settleTime}
	pending, err := begin(h.Caller().Identity(), options.Request)
	if err != nil {
		t.Fatal(err)
	}
	defer pending.Close()
	launcher := rig.AwaitSleep(t, w.Start("sleep", "600").PID())
	caller := h.Caller().Identity()
	caller.Ancestry = place.Ancestry(launcher.PID)
	if _, err := (LaunchArgs{Token: pending.Token}).registerAgent(caller, ""); err != nil {
		t.Fatal(err)
	}
	opened := window{process: launcher.ID, argv: launcher.Args()}
	if _, err := options.await(pending, opened); !errs.Timeout.Matches(err) {
		t.Errorf("before the program has started, want a timeout; got %v", err)
	}
	opened.argv, options.Timeout = []string{"another", "program"}, rig.Timeout
	if _, err := options.await(pending, opened); err != nil {
		t.Errorf("once the program runs: %v", err)
	}
}
