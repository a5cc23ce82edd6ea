package place_test

import (
	"path/filepath"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestScriptIsARealPath(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	script := w.Write("tools/nudge", "#!/bin/sh\nsleep 600; :\n")
	w.Run("ln", "-s", script, "link").OK()
	roamer := w.Write(filepath.Join(w.Dir, "roamer"), "#!/bin/sh\ncd /; sleep 600; :\n")
	namesake := w.Write(filepath.Join(w.Dir, "nudge"), "#!/bin/sh\ncd '"+filepath.Dir(script)+"'; sleep 600; :\n")
	for line, want := range map[string]string{
		"./link": script, "sh -eu link": script, "./roamer": roamer, "bash link": script, "bash roamer": roamer,
		"./nudge": "", "sh -c 'sleep 600; :' link": "", "sleep 600": "",
	} {
		pid := w.Start("sh", "-c", "exec "+line).PID()
		rig.AwaitSleep(t, pid)
		process := place.Ancestry(pid)[0]
		if line == "./nudge" && len(process.Environ()) == 0 { // as on macOS, where the open file settles it
			want = namesake
		}
		equal(t, line, process.Script(), want)
	}
}
