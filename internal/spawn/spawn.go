// Package spawn starts an agent in a new window of a multiplexer.
//
// Three processes take part. The spawner calls [Start], which opens the window. There a launcher calls [Launch], and
// becomes the agent. First it starts a watcher, which calls [Watch] and closes the window unless the spawner commits. So
// no window is left behind if the spawner fails or is killed. The hub's rules decide who may spawn.
package spawn

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"panetalk/harness"
	"panetalk/harness/agentenv"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/install/setup"
	"panetalk/internal/render"
	"panetalk/internal/textutil"
	"panetalk/mux"
	"panetalk/place"
)

// DefaultTimeout is how long an agent is given to join.
const DefaultTimeout = time.Minute

const (
	pollInterval = 20 * time.Millisecond
	// A program with no plugin counts as started once it has lasted this long.
	settleTime = 250 * time.Millisecond
	// After this long the spawner says what it waits for, since a dialog may be in the way.
	slowStart = 10 * time.Second
)

// Options say what to start, and where. A relative Dir is resolved against the working directory.
type Options struct {
	Request
	// Mux and Session choose a multiplexer, and a session or workspace of it. They default to the caller's.
	Mux, Session string
	Timeout      time.Duration
	Warn         func(string)
	// Before is called with the spawn's token before anything is started.
	Before func(token string) error

	site       *site  // overrides Mux and Session
	windowName string // if it is not the agent's name
}

// A site is where a window opens: in a session of a server, or beside one of its panes.
type site struct {
	server          mux.Server
	session, beside string
}

func (o Options) findSite(here place.Place) (site, error) {
	if o.site != nil {
		return *o.site, nil
	}
	server, beside, err := findServer(here, o.Mux, o.Session)
	return site{server, o.Session, beside}, err
}

// A Result is an agent that has been started, and what became of its task.
type Result struct {
	hub.Agent
	Task *hub.Delivery `json:"task"` // nil if it was given none
}

// String says who was started where, safe to show.
func (r Result) String() string {
	text := "started " + render.Who(r.Agent) + "\n" + textutil.Escape(r.Where)
	if r.Task != nil {
		text += "\nits task is " + r.Task.Outcome + " · id " + r.Task.ID
	}
	return text
}

// Installed names the harnesses that have a plugin and are on the PATH.
func Installed() (names []string) {
	for _, spec := range harness.Known {
		if spec.Plugin && setup.OnPath(spec.Name) {
			names = append(names, spec.Name)
		}
	}
	return names
}

// DefaultHarness returns the caller's own harness, or else the only one that is installed, or "".
func DefaultHarness(caller *hub.Caller) string {
	if me, _ := caller.Agent(); harness.Lookup(me.Harness).Plugin {
		return me.Harness
	}
	if found := Installed(); len(found) == 1 {
		return found[0]
	}
	return ""
}

// Start opens the window, waits until the agent has joined, and hands it its task.
func Start(caller *hub.Caller, o Options) (_ Result, err error) {
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return Result{}, errs.BadDir.New("this folder is gone (%v): name another with --dir", err)
	}
	if o.Task.Body != "" && !o.Nudge {
		o.Argv = harness.WithWakePrompt(o.Argv)
	}
	spawn, err := begin(caller.Identity(), o.Request)
	if _, isAgent := caller.Agent(); isAgent && errs.ReadOnly.Matches(err) {
		return Result{}, errs.ReadOnly.New("nothing was started: the hub's folder %s is read-only here, as it is in a sandbox: "+
			"use the tool talk_spawn, or run this command outside the sandbox", caller.Hub().Store().Dir())
	} else if err != nil {
		return Result{}, err
	}
	defer spawn.Close()
	w, err := o.open(caller, spawn.Token)
	if err != nil {
		return Result{}, err
	}
	var result Result
	if result.Agent, err = o.await(spawn, w); err == nil {
		result.Task, err = spawn.Commit()
	}
	if err != nil {
		w.close()
		return Result{}, err
	}
	return result, nil
}

func (o Options) open(caller *hub.Caller, token string) (window, error) {
	vars := inheritedEnv(caller)
	if !runnable(o.Argv[0], o.Dir, vars["PATH"]) {
		return window{}, errs.NoProgram.New("nothing was started: %.200q is not a program that can be run here: "+
			"check the command, or give its whole path", o.Argv[0])
	}
	shims, err := agentenv.GuardDir() // this process may be one of the other binaries
	if err != nil {
		return window{}, err
	}
	self := filepath.Join(shims, "../../../bin/panetalk")
	where, err := o.findSite(caller.Where().Place)
	if err != nil {
		return window{}, err
	}
	server := where.server
	w := mux.Window{Name: cmp.Or(o.windowName, o.Name), Session: where.session, Beside: where.beside}
	if o.Nudge {
		w.Agent = cmp.Or(harness.OfCommand(o.Argv[0]), filepath.Base(o.Argv[0]))
	}
	if o.Before != nil {
		if err := o.Before(token); err != nil {
			return window{}, err
		}
	}
	start := LaunchArgs{Token: token, Name: o.Name, Vars: vars, Relay: o.Relay}
	start.Server.Mux, start.Server.Socket = server.Name(), server.Socket
	w.Argv = []string{self, Command, start.encode()}
	return openWindow(server, w)
}

// runnable reports whether a command names a program, for a process in dir with this PATH.
func runnable(command, dir, path string) bool {
	folders := filepath.SplitList(path)
	if filepath.IsAbs(command) {
		folders = []string{"/"}
	} else if strings.Contains(command, "/") {
		folders = []string{dir}
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, err := exec.LookPath(filepath.Join(folder, command))
		return err == nil
	})
}

// await waits until the agent has joined: by its plugin, if it is a harness that has one.
func (o Options) await(spawn *Pending, w window) (hub.Agent, error) {
	hasPlugin := !o.Nudge && harness.Lookup(harness.OfCommand(o.Argv[0])).Plugin
	var started time.Time
	timeout, warned := cmp.Or(o.Timeout, DefaultTimeout), o.Warn == nil
	for start := time.Now(); ; time.Sleep(pollInterval) {
		agent, joined := spawn.Agent(w.process)
		here := agent.Address != ""
		// The launcher's record is visible before it is synced. With Nudge the launcher keeps running.
		if here && started.IsZero() && (o.Nudge || !w.launching()) {
			started = time.Now()
		}
		switch {
		case w.process.Liveness() != place.Alive:
			return hub.Agent{}, errs.Exited.New("%s ended as it started, so its window was closed: try the command by hand in %s%s",
				o.Argv[0], o.Dir, w.lastLines())
		case here && (hasPlugin && joined || !hasPlugin && !started.IsZero() && time.Since(started) > settleTime):
			return agent, nil
		case time.Since(start) > timeout:
			return hub.Agent{}, errs.Timeout.New("%s did not join within %s, so its window was closed: "+
				"start it once by hand in %s to answer its questions, and check its plugin with panetalk doctor%s",
				o.Argv[0], timeout, o.Dir, w.lastLines())
		case !warned && time.Since(start) > slowStart:
			o.Warn(fmt.Sprintf("%s has not joined yet: it may be asking a question in the window %q", o.Argv[0], cmp.Or(o.windowName, o.Name)))
			warned = true
		}
	}
}
