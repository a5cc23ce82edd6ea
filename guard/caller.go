package guard

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/harness"
	"panetalk/mux"
	"panetalk/place"
)

// agentEnvVar is the environment variable that plugins set on an agent's commands.
const agentEnvVar = "PANETALK_AGENT"

// A caller is the agent that makes the call, and where it runs.
type caller struct {
	Caller
	// ancestry is this process's. It stops at a daemon shared by several panes, whose parents say nothing about the caller.
	ancestry []place.Process
	// agentAncestry shows where the agent runs: it is ancestry, or the agent's own if the call does not descend from the agent.
	agentAncestry []place.Process
	// detached is set if agentAncestry cannot show that either, which leaves only the agent's recorded place.
	detached bool
	// checked caches [Guard.GuardsServer] for each server that the caller is not directly on.
	checked map[string]bool
}

// identify finds out who is calling. It reports false if the call is not
// guarded: it is a person's or a script's, or the guard is off.
func (g *Guard) identify() bool {
	g.settings = g.hub.Settings()
	if g.settings.Off {
		return false
	}
	c := caller{ancestry: lineage(os.Getpid())}
	var found bool
	if c.Caller, found = g.hub.Caller(c.ancestry); !found {
		c.Agent, c.Process = g.harnessAmong(c.ancestry)
		if c.Process.PID == 0 && !marked(c.ancestry) {
			return false
		}
	}
	c.ancestry = cutAfterDaemon(c.ancestry)
	c.agentAncestry = c.ancestry
	if !containsPID(c.ancestry, c.Process.PID) && c.Process.Liveness() == place.Alive {
		c.agentAncestry = cutAfterDaemon(slices.Concat(c.ancestry[:min(1, len(c.ancestry))], place.Ancestry(c.Process.PID)))
	}
	c.detached = !c.isAncestor(c.Process.PID) || slices.ContainsFunc(c.agentAncestry, harness.IsSharedDaemon)
	g.caller = c
	return true
}

// Refreshed returns the guard with current settings and caller from the hub, for a call that keeps reading commands.
func (g *Guard) Refreshed() *Guard {
	if now := *g; now.identify() {
		return &now
	}
	return g
}

func cutAfterDaemon(ancestry []place.Process) []place.Process {
	if at := slices.IndexFunc(ancestry, harness.IsSharedDaemon); at >= 0 {
		return ancestry[:at+1]
	}
	return ancestry
}

// lineage returns a process's ancestry. A background job whose shell has exited has lost its parents, but is still in the process
// group of whoever started it, so that group's leader is followed instead.
func lineage(pid int) []place.Process {
	ancestry := place.Ancestry(pid)
	group, _ := syscall.Getpgid(pid)
	if containsPID(ancestry, group) {
		return ancestry
	}
	starter := place.Ancestry(group)
	if len(starter) < 2 || containsPID(ancestry, starter[1].PID) { // gone, or only the first command of a pipeline
		return ancestry
	}
	return append(slices.DeleteFunc(ancestry, func(a place.Process) bool {
		own, _ := syscall.Getpgid(a.PID)
		return own != group
	}), starter...)
}

// marked reports whether this process has agentEnvVar set and no terminal. The terminal rules out a person's
// shell that has inherited the variable.
func marked(ancestry []place.Process) bool {
	return os.Getenv(agentEnvVar) != "" && (len(ancestry) == 0 || !ancestry[0].Terminal)
}

func (c caller) isAncestor(pid int) bool {
	return pid != os.Getpid() && containsPID(c.agentAncestry, pid)
}

func containsPID(processes []place.Process, pid int) bool {
	return slices.ContainsFunc(processes, func(p place.Process) bool { return p.PID == pid })
}

// onServer reports whether the caller runs, or may run, on the pane's server.
func (c caller) onServer(pane typing.Pane) bool {
	recorded := c.Place.Server
	switch {
	case recorded != "" && (pane.Server == "" || mux.SameSocket(recorded, pane.Server)):
		return true
	case c.detached:
		return recorded == ""
	}
	return len(pane.RootPIDs) == 0 || slices.ContainsFunc(pane.RootPIDs, c.isAncestor)
}

// inPane reports whether the pane is the caller's own.
func (c caller) inPane(pane typing.Pane) bool {
	if pane.PID != 0 && !c.detached {
		return c.isAncestor(pane.PID)
	}
	return pane.Pane != "" && c.Place.Pane == pane.Pane && mux.SameSocket(c.Place.Server, pane.Server)
}

// trusted reports whether a trusted program is among the processes between the agent and this call.
func (g *Guard) trusted() bool {
	if len(g.settings.Trusted) == 0 {
		return false
	}
	for _, process := range g.caller.ancestry[min(1, len(g.caller.ancestry)):] {
		if process.PID == g.caller.Process.PID {
			break
		}
		executable, script := process.Executable(), process.Script()
		for _, path := range g.settings.Trusted {
			path = shell.ExpandHome(path)
			if samePath(path, executable) || samePath(path, script) {
				return true
			}
		}
	}
	return false
}

// samePath reports whether two absolute paths are equal once symlinks are resolved.
func samePath(a, b string) bool {
	if !filepath.IsAbs(a) || !filepath.IsAbs(b) {
		return false
	}
	a, errA := filepath.EvalSymlinks(a)
	b, errB := filepath.EvalSymlinks(b)
	return errA == nil && errB == nil && a == b
}
