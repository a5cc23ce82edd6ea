package guard

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"panetalk/guard/typing"
	"panetalk/place"
)

func TestWhoseServerAndWhosePane(t *testing.T) {
	at := func(server, pane string) place.Place { return place.Place{Server: server, Pane: pane} }
	mine, other := []int{serverPID}, []int{-8}
	for name, c := range map[string]struct {
		detached         bool
		recorded         place.Place
		pane             typing.Pane
		onServer, inPane bool
	}{
		"its own":                    {false, at("", ""), typing.Pane{Place: at("/s", "%1"), PID: panePID, RootPIDs: mine}, true, true},
		"a stale record":             {false, at("/s", "%1"), typing.Pane{Place: at("/s", "%1"), PID: -9, RootPIDs: mine}, true, false},
		"another server":             {false, at("/s", "%1"), typing.Pane{Place: at("/t", "%1"), PID: -9, RootPIDs: other}, false, false},
		"a server that won't say":    {false, at("", ""), typing.Pane{Place: at("/t", "")}, true, false},
		"hidden, as recorded":        {false, at("/s", "%1"), typing.Pane{Place: at("/s", "%1")}, true, true},
		"detached, beside it":        {true, at("/s", "%1"), typing.Pane{Place: at("/s", "%2"), PID: -9, RootPIDs: other}, true, false},
		"detached, the same id":      {true, at("/s", "%1"), typing.Pane{Place: at("/t", "%1"), PID: -9, RootPIDs: other}, false, false},
		"detached, hidden elsewhere": {true, at("/s", "%1"), typing.Pane{Place: at("/t", "%2")}, false, false},
		"detached, any server":       {true, at("/s", "%1"), typing.Pane{}, true, false},
		"detached, no pane known":    {true, at("/s", ""), typing.Pane{Place: at("/s", "")}, true, false},
		"detached, never recorded":   {true, at("", ""), typing.Pane{Place: at("/t", "%1"), PID: -9, RootPIDs: other}, true, false},
	} {
		p := testGuard(nil)
		p.caller.detached, p.caller.Place = c.detached, c.recorded
		if on, in := p.caller.onServer(c.pane), p.caller.inPane(c.pane); on != c.onServer || in != c.inPane {
			t.Errorf("%s: on the server %v, in the pane %v", name, on, in)
		}
	}
}

func TestAMarkCountsOnlyWithoutATerminal(t *testing.T) {
	for _, c := range []struct {
		mark     string
		ancestry []place.Process
		want     bool
	}{
		{"", nil, false},
		{"agent://pi/a", nil, true},
		{"agent://pi/a", []place.Process{{}}, true},
		{"agent://pi/a", []place.Process{{Terminal: true}}, false},
	} {
		t.Setenv(agentEnvVar, c.mark)
		if got := marked(c.ancestry); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// The test's own process stands for the program between the agent and the call.
func TestOnlyAProgramBelowTheAgentIsTrusted(t *testing.T) {
	self, err := place.Find(os.Getpid())
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Chdir(home)
	if err := os.Symlink(self.Executable(), "link"); err != nil {
		t.Fatal(err)
	}
	agent := place.Process{ID: place.ID{PID: agentPID}}
	below, above := []place.Process{{}, self, agent}, []place.Process{{}, agent, self}
	for _, c := range []struct {
		path     string
		ancestry []place.Process
		want     bool
	}{
		{self.Executable(), below, true},
		{"~/link", below, true},
		{"link", below, false},
		{home, below, false},
		{filepath.Join(home, "missing"), below, false},
		{"~/link", above, false},
		{"~/link", []place.Process{self, agent}, false},
	} {
		hub := &fakeHub{}
		p := testGuard(hub)
		p.caller.ancestry, p.caller.detached, p.settings.Trusted = c.ancestry, true, []string{c.path}
		err := p.Check(typing.Plan{Inputs: []typing.PaneInput{{Keys: "go on", Pane: agentPane()}}})
		if (err == nil) != c.want || len(hub.verdicts) != 1 || (hub.verdicts[0].Reason == "a trusted program") != c.want {
			t.Errorf("%s: got %v, and recorded %+v", c.path, err, hub.verdicts)
		}
	}
}

func TestAnOrphansLineageSkipsWhoeverAdoptedIt(t *testing.T) {
	starter := exec.Command("sh", "-c", `echo "$(sleep 600 >/dev/null & echo $!)"; exec sleep 600`)
	starter.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := starter.StdoutPipe()
	if err == nil {
		err = starter.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = syscall.Kill(-starter.Process.Pid, syscall.SIGKILL), starter.Wait() }()
	var orphan int
	if _, err := fmt.Fscan(out, &orphan); err != nil {
		t.Fatal(err)
	}
	var got []int
	for _, process := range lineage(orphan) {
		got = append(got, process.PID)
	}
	if want := []int{orphan, starter.Process.Pid, os.Getpid()}; !slices.Equal(got[:min(len(got), len(want))], want) {
		t.Errorf("got %v, want it to start with %v", got, want)
	}
}

// The test runs itself again, below a shell that poses as Codex's daemon.
func TestTheAncestryEndsAtASharedDaemon(t *testing.T) {
	const below = "BELOW_THE_DAEMON"
	if os.Getenv(below) != "" {
		p := identified(&fakeHub{caller: Caller{Process: place.ID{PID: os.Getppid()}}})
		if !p.caller.detached || len(p.caller.ancestry) != 2 || p.caller.ancestry[1].PID != os.Getppid() {
			t.Errorf("got %+v", p)
		}
		return
	}
	daemon := shellNamed(t, "codex")
	t.Setenv(below, "1")
	out, err := exec.Command(daemon, "-c", `"$0" -test.v -test.run "^$1\$"; exit`, os.Args[0], t.Name(), "app-server", "daemon").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Errorf("%v\n%s", err, out)
	}
}
