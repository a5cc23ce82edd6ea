package muxtest

import (
	"regexp"
	"slices"
	"strings"

	"panetalk/internal/testkit/rig"
	"panetalk/mux"
	"panetalk/mux/muxes"
	"panetalk/place"
)

func (s *scene) place() {
	const name = `billing | révision $HOME #{x} "a";`
	s.attach()
	s.Sh("git init -q -b main .; git config panetalk.project shop").OK()
	agent := s.agent(name)
	want := place.Place{
		Machine: "server", Mux: s.server.Name(), Session: "lab", Window: s.list()[agent.Pane].Window, WindowName: name,
		Pane: agent.Pane, Cwd: s.Dir, Project: "shop", Branch: "main", Server: s.Socket,
	}
	if own, listed := where(agent).Place, s.listed(agent.PID).Place; own != want || listed != want || want.Window == "" {
		s.t.Errorf("it says %#v\nthe roster says %#v\nwant %#v", own, listed, want)
	}

	process, err := place.Find(agent.PID)
	s.must(err)
	borrowed := slices.DeleteFunc(process.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
	if at := s.locateSleep(s.Env(borrowed...).Start("sleep", "600").PID()); at.Mux != "" {
		s.t.Errorf("a process that has only a pane's variables is at %#v", at)
	}
	spec, stale := s.Driver.Spec(), []string{}
	for _, name := range spec.ServerVars {
		stale = append(stale, name+"=/nowhere")
	}
	for name, env := range map[string][]string{"no": {"-i", "RIG_WORLD=" + s.Root}, "another pane's": borrowed, "stale": stale} {
		pane, pid := s.open("work", slices.Concat([]string{"sh", "-c", `env "$@" sleep 600; :`, "sh"}, env)...)
		if at := s.locateSleep(pid); at.Pane != pane || at.Server != s.Socket {
			s.t.Errorf("with %s variables, a process in %s is at %#v", name, pane, at)
		}
	}
}

// locateSleep waits until a sleep runs at or below pid, and says where that is.
func (s *scene) locateSleep(pid int) place.Place {
	var sleep place.Process
	s.wait("a sleep", func() bool {
		return slices.ContainsFunc(place.ProcessTree(pid), func(p place.Process) bool {
			sleep = p
			return p.Name == "sleep" && len(p.Args()) > 0
		})
	})
	return muxes.All.Locate(place.Ancestry(sleep.PID))
}

func (s *scene) panes() {
	if version, err := mux.Version(s.ctx(), s.Driver); !regexp.MustCompile(`^\d+\.\d[\w.]*$`).MatchString(version) {
		s.t.Errorf("%q is no version (%v)", version, err)
	}
	if servers := muxes.All.Servers(); !slices.Equal(servers, []mux.Server{s.server}) {
		s.t.Errorf("the servers are %v, want only %v", servers, s.server)
	}
	s.attach()
	before := len(s.list())
	first, firstPID := s.open("first", "sleep", "600")
	second, secondPID := s.open("second", "sleep", "600")
	panes := s.list()
	if len(panes) != before+2 || panes[first].PID != firstPID || panes[second].PID != secondPID || panes[first].Window == panes[second].Window {
		s.t.Errorf("opened %s (%d) and %s (%d), and got %#v", first, firstPID, second, secondPID, panes)
	}
	closed, err := place.Find(firstPID)
	s.must(err)
	s.must(s.Driver.(mux.Opener).Close(s.ctx(), s.Socket, first))
	s.wait("the pane to close", func() bool { return closed.Liveness() == place.Dead && len(s.list()) == before+1 })
	if got := s.list()[second]; got.PID != secondPID || got.WindowName != "second" {
		s.t.Errorf("after closing its neighbour, the other pane is %#v", got)
	}
	if _, _, err := s.Driver.(mux.Opener).Open(s.ctx(), s.Socket, mux.Window{Name: "x", Argv: []string{"true"}, Session: "la"}); err == nil {
		s.t.Error("a part of a session's name was taken for the whole")
	}
}

// insideTmux has the multiplexer's client in a pane of tmux.
func (s *scene) insideTmux() {
	outer := s.TmuxNamed("outer")
	terminal := outer.Window("terminal", append([]string{"-u", "TMUX"}, s.Attach...)...)
	s.wait("the client", func() bool { return s.Front() != "" })
	inner, neighbour := s.join("inner"), s.Agent(rig.StandIn{Window: "neighbour", Server: outer})
	s.checkOuter(inner, place.Position{Mux: "tmux", Session: "lab", Window: "1", WindowName: "terminal", Pane: terminal, Server: outer.Socket})
	s.focus(inner.Pane)
	neighbour.Run("tmux", "send-keys", "-t", terminal, "hello there", "Enter").Exits(4).Says("panetalk send")
	inner.Run("tmux", "-L", "outer", "send-keys", "-t", neighbour.Pane, "hello there", "Enter").Exits(4).Says("panetalk send")
}

// aroundTmux has a client of tmux in a pane of the multiplexer.
func (s *scene) aroundTmux() {
	s.attach()
	server := s.TmuxNamed("inner")
	inner, neighbour := s.Agent(rig.StandIn{Window: "inner", Server: server}), s.join("neighbour")
	server.Run("select-window", "-t", inner.Pane)
	terminal, _ := s.open("terminal", "env", "-u", "TMUX", "tmux", "-L", "inner", "attach")
	s.wait("the inner client", func() bool { return server.Run("list-clients") != "" })
	s.checkOuter(inner, s.list()[terminal].Position())
	neighbour.Run(s.Type(terminal, "hello there")...).Exits(4).Says("panetalk send")
	inner.Run(s.Type(neighbour.Pane, "hello there")...).Exits(4).Says("panetalk send")
}

func (s *scene) checkOuter(agent *rig.Agent, want place.Position) {
	s.t.Helper()
	for _, at := range []place.Place{where(agent).Place, s.listed(agent.PID).Place} {
		if at.Pane != agent.Pane || at.Outer != place.ListOf(want) {
			s.t.Errorf("it is at %#v\nwant pane %s inside %#v", at, agent.Pane, want)
		}
	}
}
