package mux_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/rig"
	"panetalk/mux"
	"panetalk/mux/herdr"
	"panetalk/mux/muxes"
	"panetalk/mux/tmux"
	"panetalk/place"
)

func locate(pid int) place.Place { return muxes.All.Locate(place.Ancestry(pid)) }

func entered(t *testing.T) *rig.World {
	w := rig.New(t)
	w.Enter()
	return w
}

func tmuxPID(server *rig.Tmux, pane, format string) int {
	pid, _ := strconv.Atoi(server.Run("display-message", "-p", "-t", pane, format))
	return pid
}

// sleepIn opens a window whose command ends in a sleep, and returns both.
func sleepIn(t *testing.T, server *rig.Tmux, argv ...string) (pane string, pid int) {
	t.Helper()
	pane = server.Window("work", argv...)
	return pane, rig.AwaitSleep(t, tmuxPID(server, pane, "#{pane_pid}")).PID
}

func TestALinkedWindowIsInEachOfItsSessions(t *testing.T) {
	rig.EveryTmux(t, func(t *testing.T, program string) {
		w := entered(t)
		w.UseTmux(program)
		billing, other := w.Join("billing"), w.Agent(rig.StandIn{Window: "other"})
		w.Tmux().Run("new-session", "-d", "-s", "$prod", ";", "link-window", "-d", "-s", billing.Pane, "-t", "$1:7")
		w.Tmux().Run("rename-window", "-t", billing.Pane, "$bills")
		own := place.Position{Mux: "tmux", Session: "lab", Window: "1", WindowName: "$bills", Pane: billing.Pane, Server: w.Tmux().Socket}
		linked := own
		linked.Session, linked.Window = "$prod", "7"
		equal(t, "positions", locate(billing.PID).Positions(), []place.Position{linked, own})
		equal(t, "panes, each once", len(muxes.All.AllPanes(t.Context(), func() []place.Place { return nil })), 4)
		// Two agents are in lab, though one is listed under another session.
		w.Run("panetalk", "send", "the agent in session lab", "hello").Exits(3)
		other.Kill()
		w.Run("panetalk", "send", "the agent in session lab", "hello").OK()
		w.Run("panetalk", "spawn", "--json", "--name", "x", "--session", "$prod", "--", "sleep", "600").OK().Says("$prod")
	})
}

// byTerminal is a multiplexer that knows only the terminal of its one pane.
type byTerminal struct {
	tmux.Driver
	tty string
}

func (d byTerminal) Panes(context.Context, string) ([]mux.Pane, error) {
	return []mux.Pane{{TTY: d.tty}}, nil
}

func TestAPaneIsKnownByItsTerminal(t *testing.T) {
	w := entered(t)
	pane, _ := sleepIn(t, w.Tmux(), "sh", "-c", "sleep 600; :")
	driver := byTerminal{tty: w.Tmux().Run("display-message", "-p", "-t", pane, "#{pane_tty}")}
	panes, _ := mux.Server{Driver: driver}.Panes(t.Context())
	equal(t, "its process", panes[0].PID, tmuxPID(w.Tmux(), pane, "#{pane_pid}"))
}

// On macOS a server with a full queue refuses a connection, as a socket does at which nobody listens.
func TestARefusedConnectionMeansNoServerOnlyIfNoneRuns(t *testing.T) {
	w := entered(t)
	server := herdr.Server(filepath.Join(w.Mkdir(w.Home+"/.config/herdr"), "herdr.sock"))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: server.Socket, Net: "unix"})
	if err != nil {
		t.Fatal(err)
	}
	listener.SetUnlinkOnClose(false)
	_ = listener.Close()
	_, err = server.Panes(t.Context())
	equal(t, "with no process, it is gone", errors.Is(err, syscall.ECONNREFUSED), true)

	rig.AwaitSleep(t, w.Start(w.CopyProgram("/bin/sh", "herdr"), "-c", "sleep 600; :", "server").PID())
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err = server.Panes(ctx)
	equal(t, "with one, it did not answer", errors.Is(err, context.DeadlineExceeded), true)
}

func TestEveryMultiplexerIsTestedGuardedAndPackaged(t *testing.T) {
	release, _ := os.ReadFile("../.goreleaser.yaml")
	for _, name := range muxes.All.Names() {
		if muxes.Grammars.Named(name) == nil || !strings.Contains(string(release), "/shims/"+name+",") {
			t.Errorf("%s has no grammar, or the Debian package has no link to the guard for it", name)
		}
		if text, err := os.ReadFile(name + "/conformance_test.go"); !strings.Contains(string(text), "muxtest.Run(") {
			t.Errorf("%s does not run the conformance suite (%v)", name, err)
		}
	}
}

func TestLocateNeedsNoTrueVariables(t *testing.T) {
	w := entered(t)
	own, other := w.TmuxNamed("own"), w.Tmux()
	for name, argv := range map[string][]string{
		"none at all":    {"env", "-i", "sleep", "600"},
		"another pane":   {"env", "TMUX_PANE=%0", "sleep", "600"},
		"another server": {"env", "TMUX=" + other.Socket + ",1,0", "TMUX_PANE=%0", "sleep", "600"},
		"a dead server":  {"env", "TMUX=/nowhere,1,0", "HERDR_SOCKET_PATH=/nowhere", "sleep", "600"},
	} {
		pane, pid := sleepIn(t, own, argv...)
		at := locate(pid)
		equal(t, name, [2]string{at.Server, at.Pane}, [2]string{own.Socket, pane})
	}
}

func TestLocateFindsASocketOutsideTmuxsFolder(t *testing.T) {
	w := entered(t)
	socket := filepath.Join(w.Root, "my, socket")
	out := w.Run("tmux", "-uS"+socket, "new-session", "-dPF", "#{pane_pid}", "env", "-i", "sleep", "600").OK().Stdout
	equal(t, "server", locate(rig.AwaitSleep(t, awaitPID(t, w, w.Write("pid", out))).PID).Server, socket)
}

// These inherit the variables of a server or a pane, and are in none.
func TestLocateBorrowsNoPane(t *testing.T) {
	w := entered(t)
	server := w.Tmux()
	file := filepath.Join(w.Root, "job")
	server.Run("run-shell", "-b", "echo $$ >"+file+"; exec sleep 600")
	equal(t, "a job of the server", locate(awaitPID(t, w, file)).Mux, "")

	codex := w.CopyProgram("/bin/sh", "codex")
	_, tool := sleepIn(t, server, codex, "-c", "sleep 600; :", "app-server", "--managed-daemon")
	equal(t, "a tool of the shared daemon", locate(tool).Mux, "")
	equal(t, "no process", muxes.All.Locate(nil), place.Place{Machine: "server"})
}

// A server in another pid namespace reports pids that mean something else here.
func TestLocateIsNotFooledByForeignPIDs(t *testing.T) {
	w := entered(t)
	pid := rig.AwaitSleep(t, w.Env("TMUX="+w.Tmux().Socket+",1,0").Start(ownSleep(w), "600").PID()).PID
	for server, want := range map[int]string{os.Getpid(): "%7", pid: ""} {
		w.Run("rm", "-f", filepath.Join(w.Bin, "tmux")).OK()
		script := w.Write("foreign", fmt.Sprintf(`#!/bin/sh
echo "$7" | sed 's/#{pane_id}/%%7/; s/#{?pane_dead,0,#{pane_pid}}/%d/; s/#{pid}/%d/'`, pid, server))
		w.Run("cp", script, filepath.Join(w.Bin, "tmux")).OK()
		equal(t, "pane", locate(pid).Pane, want)
	}
}

func TestLocateInHerdr(t *testing.T) {
	w := entered(t)
	herdrfake.Start(t, w, "default").Add(herdrfake.Pane{ID: "w1:p1", PID: w.Start("sleep", "600").PID()})
	server := herdrfake.Start(t, w, "lab")
	agent := server.Agent(herdrfake.Pane{ID: "w1:p1", Tab: 3}, rig.StandIn{})
	server.Label("w1", "review")
	want := place.Place{Machine: "server", Mux: "herdr", Session: "review", Window: "3", Pane: "w1:p1", Cwd: w.Dir, Server: server.Socket}
	equal(t, "in an unnamed tab", locate(agent.PID), want)

	server.Move("w1:p1", "w2:p4")
	server.Label("w2", "docs")
	server.Label("w2:t3", "changelog")
	want.Session, want.WindowName, want.Pane = "docs", "changelog", "w2:p4"
	equal(t, "after a move", locate(agent.PID), want)

	for id, env := range map[string][]string{"w3:p1": nil, "w3:p2": server.Env("w2:p4"), "w3:p3": server.Env("w9:p9")} {
		pid := rig.AwaitSleep(t, w.Env(env...).Start("sleep", "600").PID()).PID
		equal(t, "before it has a pane", locate(pid).Mux, "")
		server.Add(herdrfake.Pane{ID: id, PID: pid})
		equal(t, "with absent or wrong variables", locate(pid).Pane, id)
	}
}

func TestInnermostMultiplexerWins(t *testing.T) {
	w := entered(t)
	fake := herdrfake.Start(t, w, "default")

	program := w.CopyProgram("/bin/sh", "herdr")
	pane, inHerdr := sleepIn(t, w.Tmux(), slices.Concat([]string{"env"}, fake.Env("w1:p1"), []string{program, "-c", "sleep 600; :", "server"})...)
	equal(t, "a herdr job that is in no pane", locate(inHerdr).Mux, "")
	fake.Add(herdrfake.Pane{ID: "w1:p1", PID: inHerdr})
	equal(t, "herdr inside tmux", locate(inHerdr).Pane, "w1:p1")
	equal(t, "that herdr server itself", locate(tmuxPID(w.Tmux(), pane, "#{pane_pid}")).Pane, pane)

	// With -D the server stays below the pane that started it.
	outer := w.Env(fake.Env("w1:p2")...).Start("sh", "-c", "tmux -L inner -D; :")
	fake.Add(herdrfake.Pane{ID: "w1:p2", PID: outer.PID()})
	rig.Wait(t, "the inner server", func() bool { return w.Run("tmux", "-NL", "inner", "new", "-d", "sleep", "600").Code == 0 })
	fake.Requests()
	equal(t, "tmux inside herdr", locate(rig.AwaitSleep(t, outer.PID()).PID).Mux, "tmux")
	equal(t, "questions to the outer server", len(fake.Requests()), 0)
}

func TestServersAndPanes(t *testing.T) {
	w := entered(t)
	own, fake := w.Tmux(), herdrfake.Start(t, w, "lab")
	w.Write(filepath.Join(filepath.Dir(own.Socket), "default.lock"), "")
	link := filepath.Join(w.Root, "link")
	w.Run("ln", "-s", fake.Socket, link).OK()
	t.Setenv("TMUX", own.Socket+",1,0")
	t.Setenv("HERDR_SOCKET_PATH", link)
	servers := muxes.All.Servers()
	if want := []mux.Server{{Driver: tmux.Driver{}, Socket: own.Socket}, herdr.Server(link)}; !slices.Equal(servers, want) {
		t.Fatalf("servers are %v, want %v", servers, want)
	}

	for n := 1; n <= 20; n++ {
		fake.Add(herdrfake.Pane{ID: "w1:p" + strconv.Itoa(n), PID: 100 + n, Agent: "pi", Status: "blocked"})
	}
	panes, err := servers[1].Panes(t.Context())
	if err != nil || len(panes) != 20 {
		t.Fatalf("got %d panes, %v", len(panes), err)
	}
	for i, pane := range panes {
		id := "w1:p" + strconv.Itoa(i+1)
		at := place.Place{Machine: "server", Mux: "herdr", Session: "home", Window: "1", Pane: id, Server: link}
		equal(t, id, pane, mux.Pane{Place: at, PID: 101 + i, Agent: "pi", Waiting: true})
	}

	refusal, _ := errors.AsType[*herdr.Error](herdr.Request(t.Context(), link, "pane.get", map[string]string{"pane_id": "w9:p9"}, nil))
	equal(t, "herdr's refusal", refusal != nil && refusal.Code == "pane_not_found", true)
	_, err = tmux.Run(t.Context(), own.Socket, "kill-pane", "-t", "%99")
	equal(t, "tmux's refusal", err.Error(), "tmux: can't find pane: %99")
}

func TestASurveyAlsoAsksTheServersOfPlacesEachOnce(t *testing.T) {
	w := entered(t)
	own, fake := w.Tmux(), herdrfake.Start(t, w, "lab")
	fake.Add(herdrfake.Pane{ID: "w1:p1", PID: 101})
	hidden := filepath.Join(w.Root, "hidden")
	w.Run("mv", fake.Socket, hidden).OK()
	found := func(places ...place.Place) (ids []string) {
		for _, pane := range muxes.All.AllPanes(t.Context(), func() []place.Place { return places }) {
			ids = append(ids, pane.Pane)
		}
		return ids
	}
	equal(t, "panes that the environment leads to", found(), []string{"%0"})
	there := place.Place{Mux: "herdr", Server: hidden, Pane: "w1:p1"}
	equal(t, "with places", found(there, place.Place{Mux: "tmux", Server: own.Socket, Pane: "%0"}, there), []string{"%0", "w1:p1"})
}

func TestListingHerdrPanesAsksOnlyAboutThoseThatMoved(t *testing.T) {
	w := entered(t)
	fake := herdrfake.Start(t, w, "default")
	var want []int
	sleep := ownSleep(w)
	for _, id := range []string{"w1:p1", "w1:p2", "w1:p3"} {
		// Like a real server, the stand-in's process is the parent of these.
		pid := w.Terminal(slices.Concat([]string{"env"}, fake.Env(id), []string{sleep, "600"})...).PID()
		want = append(want, rig.AwaitSleep(t, pid).PID)
		fake.Add(herdrfake.Pane{ID: id, PID: pid})
	}
	rig.AwaitSleep(t, w.Env(fake.Env("w1:p1")...).Start("sleep", "600").PID()) // a plugin's hook
	fake.Move("w1:p2", "w2:p1")
	panes, err := herdr.Server(fake.Socket).Panes(t.Context())
	if !slices.EqualFunc(panes, want, func(pane mux.Pane, pid int) bool { return pane.PID == pid }) {
		t.Errorf("got %+v, %v; want the pids %v", panes, err, want)
	}
	equal(t, "requests: one listing, one pane", len(fake.Requests()), 2)
}

func TestAHungServerCostsABoundedWait(t *testing.T) {
	w := entered(t)
	fake := herdrfake.Start(t, w, "default")
	agent := fake.Agent(herdrfake.Pane{ID: "w1:p1"}, rig.StandIn{})
	fake.Hang()
	frozen, _ := os.FindProcess(tmuxPID(w.Tmux(), "%0", "#{pid}"))
	if err := frozen.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = frozen.Signal(syscall.SIGCONT) }()

	equal(t, "servers", len(muxes.All.Servers()), 2)
	for _, server := range muxes.All.Servers() {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if _, err := server.Panes(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: the error is %v", server.Name(), err)
		}
		cancel()
	}
	equal(t, "place", locate(agent.PID), place.Place{Machine: "server", Cwd: w.Dir})
}
