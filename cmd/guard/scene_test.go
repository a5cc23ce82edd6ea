package main

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A scene is session "lab", with the caller's window in front:
//
//	0 shell   %0 a plain sh
//	1 critic  %1 an agent
//	2 me      %2 the agent that makes the calls
//	3 logs    %3 no agent
//	4 duo     %4 an agent, and %5, which is active and has none
type scene struct {
	*rig.World
	t     *testing.T
	me    *rig.Agent
	panes map[string]*rig.Agent
}

func newScene(t *testing.T, w *rig.World) *scene {
	t.Helper()
	s := &scene{World: w, t: t, panes: map[string]*rig.Agent{}}
	s.panes["critic"] = w.Agent(rig.StandIn{Window: "critic", Process: "claude"})
	s.me = w.Agent(rig.StandIn{Window: "me"})
	s.panes["me"] = s.me
	s.panes["logs"] = w.Agent(rig.StandIn{Window: "logs", Process: "pager"})
	s.panes["twin"] = w.Agent(rig.StandIn{Window: "duo", Process: "codex"})
	s.panes["spare"] = w.Agent(rig.StandIn{Split: "%4", Process: "pager"})
	s.Write("reset.conf", reset)
	s.reset()
	return s
}

// reset undoes what the cases do to the server, and ends the panes and pipes that would end during the next case.
const reset = `
		set -gu command-alias ; set -gu prefix ; set -gu @do ; set -gwu synchronize-panes
		set-hook -gu after-select-layout ; set-hook -gu @do ; set -gu status-right
		set -wu -t @4 synchronize-panes ; select-layout -t @4 even-horizontal
		rename-window -t @1 critic ; rename-window -t @3 logs
		kill-pane -a -t %0 ; pipe-pane -t %1
		select-pane -M ; select-pane -t %4 ; select-pane -t %5
		select-window -t @1 ; select-window -t @2
		run -C '#{W:#{?#{m:@[0-4],#{window_id}},,kill-window -t #{window_id} ; }}'`

func (s *scene) reset() {
	s.t.Helper()
	s.Tmux().Run("source-file", s.Root+"/reset.conf")
	s.forgetKeys()
}

// forgetKeys keeps the next case from being summed with the last.
func (s *scene) forgetKeys() {
	s.t.Helper()
	if err := os.RemoveAll(s.Hub + "/keystrokes"); err != nil {
		s.t.Fatal(err)
	}
}

// typed returns what each pane has received since the last look.
func (s *scene) typed() map[string]string {
	s.t.Helper()
	got := map[string]string{}
	names := slices.Collect(maps.Keys(s.panes))
	var panes []*rig.Agent
	for _, name := range names {
		panes = append(panes, s.panes[name])
	}
	for i, text := range rig.Typed(panes...) {
		if text != "" {
			got[names[i]] = text
		}
	}
	return got
}

// state is all that a refused call must leave as it was.
func (s *scene) state() string {
	s.t.Helper()
	return s.Tmux().Run("list-panes", "-a", "-F", "#S #I #W #F #D #{pane_active} #{pane_synchronized} #{pane_pipe} #{@do}",
		";", "list-buffers", ";", "show-hooks", "-g", ";", "show-options", "-s")
}

// unguarded runs a line as the caller, with the real tmux first on its PATH.
func (s *scene) unguarded(line string) rig.Result {
	s.t.Helper()
	return s.me.Env("PATH=" + s.Getenv("PATH")).Sh(line)
}

// cases reads lines of the form "WANT | shell", where "⏎" stands for a line end.
func cases(text string) (table [][2]string) {
	for line := range strings.Lines(text) {
		if want, run, found := strings.Cut(strings.TrimSpace(line), " | "); found {
			table = append(table, [2]string{strings.TrimSpace(want), strings.ReplaceAll(run, "⏎", "\n")})
		}
	}
	return table
}
