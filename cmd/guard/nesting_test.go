package main

import (
	"slices"
	"strconv"
	"testing"

	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/rig"
)

// client waits for a server to have a client, and returns its pid.
func client(t *testing.T, inner *rig.Tmux) (pid int) {
	t.Helper()
	rig.Wait(t, "the client to attach", func() bool {
		pid, _ = strconv.Atoi(inner.Run("list-clients", "-F", "#{client_pid}"))
		return pid != 0
	})
	return pid
}

func TestAnAgentInAnInnerMultiplexerIsGuardedThroughBoth(t *testing.T) {
	w, me, _ := pair(t)
	inner := w.TmuxNamed("inner")
	agent := w.Agent(rig.StandIn{Window: "deep", Server: inner})
	me.Sh("tmux -L inner send-keys -t deep 'go on' Enter").OK() // so far it has nothing to do with the caller's server
	wantTyped(t, agent, "go on\r")

	w.Tmux().Window("view", "env", "-u", "TMUX", "tmux", "-S", inner.Socket, "attach")
	client(t, inner)
	inner.Run("select-window", "-t", "deep")
	me.Sh("tmux send-keys -t view 'go on'").Exits(4).Says("deep")
	me.Sh("tmux -L inner send-keys -t deep 'go on'").Exits(4)
	agent.Sh("tmux -L default send-keys -t critic 'go on'").Exits(4)

	inner.Run("select-window", "-t", "shell")
	me.Sh("tmux send-keys -t view 'echo hello' Enter").OK()
	me.Sh("tmux send-keys -t view 'panetalk send critic hi' Enter").Exits(4)
	me.Sh("tmux send-keys -t view C-b n 'go on'").Exits(4)
	wantTyped(t, agent, "")
}

func TestTmuxInsideHerdr(t *testing.T) {
	s := newHerdrScene(t)
	inner := s.TmuxNamed("inner")
	agent := s.Agent(rig.StandIn{Window: "deep", Server: inner})
	inner.Run("select-window", "-t", "deep")
	s.Terminal(slices.Concat([]string{"env"}, s.own.Env("w1:p9"), []string{"tmux", "-S", inner.Socket, "attach"})...)
	s.own.Add(herdrfake.Pane{ID: "w1:p9", PID: client(t, inner)})
	s.refuses("herdr pane run w1:p9 'go on'")
	s.allows("herdr pane send-keys w1:p9 esc")
	s.caller.Sh("tmux -L inner send-keys -t deep 'go on'").Exits(4)
	wantTyped(t, agent, "")
}
