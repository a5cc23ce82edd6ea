package dashboard

import (
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

// atWork starts three unnamed agents: one has finished, one shows a dialog, and one is busy in a worktree with no branch.
func atWork(t *testing.T, w *rig.World) (done *rig.Agent) {
	state := rig.Program(t, "./internal/testkit/state")
	start := func(dir, head, prompt string, events ...string) *rig.Agent {
		w.Write(dir+"/.git/HEAD", head)
		w.Write(dir+"/.git/config", "[panetalk]\nproject = shop\n")
		a := w.Agent(rig.StandIn{Window: "claude", Process: "claude", Dir: w.Root + "/" + dir})
		a.Run(append([]string{state, "claude", `{"kind": "prompt", "typed": true, "text": "` + prompt + `"}`}, events...)...).OK()
		return a
	}
	done = start("shop", "ref: refs/heads/csv-quoting", "fix the quoting in the csv export", `{"kind": "tools-finished", "files": ["export.go"]}`,
		`{"kind": "turn-ended", "text": "Three rows were quoted twice.\n\nAll tests pass."}`)
	start("shop-2", "ref: refs/heads/main", "clean up the build folder", `{"kind": "dialog", "asks": "Bash: rm -rf build"}`)
	start("shop-login", strings.Repeat("a", 40), "speed up the login page")
	return done
}

func TestItShowsWhoIsDoingWhat(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	done := atWork(t, w)
	s := openScreen(t, w, "panetalk", "watch")
	s.shows("3 agents", "1 done", "1 needs you")
	s.shows("waiting", "Bash: rm -rf build")
	s.shows("✓ done", "m ", "csv-quoting", "fix the quoting")
	s.shows("busy", "shop-login/", "speed up the login page")
	s.press("Down")
	s.shows("answered", "Three rows were quoted twice. All tests pass.")
	s.tmux.Run("resize-window", "-t", s.pane, "-x", "140")
	s.shows("claude", "lab:1", "csv-quoting", "fix the quoting in the csv export")
	s.press("Enter")
	s.shows("Edited", "export.go")
	s.shows("│ All tests pass.")
	s.lacks("1 done")

	again := openScreen(t, w, "panetalk", "watch")
	again.shows("idle", "csv-quoting")
	done.Run(rig.Program(t, "./internal/testkit/state"), "claude", "busy", `{"kind": "turn-ended", "text": "Pushed."}`).OK()
	again.shows("✓ done", "csv-quoting")
	w.Run("panetalk", "roster").OK().Says("csv-quoting", "shop-login/", "speed up the login page")
	w.Run("panetalk", "send", "claude", "hello").Exits(3).Says("“speed up the login page”")
}

func TestAnAgentSeesNoAnswerAndNoDialog(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	atWork(t, w)
	s := openScreen(t, w, "panetalk", "run", "--name", "spy", "--", "panetalk", "watch", "shop")
	text := s.shows("idle", "fix the quoting")
	s.press("Tab", "Enter")
	if text += s.shows("Edited", "export.go"); strings.Contains(text, "rm -rf") || strings.Contains(text, "Three rows") {
		t.Errorf("an agent is shown:\n%s", text)
	}
}

func TestOneKeyLiftsARefusalThatStallsAnAgent(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	w.Write(w.Hub+"/rules.toml", "[limits]\nper_pair_per_10_minutes = 1\n")
	scout, lane := w.Join("scout"), w.Join("lane")
	w.Join("docs")
	for _, a := range []*rig.Agent{scout, lane} {
		a.Run("panetalk", "send", "docs", "first").OK()
		a.Run("panetalk", "send", "docs", "second").Exits(4)
	}
	s := openScreen(t, w, "panetalk", "watch")
	s.shows("2 need you")
	s.shows("stalled", "scout", "may not write to docs", "y/n")
	s.press("y")
	s.shows("stalled", "lane", "y/n")
	s.press("n")
	s.shows("nothing needs you")
	scout.Run("panetalk", "inbox").OK().Says("lifted")
	scout.Run("panetalk", "send", "docs", "second").OK()
	lane.Run("panetalk", "send", "docs", "second").Exits(4)
}
