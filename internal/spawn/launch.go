package spawn

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"panetalk/harness"
	"panetalk/harness/run"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/mux"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// Command is the hidden command of the launcher, and with WatchFlag of the watcher.
const (
	Command   = "launch"
	WatchFlag = "watch"
)

// LaunchArgs is what the launcher and the watcher need before they can open the hub. It is on their command lines, so it
// holds no secret.
type LaunchArgs struct {
	Token  string
	Name   string // the agent's
	Server struct{ Mux, Socket string }
	Vars   map[string]string // an empty one is removed
	Relay  string            // the relay's folder, if the agent is to do one step of a relay

	Pane    string // the launcher adds these for the watcher
	Process place.ID
}

// encode returns a form that no multiplexer can mistake for its own syntax.
func (b LaunchArgs) encode() string {
	data, _ := json.Marshal(b) // it has only strings and numbers
	return "b" + base64.RawURLEncoding.EncodeToString(data)
}

// LoadLaunchArgs decodes a [LaunchArgs] from a command-line argument, and sets its variables in this process.
func LoadLaunchArgs(arg string) (b LaunchArgs, err error) {
	data, err := base64.RawURLEncoding.DecodeString(arg[min(1, len(arg)):])
	if err != nil || json.Unmarshal(data, &b) != nil {
		return b, notByHand()
	}
	return b, setVars(b.Vars)
}

func notByHand() error {
	return errs.Usage.New("this command is run by panetalk spawn, and not by hand")
}

func setVars(vars map[string]string) (err error) {
	for name, value := range vars {
		if value == "" {
			err = errors.Join(err, os.Unsetenv(name))
		} else {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}

// inheritedEnv returns the variables that a new agent takes from its spawner, so that it finds the same hub, programs and
// settings. The rest is the multiplexer's own environment, minus whatever would make it look like another agent, or part
// of one.
func inheritedEnv(caller *hub.Caller) map[string]string {
	// An agent's tools may run in a login shell, or in a server that is given few variables.
	me, _ := caller.Agent()
	var started []string
	if process, err := place.Find(me.PID); err == nil {
		started = process.Environ()
	}
	getenv := func(name string) string { return cmp.Or(os.Getenv(name), place.Getenv(started, name)) }
	vars := map[string]string{"PATH": searchPath(place.Getenv(started, "PATH"))}
	for _, name := range []string{
		"HOME", "PANETALK_MACHINE", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "PANETALK_HOME",
	} {
		vars[name] = os.Getenv(name)
	}
	if vars["PANETALK_HOME"] != "" {
		vars["PANETALK_HOME"] = caller.Hub().Store().Dir() // it may be relative
	}
	vars[naming.AgentEnvVar] = ""
	for _, spec := range harness.Known {
		vars[spec.HomeVar], vars[spec.SessionVar] = getenv(spec.HomeVar), ""
		for _, name := range spec.MarkerVars {
			vars[name] = ""
		}
	}
	delete(vars, "") // from the harnesses that have no such variable
	return vars
}

// searchPath adds the folders of another PATH to this process's, which may not even lead to the harness.
func searchPath(more string) string {
	path := filepath.SplitList(os.Getenv("PATH"))
	for _, folder := range filepath.SplitList(more) {
		if !slices.Contains(path, folder) {
			path = append(path, folder)
		}
	}
	return strings.Join(path, string(filepath.ListSeparator))
}

func (b LaunchArgs) window() window {
	return window{Server: mux.Server{Driver: muxes.All.Driver(b.Server.Mux), Socket: b.Server.Socket}, pane: b.Pane, process: b.Process}
}

// Launch makes this process, which a new pane has just started, the agent of its
// spawn. It returns only on failure, or as [run.Program] does.
func Launch(open func() (*hub.Hub, error), b LaunchArgs) (int, error) {
	self, err := place.Find(os.Getpid())
	driver := muxes.All.Driver(b.Server.Mux)
	if leader, _ := unix.Getsid(0); err != nil || leader != self.PID || driver == nil {
		return 0, notByHand()
	}
	b.Process, b.Pane = self.ID, os.Getenv(driver.Spec().PaneVar)
	if err := b.leaveWatcher(); err != nil {
		return 0, fmt.Errorf("cannot start the watcher of this window: %w", err)
	}
	h, err := open()
	if err != nil {
		return 0, err
	}
	t := readTicket(h.Store(), b.Token)
	if t == nil {
		return 0, voidTicket()
	}
	request := t.Request
	b.window().keep(true)
	if err := errors.Join(os.Chdir(request.Dir), os.Setenv("PWD", request.Dir), setVars(request.Env)); err != nil {
		return 0, err
	}
	return run.Program(h, run.Options{Become: b.registerAgent, Nudge: request.Nudge}, request.Argv)
}

// leaveWatcher starts the watcher as an orphan with no terminal, so that it is not part of the agent, and outlives it.
func (b LaunchArgs) leaveWatcher() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	watcher := exec.Command("/bin/sh", "-c", `"$@" &`, "sh", self, Command, "--"+WatchFlag, b.encode())
	watcher.Dir, watcher.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	return watcher.Run()
}

// Watch waits for the spawn to end, and reports whether it was committed. If not, the window is closed. h is nil if the
// hub cannot be opened.
func Watch(h *hub.Hub, b LaunchArgs) (kept bool) {
	if h == nil || !awaitCommit(h.Store(), b.Token) {
		b.window().close()
		return false
	}
	b.window().keep(false)
	if b.Name != "" {
		b.window().nameAgent(b.Name)
	}
	return true
}

// Close closes the window of a committed spawn, if its agent still runs in it.
func (b LaunchArgs) Close() {
	if b.Process.Liveness() == place.Alive {
		b.window().close()
	}
}
