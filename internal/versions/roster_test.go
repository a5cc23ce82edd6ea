package versions

import (
	"path/filepath"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestTheRosterAsksForATestedVersionOnceAndSeesAChange(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Agent(rig.StandIn{Window: "plain"})
	tmux, err := filepath.EvalSymlinks(w.Bin + "/tmux")
	if err != nil {
		t.Fatal(err)
	}
	install := func(version string) {
		w.Write(w.Bin+"/tmux", "#!/bin/sh\n[ \"$1\" = -V ] && printf x >>'"+w.Root+"/asked' && echo tmux "+version+" && exit\n"+
			"exec '"+tmux+"' \"$@\"\n")
	}
	install("3.4")
	for range 4 {
		w.Run("panetalk", "roster").OK().Says("plain")
	}
	if asked := len(w.Read("asked")); asked == 0 || asked > 2 { // the hour may turn
		t.Errorf("four rosters asked %d times", asked)
	}
	install("3.1c")
	w.Run("panetalk", "roster").OK().Says("tmux 3.1c is older than tested")
}
