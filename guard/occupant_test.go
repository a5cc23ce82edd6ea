package guard

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"panetalk/guard/typing"
	"panetalk/place"
)

// waits begins a script that says when it runs, and never gets further.
const waits = "echo; read -r line || exit; "

// shellNamed returns a copy of sh. A link would not do, since macOS names a process after the file that it leads to.
func shellNamed(t *testing.T, name string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), name)
	if err := exec.Command("cp", "/bin/sh", program).Run(); err != nil {
		t.Fatal(err)
	}
	return program
}

// runningPane is a pane whose process has this name. It is a shell that runs waits.
func runningPane(t *testing.T, name string, args ...string) typing.Pane {
	t.Helper()
	cmd := exec.Command(shellNamed(t, name), args...)
	input, errIn := cmd.StdinPipe()
	output, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	_, _ = output.Read(make([]byte, 1)) // by then it has its name
	pane := plainPane()
	pane.PID = cmd.Process.Pid
	return pane
}

func TestAPanesProcessesSayWhatItIs(t *testing.T) {
	joined := Agent{Address: "agent://run/a", Name: "ann"}
	for _, c := range []struct {
		process string
		hub     Agent
		keys    typing.Keys
		refusal string
	}{
		{"claude", Agent{}, "ok", "the claude agent"},
		{"claude", joined, "ok", "ann ("},
		{"sh", joined, "ok", "ann ("},
		{"sh", Agent{}, "panetalk ask a b", "in your own shell"},
		{"less", Agent{}, "panetalk ask a b", ""},
		{"sh then cd /; claude -c", Agent{}, "ok", "the claude agent"},
		{"sh then claude; bash", Agent{}, "ok", ""},
		{"panetalk-watch", Agent{}, "a", "whose keys are a person's"},
	} {
		process, then, _ := strings.Cut(c.process, " then ")
		stroke := typing.PaneInput{Keys: c.keys, Pane: runningPane(t, process, "-c", waits+then)}
		err := testGuard(&fakeHub{occupant: c.hub}).Check(typing.Plan{Inputs: []typing.PaneInput{stroke}})
		if (err != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	// A record outlives its process; only a sandbox makes it the better witness.
	if got := testGuard(&fakeHub{occupant: joined}).occupant(plainPane(), RecentInput{}); got.agent != (Agent{}) {
		t.Errorf("a pane with no process holds %+v", got)
	}
}

func TestTheChooserIsNoDashboard(t *testing.T) {
	t.Chdir(t.TempDir())
	for script, want := range map[string]bool{"pick": false, "other": true} {
		if err := os.WriteFile(script, []byte(waits), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := testGuard(&fakeHub{}).occupant(runningPane(t, "panetalk-watch", script), RecentInput{}); got.dashboard != want {
			t.Errorf("panetalk-watch %s: got %+v", script, got)
		}
	}
}

func TestKeysThatAProgramTakesDoNotWaitForTheAgentAfterIt(t *testing.T) {
	if got := testGuard(&fakeHub{}).occupant(runningPane(t, "less", "-c", waits+"claude"), RecentInput{}); !got.reader || got.agent != (Agent{}) {
		t.Errorf("got %+v", got)
	}
}

func TestAPaneBelongsToItsForeground(t *testing.T) {
	const pane, inner = 1, 2 // terminals
	process := func(pid, parent int, tty uint64, background bool) place.Process {
		return place.Process{ID: place.ID{PID: pid}, Parent: parent, Terminal: tty != 0, TTY: tty, Background: background}
	}
	for name, c := range map[string]struct {
		processes []place.Process
		want      string
	}{
		"a shell with a job":        {[]place.Process{process(1, 0, pane, false), process(2, 1, pane, true), process(3, 2, 0, false)}, "[1]"},
		"a job with a terminal":     {[]place.Process{process(1, 0, pane, false), process(2, 1, pane, true), process(3, 2, inner, false)}, "[1]"},
		"a job beside a command":    {[]place.Process{process(1, 0, pane, true), process(2, 1, pane, true), process(3, 1, pane, false)}, "[1 3]"},
		"an agent with its editor":  {[]place.Process{process(1, 0, pane, true), process(2, 1, pane, true), process(3, 2, pane, false)}, "[1 2 3]"},
		"a sandbox":                 {[]place.Process{process(1, 0, pane, false), process(2, 1, 0, false)}, "[1 2]"},
		"a shell behind a recorder": {[]place.Process{process(1, 0, pane, false), process(2, 1, inner, true), process(3, 2, inner, false)}, "[1 2 3]"},
		"between two commands":      {[]place.Process{process(1, 0, pane, true), process(2, 1, pane, true)}, "[1 2]"},
	} {
		foreground, _ := splitForeground(c.processes)
		var pids []int
		for _, p := range foreground {
			pids = append(pids, p.PID)
		}
		if fmt.Sprint(pids) != c.want {
			t.Errorf("%s: got %v", name, pids)
		}
	}
}
