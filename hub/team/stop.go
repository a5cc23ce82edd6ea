package team

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"panetalk/harness"
	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/membership"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/mux"
	"panetalk/place"
)

// exitTimeout is how long a process is given to end after each signal.
const exitTimeout = 5 * time.Second

// The outcomes of a stop.
const (
	Stopped        = "stopped"
	Killed         = "killed" // it did not end when it was asked to
	AlreadyOffline = "offline"
	StillRunning   = "running"
)

// A StopResult is what became of an agent that was to be stopped.
type StopResult struct {
	Address      string `json:"address"`
	Name         string `json:"name"`
	Outcome      string `json:"outcome"`
	WindowClosed bool   `json:"window_closed"`
}

// Stop ends agents, and closes the windows that spawn opened for them. If the caller may not stop one, none is stopped.
// Their conversations and mail are kept.
func Stop(c *identity.Caller, names []string) ([]StopResult, error) {
	h := c.Store
	var agents []*directory.Record
	for _, words := range names {
		r, err := directed(c, words, "stop")
		if err == nil {
			err = cmp.Or(checkNamedExactly(h, r, words), checkStoppable(h, r))
		}
		if err != nil {
			return nil, err
		}
		agents = directory.Distinct(append(agents, r))
	}
	if len(agents) == 0 {
		return nil, errs.Usage.New("name the agents to stop")
	}
	results, problems := make([]StopResult, len(agents)), make([]error, len(agents))
	var stopping sync.WaitGroup
	for i, r := range agents {
		stopping.Go(func() { results[i], problems[i] = stopOne(h, c.Current(), r) })
	}
	stopping.Wait()
	return results, errors.Join(problems...)
}

// Rename gives an agent another name. Its address, and so its mail and its approvals, stay as they are.
func Rename(c *identity.Caller, words, name string) (profile.Agent, error) {
	h := c.Store
	r, err := directed(c, words, "rename")
	if err != nil {
		return profile.Agent{}, err
	}
	before := identity.Label(h, r)
	if r, err = membership.Rename(h, r, name); err != nil {
		return profile.Agent{}, err
	}
	identity.LogAction(h, "renamed", c.Current(), r, "from "+before)
	if server, pane, found := paneOf(r); found && ownsScreen(r.Process) {
		if namer, ok := server.Driver.(mux.Namer); ok {
			_ = namer.NameAgent(context.Background(), server.Socket, pane, name) // it may not take such a name
		}
	}
	return identity.Describe(h, r), nil
}

// directed returns the agent that some words name, if it is on this machine and the caller is a person or its lead.
func directed(c *identity.Caller, words, verb string) (*directory.Record, error) {
	h, me := c.Store, c.Current()
	r, err := agentNamed(c, words)
	if err != nil {
		return nil, err
	}
	ledToTheEnd := r.Life() == place.Dead && me.IsAgent() && r.Spawn.LeadProcess == me.Process && me.Owns(r.Spawn.Lead)
	switch label := identity.Label(h, r); {
	case !me.IsPerson() && !policy.Leads(me, r) && !ledToTheEnd:
		identity.LogAccessDenied(h, me.Address, r.Address, verb+" is for a person, or the agent's lead")
		return nil, errs.NotYours.New("nothing was done: only a person, or the agent that spawned %s, may %s it: "+
			"ask your user to run panetalk %[2]s in a terminal of their own", label, verb)
	case r.IsRemote():
		return nil, errs.Usage.New("nothing was done: %s is on %s: run panetalk %s there", label, r.Peer, verb)
	}
	return r, nil
}

// checkNamedExactly refuses a loose match. The name of a worker that never started may well be in its lead's title.
func checkNamedExactly(h *store.Store, r *directory.Record, words string) error {
	agent, words := roster.Entry(h, r), strings.TrimSpace(words)
	names := []string{agent.Name, agent.HarnessName, agent.Role, agent.WindowName, agent.Harness}
	if naming.Kind(words) != "" || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, words) }) {
		return nil
	}
	problem := errs.Unsure.New("nothing was stopped: %.200q is no agent's name, and only resembles %s: "+
		"if you mean that one, run panetalk stop %s", words, identity.Label(h, r), r.Address)
	problem.Candidates = []profile.Agent{agent}
	return problem
}

func checkStoppable(h *store.Store, r *directory.Record) error {
	switch {
	case r.Life() == place.Unknown:
		return errs.CannotStop.New("nothing was stopped: the process of %s cannot be seen from here: end it where it runs",
			identity.Label(h, r))
	case identity.IsSharedDaemon(r.Process):
		return errs.CannotStop.New("nothing was stopped: the pane of %s is not known, and its process serves other agents too: "+
			"quit it in its own terminal", identity.Label(h, r))
	}
	return nil
}

func stopOne(h *store.Store, by, r *directory.Record) (StopResult, error) {
	result := StopResult{Address: r.Address, Name: identity.Label(h, r), Outcome: AlreadyOffline}
	if r.Life() == place.Dead {
		return result, nil
	}
	mark := func(stopped bool) error {
		_, err := identity.Update(h, r, func(r *directory.Record) { r.Stopped = stopped })
		return err
	}
	if err := mark(true); err != nil {
		result.Outcome = StillRunning
		return result, err
	}
	closeWindow := spawnedWindow(r)
	result.Outcome = end(r.Process)
	if result.Outcome == StillRunning {
		problem := errs.CannotStop.New("%s did not end, even when killed: see process %d", result.Name, r.Process.PID)
		return result, errors.Join(problem, mark(false))
	}
	h.Mail.Notifier(naming.MailboxName(r.Address)).Notify() // for a plugin that outlives the pane
	result.WindowClosed = closeWindow()
	identity.LogAction(h, "stopped", by, r, result.Outcome)
	return result, nil
}

// end asks a process to exit, and failing that kills it and its descendants. It never signals a shared daemon below it.
func end(id place.ID) (outcome string) {
	tree := treeOf(id)
	if len(tree) == 0 {
		return Stopped
	}
	ended := func() bool { return id.Liveness() == place.Dead }
	polite := syscall.SIGTERM
	if tree[0].InteractiveShell() {
		polite = syscall.SIGHUP // it ignores the other
	}
	signal(id, polite)
	signal(id, syscall.SIGCONT) // it may be suspended
	if clock.Await(exitTimeout, ended) {
		for _, process := range tree {
			if process.Group == tree[0].Group { // a script does not pass the signal on to its command
				signal(process.ID, polite)
			}
		}
		return Stopped
	}
	for _, process := range treeOf(id) {
		signal(process.ID, syscall.SIGKILL)
	}
	if clock.Await(exitTimeout, ended) {
		return Killed
	}
	return StillRunning
}

// treeOf lists a process and its descendants, except the current process. It is empty if the process has ended.
func treeOf(id place.ID) []place.Process {
	tree := harness.Below(id.PID)
	if len(tree) == 0 || tree[0].ID != id {
		return nil
	}
	return slices.DeleteFunc(tree, func(p place.Process) bool { return p.PID == os.Getpid() })
}

// signal never reaches a later process with the same pid: on Linux the handle is tied to the process before its start time is checked.
func signal(id place.ID, sig syscall.Signal) {
	process, err := os.FindProcess(id.PID)
	if err != nil {
		return
	}
	if id.Liveness() == place.Alive {
		_ = process.Signal(sig) // the caller sees whether it ends
	}
	_ = process.Release()
}

// spawnedWindow returns a function that closes the pane that spawn opened for a live agent, and reports whether
// there was one. A conversation that was spawned once, and resumed elsewhere, has none.
func spawnedWindow(r *directory.Record) (closeIt func() bool) {
	none := func() bool { return false }
	first := r.Spawn.Process
	server, pane, found := paneOf(r)
	opener, canClose := server.Driver.(mux.Opener)
	if !found || !canClose || !slices.ContainsFunc(place.Ancestry(r.Process.PID), func(p place.Process) bool { return p.ID == first }) {
		return none
	}
	holds := func(pids ...int) bool {
		panes, _ := server.Panes(context.Background()) // a server that is gone has none
		return slices.ContainsFunc(panes, func(p mux.Pane) bool { return p.Pane == pane && slices.Contains(pids, p.PID) })
	}
	if !holds(first.PID) {
		return none
	}
	return func() bool {
		// Most panes close with their program. One that does not is still ours only if nothing else has started in it.
		return !holds(first.PID, 0) || opener.Close(context.Background(), server.Socket, pane) == nil || !holds(first.PID, 0)
	}
}
