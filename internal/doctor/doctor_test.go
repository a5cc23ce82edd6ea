package doctor

import (
	"os"
	"strings"
	"testing"

	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "it installs a copy of panetalk") }

func world(t *testing.T) *rig.World {
	t.Helper()
	t.Parallel()
	return rig.New(t, "panetalk-link")
}

// expect checks that a report has a finding, with a fix if it needs one.
func expect(t *testing.T, report rig.Result, check string, level Level, says string) {
	t.Helper()
	var got struct{ Findings []Finding }
	report.JSON(&got)
	for _, f := range got.Findings {
		if f.Check == check && f.Level == level && strings.Contains(f.Detail+f.Fix, says) && (f.Fix == "") == (level == OK) {
			return
		}
	}
	t.Errorf("no %s of %s that says %q: %v", level, check, says, report)
}

func TestASoundInstallEndsWithARoundTripAndLeavesNothingBehind(t *testing.T) {
	w := world(t)
	agent := w.Agent(rig.StandIn{Process: "script"})
	agent.Run("panetalk", "join", "--name", "docs").OK()
	w.Person().Run("panetalk", "roster").OK()
	const list = `cd "$PANETALK_HOME" && find . -name '*.lock' -o -type f -exec cksum {} + -o -print | sort`
	before := w.Sh(list).OK().Stdout
	report := w.Person().Run("panetalk", "doctor").OK()
	lines := strings.Split(strings.TrimSpace(report.Stdout), "\n")
	if strings.Contains(report.Stdout, "fix:") || !strings.HasPrefix(lines[len(lines)-1], "ok    round trip") {
		t.Error(report)
	}
	report.Says("bash -lc")
	expect(t, agent.Run("panetalk", "doctor", "--json"), "round trip", OK, "took")
	if after := w.Sh(list).OK().Stdout; after != before {
		t.Errorf("the hub held:\n%s\nand holds:\n%s", before, after)
	}
}

func TestFaultsAreFoundWithTheirFixes(t *testing.T) {
	w := world(t)
	w.Write(w.Hub+"/rules.toml", "\nagent_sned = 1\n")
	w.Write(w.Home+"/.bash_profile", "echo welcome; tmux() { /usr/bin/tmux \"$@\"; }\n")
	w.Link("pi", "/bin/true")
	w.Agent(rig.StandIn{Window: "bare"})
	script := w.Agent(rig.StandIn{Process: "script", Unguarded: true})
	script.Run("panetalk", "join", "--name", "job").OK()

	report := w.Person().Env("PATH="+w.Shims+":"+w.Getenv("PATH")).Run("panetalk", "doctor", "--json").Exits(6)
	expect(t, report, "rules", Failure, "line 2")
	expect(t, report, "guards", Failure, "bash -lc")
	expect(t, report, "guards", Warning, "your own PATH")
	expect(t, report, "Pi", Warning, "panetalk install")
	expect(t, report, "agents", Warning, "without the plugin")
	expect(t, report, "agents", Warning, "job")
	expect(t, script.Run("panetalk", "doctor", "--json"), "guards", Failure, "this agent's shell")
}

func TestAFailedRoundTripQuotesOnlyTheOtherSidesLastWords(t *testing.T) {
	w := world(t)
	w.Write(w.Hub+"/rules.toml", "agent_sned = 1\n")
	report := w.Person().Run("panetalk", "doctor").Exits(6)
	if _, trip, _ := strings.Cut(report.Stdout, "round trip"); strings.Count(trip, "panetalk: ") != 1 || !strings.Contains(trip, "rules file is invalid") {
		t.Error(report)
	}
}

func TestAnOutdatedPluginIsFound(t *testing.T) {
	w := world(t)
	w.Link("pi", "/bin/true")
	w.Run("panetalk", "install", "--yes").OK()
	expect(t, w.Run("panetalk", "doctor", "--json").OK(), "Pi", OK, "up to date")
	if err := os.RemoveAll(w.Home + "/.pi/agent/extensions"); err != nil {
		t.Fatal(err)
	}
	expect(t, w.Run("panetalk", "doctor", "--json").Exits(6), "Pi", Failure, "outdated")
}

func TestASandboxAndExhaustedWatchesAreFound(t *testing.T) {
	w := world(t)
	w.Run("panetalk", "roster").OK()
	report := w.InNamespace(`
		echo 0 >/proc/sys/user/max_inotify_instances
		mount --bind -o ro "$PANETALK_HOME" "$PANETALK_HOME"
		panetalk doctor --json`).Exits(6)
	expect(t, report, "hub", Failure, "sandbox")
	expect(t, report, "watches", Warning, "sysctl")
}

func TestEachStateOfTheLinkHasItsOwnFix(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk")
	server, desk := all[0], all[1]
	doctor := func(m *machines.Machine, state string) rig.Result {
		rig.Wait(t, m.Name+"'s link to be "+state, func() bool { return m.Status().State == state })
		return m.Run("panetalk", "doctor", "--json")
	}
	expect(t, doctor(server, "up").OK(), "link", OK, "up, with server, desk")
	server.Do("stop").OK()
	expect(t, doctor(server, "stopped").Exits(6), "link", Failure, "link start")
	expect(t, doctor(desk, "down").Exits(6), "link", Failure, "tunnel to server")
	server.Do("start").OK()
	server.Do("revoke", "desk").OK()
	expect(t, doctor(desk, "refused").Exits(6), "link", Failure, "link join CODE")
}
