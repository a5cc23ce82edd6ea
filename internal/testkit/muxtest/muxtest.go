// Package muxtest is the conformance suite that every multiplexer passes.
//
// A multiplexer's folder has a conformance_test.go, which describes it in a
// [Fixture] and calls [Run]. The suite opens panes through the driver, and checks
// the results through the fixture and the installed panetalk.
package muxtest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/rig"
	"panetalk/mux"
	"panetalk/mux/muxes"
)

// Abilities are the columns of the table in docs/multiplexers.md.
type Abilities struct {
	Spawn, Screen, Jump, Notice, Names bool
	// AnyPane is whether a call can read, and type into, a pane that is not in front.
	AnyPane bool
}

// A Fixture is one multiplexer, as the suite needs it.
type Fixture struct {
	Driver mux.Driver
	Can    Abilities
	// BorrowsFocus says that a spawn may take the focus for an instant.
	BorrowsFocus bool
	// Start puts the program on the world's PATH, and starts a server with a session "lab" that holds a shell.
	Start func(*testing.T, *rig.World) Server
}

// A Server is a running multiplexer. None of its functions use the driver.
type Server struct {
	Socket string
	Attach []string // the command line of a client
	// Front returns the pane that the client shows, or "" while there is no client.
	Front func() string
	// Type and Interrupt return command lines that send a text, or Ctrl-C, to a pane.
	// Where they can only reach the pane in front, they bring it there.
	Type      func(pane, text string) []string
	Interrupt func(pane string) []string
	// GainsAnyPane says that this version has that ability, which the oldest lacks.
	GainsAnyPane bool

	// A stand-in for the real program also has these: all that it was asked to type, and to show.
	Typed, Shown func() string
}

// Run runs the suite. It changes the test's environment, so the test cannot be parallel.
func Run(t *testing.T, f Fixture) {
	t.Run("manual", f.checkManual)
	for _, scenario := range []struct {
		name string
		can  bool
		run  func(*scene)
	}{
		{"place", true, (*scene).place},
		{"panes", true, (*scene).panes},
		{"inside tmux", true, (*scene).insideTmux},
		{"around tmux", true, (*scene).aroundTmux},
		{"guard", true, (*scene).guard},
		{"spawn", f.Can.Spawn, (*scene).spawn},
		{"screen", f.Can.Screen, (*scene).screen},
		{"jump", f.Can.Jump, (*scene).jump},
		{"notice", f.Can.Notice, (*scene).notice},
		{"names", f.Can.Names, (*scene).names},
	} {
		if scenario.can {
			t.Run(scenario.name, func(t *testing.T) { scenario.run(f.newScene(t)) })
		}
	}
}

func has[Ability any](driver mux.Driver) bool {
	_, ok := driver.(Ability)
	return ok
}

// checkManual holds the declared abilities against the driver and against the manual's table.
func (f Fixture) checkManual(t *testing.T) {
	d, spec := f.Driver, f.Driver.Spec()
	implemented := Abilities{has[mux.Opener](d), has[mux.ScreenReader](d), has[mux.Focuser](d), has[mux.Notifier](d), has[mux.Namer](d), f.Can.AnyPane}
	if implemented != f.Can || !slices.Contains(muxes.All, d) {
		t.Errorf("it declares %+v and implements %+v, or is not in package muxes", f.Can, implemented)
	}
	manual, err := os.ReadFile(filepath.Join(rig.Checkout(), "docs/multiplexers.md"))
	_, row, found := strings.Cut(strings.ToLower(string(manual)), "\n| "+spec.Name+" | ")
	row, _, _ = strings.Cut(row, " |\n")
	cells := strings.Split(row, " | ")
	if !found || len(cells) != 7 {
		t.Fatalf("docs/multiplexers.md has no row of versions and six abilities for %s (%v)", spec.Name, err)
	}
	yes := func(column int) bool { return strings.HasPrefix(cells[column], "yes") }
	if documented := (Abilities{yes(1), yes(2), yes(3), yes(4), yes(5), yes(6)}); documented != f.Can {
		t.Errorf("it declares %+v, and the manual says %+v", f.Can, documented)
	}
	if tested := strings.Join(slices.Compact([]string{spec.Oldest, spec.Newest}), " to "); cells[0] != tested {
		t.Errorf("it is tested on %s, and the manual says %s", tested, cells[0])
	}
}

// A scene is a world with one server of the multiplexer.
type scene struct {
	*rig.World
	Server
	Fixture
	t      *testing.T
	server mux.Server
}

func (f Fixture) newScene(t *testing.T) *scene {
	s := &scene{World: rig.New(t), Fixture: f, t: t}
	s.Server = f.Start(t, s.World)
	s.Can.AnyPane = s.Can.AnyPane || s.GainsAnyPane
	s.server = mux.Server{Driver: f.Driver, Socket: s.Socket}
	s.Enter()
	return s
}

// ctx bounds a call of the driver by as much as any other wait.
func (s *scene) ctx() context.Context {
	ctx, cancel := context.WithTimeout(s.t.Context(), rig.Timeout)
	s.t.Cleanup(cancel)
	return ctx
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) wait(what string, done func() bool) {
	s.t.Helper()
	rig.Wait(s.t, what, done)
}

// attach attaches a person, at a terminal of their own.
func (s *scene) attach() *rig.Job {
	terminal := s.Terminal(s.Attach...)
	s.wait("the client", func() bool { return s.Front() != "" })
	return terminal
}

func (s *scene) open(name string, argv ...string) (pane string, pid int) {
	s.t.Helper()
	opener, ok := s.Driver.(mux.Opener)
	if !ok {
		s.t.Fatal("the suite opens its panes through the driver")
	}
	pane, pid, err := opener.Open(s.ctx(), s.Socket, mux.Window{Name: name, Argv: argv, Session: "lab"})
	s.must(err)
	return pane, pid
}

// agent starts a stand-in Pi in a new window.
func (s *scene) agent(window string) *rig.Agent {
	return s.Agent(rig.StandIn{Open: func(argv []string) string { pane, _ := s.open(window, argv...); return pane }})
}

func (s *scene) join(name string) *rig.Agent {
	agent := s.agent(name)
	agent.Run("panetalk", "join", "--name", name).OK()
	return agent
}

// list returns the server's panes by id.
func (s *scene) list() map[string]mux.Pane {
	s.t.Helper()
	panes, err := s.server.Panes(s.ctx())
	s.must(err)
	byID := map[string]mux.Pane{}
	for _, pane := range panes {
		byID[pane.Pane] = pane
	}
	if len(byID) != len(panes) {
		s.t.Errorf("a pane is listed twice: %+v", panes)
	}
	return byID
}

func where(agent *rig.Agent) (self hub.Agent) {
	agent.Run("panetalk", "where", "--json").OK().JSON(&self)
	return self
}

// listed returns the roster's entry for a process.
func (s *scene) listed(pid int) hub.Agent {
	var roster []hub.Agent
	s.Run("panetalk", "roster", "--json").OK().JSON(&roster)
	if i := slices.IndexFunc(roster, func(a hub.Agent) bool { return a.PID == pid }); i >= 0 {
		return roster[i]
	}
	return hub.Agent{}
}
