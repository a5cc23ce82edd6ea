package teamwork

import (
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/spawn"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestRestoreBringsAllBackAfterTheServerIsKilled(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	hosts := harnesstest.New(t, w)
	w.Run("panetalk", "install", "--yes").OK()
	person, shared := w.Person(), hosts.Model.Script("")

	// One with a name and a role, one with none in a folder of its own, and one that was spawned.
	codex := hosts.Start(harnesstest.Codex, harnesstest.Options{Window: "review", Args: []string{"-s", "read-only"}})
	codex.Turn("remember review", model.Shell("panetalk join --name reviewer --role qa"))
	limited := []string{"--verbose", "--disallowedTools", "Write", "Bash(rm *)"}
	hosts.Start(harnesstest.Claude, harnesstest.Options{Window: "csv", Dir: "shop export", Args: limited}).Turn("remember csv")
	person.Run("panetalk", "spawn", "--name", "docs", "--role", "writer", "--task", "remember docs", "--", "pi", "-xt", "write").OK()
	person.Run("panetalk", "wait", "docs").OK()
	before := liveAgents(w)

	w.Tmux().Run("kill-server")
	rig.Wait(t, "all to be offline", func() bool { return len(liveAgents(w)) == 0 })
	for _, agent := range before {
		person.Run("panetalk", "send", agent.Address, "mail for "+agent.WindowName).OK().Says("queued")
	}

	// Two at once start each only once.
	other := person.Start("panetalk", "restore", "--all", "--json")
	var results, more []spawn.Restoration
	first := person.Run("panetalk", "restore", "--all", "--json").JSON(&results)
	other.Wait().JSON(&more)
	restored := slices.DeleteFunc(append(results, more...), func(r spawn.Restoration) bool { return r.Outcome != spawn.Restored })
	if len(restored) != 3 {
		t.Fatalf("%d were restored:\n%s\n%s", len(restored), first, other.Stdout())
	}
	if !slices.ContainsFunc(restored, func(r spawn.Restoration) bool { return strings.Contains(r.Why, "without --verbose") }) {
		t.Errorf("nothing says which flags were left out: %+v", restored)
	}
	after := liveAgents(w)
	if claude, _ := place.Find(after[""].PID); !strings.HasSuffix(strings.Join(claude.Args(), " "), strings.Join(limited[1:], " ")) {
		t.Errorf("Claude Code has come back without its limits: %q", claude.Args())
	}
	for name, was := range before {
		now, window := after[name], was.WindowName
		if name != "" {
			window = name
		}
		if now.Address != was.Address || now.Role != was.Role || now.Cwd != was.Cwd || now.Session != "lab" || now.WindowName != window {
			t.Errorf("it was %+v\nand is %+v", was, now)
		}
		var request model.Request
		rig.Wait(t, "the mail for "+was.WindowName+" in its old conversation", func() bool {
			return slices.ContainsFunc(append(shared.Requests(), codex.Model.Requests()...), func(r model.Request) bool {
				request = r
				return r.Count("> mail for "+was.WindowName) == 1 && r.Count("remember "+was.WindowName) > 0
			})
		})
		if slices.Contains(request.Tools, "write") || slices.Contains(request.Tools, "Write") || request.Count("`sandbox_mode` is `workspace-write`") > 0 {
			t.Errorf("%s has come back with more rights: %v", was.Harness, request)
		}
	}

	person.Run("panetalk", "restore", "docs").OK().Says("running: docs")
	if windows := windowNames(w); len(windows) != 4 {
		t.Errorf("there should be a shell and three agents: %v", windows)
	}

	// One that was stopped comes back only by name.
	person.Run("panetalk", "wait", "docs").OK()
	person.Run("panetalk", "stop", "docs").OK()
	if out := person.Run("panetalk", "restore", "--all").OK().Stdout; !strings.HasPrefix(out, "skipped: docs") {
		t.Error(out)
	}
	person.Run("panetalk", "restore", "docs").OK().Says("restored: docs")
	if docs := liveAgents(w)["docs"]; docs.Address != before["docs"].Address || docs.State == hub.Offline {
		t.Errorf("%+v", docs)
	}
}
