package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

const workersKeepOut = "[[deny]]\nfrom = \"worker\"\nto = \"database\"\nreason = \"keep out\"\n"

// A launchWorld has a worker, whom the rules keep from the database, and a script that tries.
type launchWorld struct {
	*rig.World
	t       *testing.T
	worker  *rig.Agent
	address string
}

func newLaunchWorld(t *testing.T, w *rig.World) launchWorld {
	w.Write(filepath.Join(w.Hub, "rules.toml"), workersKeepOut)
	w.Join("db", "--role", "database")
	l := launchWorld{World: w, t: t, worker: w.Join("builder", "--role", "worker")}
	var me struct{ Address string }
	l.worker.Run("panetalk", "where", "--json").OK().JSON(&me)
	l.address = me.Address
	w.Write(filepath.Join(w.Bin, "try"), fmt.Sprintf(`#!/bin/sh
PATH=$PATH:%s
{ panetalk where --json; panetalk send db hello; echo "status $?"; } >"%s/$1" 2>&1
`, filepath.Join(w.Prefix, "bin"), w.Dir))
	return l
}

// tried waits for what the script try wrote under a name.
func (l launchWorld) tried(name string) (output string) {
	l.t.Helper()
	rig.Wait(l.t, "the script of "+name, func() bool {
		output = l.Read(filepath.Join(l.Dir, name))
		return strings.Contains(output, "status ")
	})
	return output
}

func (l launchWorld) isWorkers(name string) string {
	l.t.Helper()
	output := l.tried(name)
	if !strings.Contains(output, `"address":"`+l.address) || !strings.Contains(output, "keep out") {
		l.t.Errorf("%s should be the worker's, and be denied:\n%s", name, output)
	}
	return output
}

func (l launchWorld) isPersons(name string) {
	l.t.Helper()
	if output := l.tried(name); !strings.Contains(output, `"address":"human://`) || !strings.Contains(output, "status 0") {
		l.t.Errorf("%s should be the person's:\n%s", name, output)
	}
}

func TestWhatAnAgentLaunchesIsThatAgent(t *testing.T) {
	rig.SkipIfShort(t, "it launches programs in many ways")
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		l := newLaunchWorld(t, w)
		w.Write(filepath.Join(w.Bin, "orphan"), "#!/bin/sh\ntrap '' HUP\nparent=$$\n"+
			"(while kill -0 $parent 2>/dev/null; do sleep 0.02; done; sleep 0.3; try $1) >/dev/null 2>&1 &\n")
		w.Write(filepath.Join(w.Dir, "job.conf"), "run-shell 'try sourced'\n")
		w.Write(filepath.Join(w.Dir, "opener.sh"), "tmux new-window -d 'try nested'\n")
		w.Tmux().Window("victim")
		w.Terminal("tmux", "attach", "-t", "lab").WaitFor("lab") // a popup needs a client
		for name, line := range map[string]string{
			"window":    `tmux new-window -d 'try window'`,
			"words":     `tmux neww -d try words`,
			"variable":  `tmux new-window -d 'P=try; exec $P variable'`,
			"split":     `tmux split-window -d -t lab:shell 'cd / && try split'`,
			"session":   `tmux new-session -d -s other 'try session'`,
			"server":    `tmux -L own new-session -d 'try server'`,
			"respawned": `tmux respawn-pane -k -t victim 'try respawned'`,
			"newpath":   `tmux new-window -d "env PATH=$OWN try newpath"`,
			"chained":   `tmux new-window -d -n fresh \; send-keys -t fresh "$(command -v try) chained" Enter`,
			"popup":     `tmux display-popup -E 'try popup'`,
			"job":       `tmux run-shell -b 'try job'`,
			"condition": `tmux if-shell 'try condition' ''`,
			"piped":     `tmux pipe-pane -t lab:shell 'try piped'`,
			"sourced":   `tmux source-file job.conf`,
			"hook":      `tmux set-hook -g after-rename-window 'run-shell "try hook"' \; rename-window -t lab:db db`,
			"nested":    `tmux run-shell "sh $PWD/opener.sh"`,
			"closed":    `tmux new-window -d 'orphan closed'`,
			"left":      `tmux run-shell 'orphan left'`,
		} {
			l.worker.Env("OWN=" + w.Getenv("PATH")).Sh(line).OK()
			l.isWorkers(name)
		}
	})
}

func TestThePersonsOwnWindowStaysTheirs(t *testing.T) {
	t.Parallel()
	l := newLaunchWorld(t, rig.New(t))
	l.worker.Run("tmux", "new-window", "-d", "sleep 600").OK()
	l.worker.Run("tmux", "run-shell", "true").OK()
	l.Tmux().Window("mine", "try", "beside")
	l.isPersons("beside")
	l.Tmux().Type("lab:shell", "try typed")
	l.isPersons("typed")
}

func TestAPersonTakesOverAShellThatAnAgentUsed(t *testing.T) {
	rig.SkipIfShort(t, "it starts a great many processes")
	t.Parallel()
	l := newLaunchWorld(t, rig.New(t))
	server := l.Tmux()
	l.worker.Run("tmux", "new-window", "-d", "-n", "opened").OK()
	l.worker.Run("tmux", "send-keys", "-t", "lab:shell", "try keys", "Enter").OK()
	l.isWorkers("keys")
	for _, window := range []string{"opened", "shell"} {
		target, path := "lab:"+window, "PATH=$PATH:"+l.Getenv("PATH")+"; " // a login shell has its own
		server.Type(target, path+"cd "+l.Dir+"; panetalk pause --all")
		server.WaitFor(target, "only a person")
		server.WaitFor(target, "type: panetalk takeover")

		l.worker.Run("tmux", "send-keys", "-t", target, "panetalk takeover", "Enter").Exits(4)
		server.Type(target, "sh -c 'panetalk takeover; :'")
		server.WaitFor(target, "a script cannot")

		server.Type(target, "sh -c 'until [ -e go ]; do sleep 0.02; done; try running-"+window+"' & sleep 0.1; panetalk takeover")
		server.WaitFor(target, "are yours")
		server.Type(target, "try after-"+window+"; touch go; wait; rm go")
		l.isPersons("after-" + window)
		l.isWorkers("running-" + window)

		l.worker.Run("tmux", "send-keys", "-t", target, "try again-"+window, "Enter").OK()
		l.isWorkers("again-" + window)
	}
}

func TestAnAgentThatAnotherLaunchesIsUnderItsRules(t *testing.T) {
	t.Parallel()
	l := newLaunchWorld(t, rig.New(t))
	l.Write(filepath.Join(l.Bin, "droid"), "#!/bin/sh\ntry $1; :\n")
	l.Write(filepath.Join(l.Bin, "joiner"), "#!/bin/sh\npanetalk join --name third --role tests; try joined; :\n")
	for name, command := range map[string]string{
		"harness": "droid harness",
		"run":     "panetalk run --name second --role tests -- try run",
		"joined":  "joiner",
	} {
		l.worker.Run("tmux", "new-window", "-d", command).OK()
		if output := l.tried(name); strings.Contains(output, `"address":"`+l.address) || !strings.Contains(output, "keep out") {
			t.Errorf("%s should be an agent of its own, and be denied:\n%s", name, output)
		}
	}
	l.worker.Run("panetalk", "where").OK().Says("builder")
}

func TestAProgramThatRunsCommandsBehindItsOwnScreenIsNoPerson(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	unknown := w.Agent(rig.StandIn{Process: "brand-new", Window: "new", Terminal: true})
	unknown.Run("panetalk", "pause", "--all").Exits(4).Says("script://")
	unknown.Sh("panetalk where --json | cat").OK().Says("script://")
	unknown.Run(w.Person().Command("panetalk", "pause", "--all").Args...).Exits(4) // with a terminal of its own

	w.Write(filepath.Join(w.Dir, "Makefile"), "all:\n\t@panetalk where --json >out 2>&1 </dev/null; cat out\n")
	for _, line := range []string{"timeout 60 panetalk where --json | cat", "echo --json | xargs panetalk where", "make"} {
		pane := w.Tmux().Window("mine")
		w.Tmux().Type(pane, "cd "+w.Dir+"; "+line)
		w.Tmux().WaitFor(pane, "human://")
	}
}

func TestAShellThatThePersonOpensBesideAnAgentsLaunchStaysTheirs(t *testing.T) {
	t.Parallel()
	l := newLaunchWorld(t, rig.New(t))
	server := l.Tmux()
	l.Terminal("tmux", "attach", "-t", "lab").WaitFor("lab") // a popup needs a client
	for name, line := range map[string]string{
		"command": `tmux new-window -d 'true || try command'`,
		"shell":   `tmux new-window -d bash --norc`,
		"popup":   `tmux display-popup -E true`,
	} {
		l.worker.Sh(line).OK()
		pane := server.Window("mine", "bash", "--norc")
		server.Type(pane, "echo \"$((6 * 7)) ready\"")
		server.WaitFor(pane, "42 ready")
		pid, _ := strconv.Atoi(server.Run("display-message", "-p", "-t", pane, "#{pane_pid}"))
		if shell := (place.Process{ID: place.ID{PID: pid}}); len(shell.Environ()) == 0 { // as on macOS, where it may be the agent's
			server.Type(pane, "panetalk takeover")
		}
		server.Type(pane, "try "+name)
		l.isPersons(name)
	}
}

// isSuspects checks that a script spoke neither for the person nor for a wrong agent, and that it was denied and guarded.
func (l launchWorld) isSuspects(name string) {
	l.t.Helper()
	output := l.tried(name)
	if !strings.Contains(output, `"address":"script://`) || !strings.Contains(output, "keep out") {
		l.t.Errorf("%s should be a script's, and be denied:\n%s", name, output)
	}
	if typed := l.Read(filepath.Join(l.Dir, name+".keys")); !strings.Contains(typed, "nothing was typed") {
		l.t.Errorf("%s should be guarded: %q", name, typed)
	}
}

func TestAJobThatMayBeEitherOfTwoAgentsIsBoundByEveryDeny(t *testing.T) {
	t.Parallel()
	l := newLaunchWorld(t, rig.New(t))
	lead := l.Join("lead")
	l.Write(filepath.Join(l.Bin, "orphan"), "#!/bin/sh\ntrap '' HUP\ncd "+l.Dir+"\n"+
		"(until [ -e go ]; do sleep 0.02; done; tmux send-keys -t lab:db 'some words' 2>left.keys; try left) >/dev/null 2>&1 &\n")
	l.worker.Run("tmux", "new-window", "-d", "-n", "closing", "orphan").OK()
	rig.Wait(t, "the pane to close", func() bool { return !strings.Contains(l.Tmux().Run("list-windows", "-a"), "closing") })
	lead.Run("tmux", "new-window", "-d", "sleep 600").OK()
	l.Write(filepath.Join(l.Dir, "go"), "")
	l.isSuspects("left")
}

func TestALaunchThatCannotBeRecordedIsNotThePersons(t *testing.T) {
	t.Parallel()
	l := newLaunchWorld(t, rig.New(t))
	l.Write(filepath.Join(l.Hub, "launches"), "a file in the folder's place")
	l.Write(filepath.Join(l.Bin, "build"), "#!/bin/sh\ntmux send-keys -t lab:db 'some words' 2>"+l.Dir+"/window.keys; try window\n")
	l.worker.Run("tmux", "new-window", "-d", "build").OK()
	l.isSuspects("window")
	l.Tmux().Window("mine", "try", "beside")
	l.isPersons("beside")
}

func TestAnAgentThatThePersonStartsBesideAnothersLaunchIsNotThatOnes(t *testing.T) {
	t.Parallel()
	l := newLaunchWorld(t, rig.New(t))
	l.Join("lead").Run("tmux", "new-window", "-d", "sleep 600").OK()
	l.Tmux().Window("mine", "panetalk", "run", "--name", "second", "--role", "worker", "--", "sh", "-c", "panetalk leave; try left; :")
	if output := l.tried("left"); !strings.Contains(output, `"name":"second"`) || !strings.Contains(output, "keep out") {
		t.Errorf("it should still be the second worker, and be denied:\n%s", output)
	}
}

// Claude Code has a multiplexer start a teammate, with no guard on the way, and gives it the lead's conversation.
func TestATeammateIsUnderItsLeadsRules(t *testing.T) {
	t.Parallel()
	l := newLaunchWorld(t, rig.New(t))
	lead := l.Agent(rig.StandIn{Process: "claude", Window: "lead", Via: []string{"panetalk", "run", "--role", "worker", "--"}})
	lead.Hook(`{"session_id":"c1"}`, "panetalk", "hook", "claude", "start")
	args := []string{"--agent-name", "helper", "--team-name", "shop", "--parent-session-id", "c1"}
	l.Agent(rig.StandIn{Process: "claude", Window: "mate", Args: args}).Run("panetalk", "send", "db", "hi").Exits(4).Says("keep out")
	l.Agent(rig.StandIn{Process: "claude", Window: "other"}).Run("panetalk", "send", "db", "hi").OK()
}
