package doctor

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// standInPlugin holds a conversation through the bridge, and answers pings unless the file "hung" is there.
const standInPlugin = `rm -f calls; mkfifo calls
panetalk bridge <calls | {
	echo '{"id":1,"op":"hello","version":2,"harness":"pi"}'
	echo '{"id":2,"op":"attach","conversation":"c1","can":["wake","interrupt","read"]}'
	while read -r line; do
		case $line in
		*PANETALK_AGENT*) echo attached >&2 ;;
		*'"notice":"ping"'*) [ -e hung ] || echo '{"id":3,"op":"ping"}' ;;
		esac
	done
} >calls`

// startPlugin returns a harness with that plugin, and its bridge.
func startPlugin(t *testing.T, w *rig.World, env ...string) (agent, bridge place.Process) {
	t.Helper()
	w.Link("pi", "/bin/sh")
	job := w.Env(env...).Start("pi", w.Write(w.Dir+"/plugin", standInPlugin))
	rig.Wait(t, "the plugin to attach", func() bool { return strings.Contains(job.Stderr(), "attached") })
	tree := place.ProcessTree(job.PID())
	for _, p := range tree {
		if p.Name == "panetalk" {
			bridge = p
		}
	}
	return tree[0], bridge
}

func stop(t *testing.T, p place.Process) {
	t.Helper()
	if err := syscall.Kill(p.PID, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	rig.Wait(t, "it to stop", func() bool { now, _ := place.Find(p.PID); return now.Stopped })
}

func diagnose(w *rig.World) rig.Result { return w.Person().Run("panetalk", "doctor", "--json") }

func TestAStoppedHarnessOrBridgeIsFoundAndContinued(t *testing.T) {
	w := world(t)
	agent, bridge := startPlugin(t, w)
	for _, p := range []place.Process{agent, bridge} {
		stop(t, p)
		fix := "kill -CONT " + strconv.Itoa(p.PID)
		expect(t, diagnose(w).Exits(6), "delivery", Failure, fix)
		w.Sh(fix).OK()
		expect(t, diagnose(w), "delivery", OK, "a plugin that answers")
	}
}

func TestAHungPluginIsFoundThoughItsBridgeRuns(t *testing.T) {
	w := world(t)
	w.Write(w.Dir+"/hung", "")
	startPlugin(t, w)
	expect(t, diagnose(w).Exits(6), "delivery", Failure, "resume its conversation")
	if left := w.Run("find", w.Hub, "-name", "ping").OK().Stdout; left != "" {
		t.Errorf("doctor left %s", left)
	}
}

func TestASuspendedAgentIsToBeBroughtBack(t *testing.T) {
	w := world(t)
	shell := w.Terminal("bash", "--norc", "-i")
	shell.Type("panetalk run --name job -- sh -c 'echo \"$((6 * 7)) runs\"; exec cat'\n")
	shell.WaitFor("42 runs")
	shell.Type("\x1a")
	shell.WaitFor("Stopped")
	expect(t, diagnose(w).Exits(6), "delivery", Failure, "type fg")
}

// Doctor's own shell is sound here: only the agent's variables lead to these start-up files.
func TestAnAgentsOwnShellThatFindsTheRealProgramIsFound(t *testing.T) {
	w := world(t)
	home := w.Mkdir("other home")
	profile := w.Write(home+"/.bash_profile", "export PATH=/usr/bin:/bin:$PATH BASH_ENV=~/.env\n")
	startPlugin(t, w, "HOME="+home)
	report := diagnose(w).Exits(6)
	expect(t, report, "guards", OK, "an agent's PATH in bash -c, bash -lc")
	expect(t, report, "guards", Failure, "keep BASH_ENV")
	w.Write(profile, "export PATH=/usr/bin:/bin:$PATH\n")
	expect(t, diagnose(w), "guards", OK, "the PATH of")
}

// An agent can set its SHELL to any program, which the person's doctor must not start.
func TestAnAgentsShellIsTakenFromDoctorsOwnPath(t *testing.T) {
	w := world(t)
	planted := w.Write("planted/zsh", "#!/bin/sh\n: >"+w.Root+"/planted/started\n")
	w.Write(w.Bin+"/zsh", "#!/bin/sh\nexec bash \"$@\"\n")
	startPlugin(t, w, "SHELL="+planted)
	report := diagnose(w)
	if _, err := os.Stat(w.Root + "/planted/started"); err == nil {
		t.Error("doctor started the program that the agent named")
	}
	if !regexp.MustCompile(`first on the PATH of [^\n]* in bash -c, bash -lc, zsh -c, zsh -lc`).MatchString(report.Stdout) {
		t.Errorf("the zsh on doctor's PATH was not tried for the agent: %v", report)
	}
}
