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

// agentEnvVar is the variable by which plugins mark an agent's commands.
const agentEnvVar = "PANETALK_AGENT"

// A caller is the agent that makes the call, and where it sits.
type caller struct {
	Caller
	// ancestry is this process's. It ends at a daemon that panes share: above that, it says nothing.
	ancestry []place.Process
	// agentAncestry shows where the agent sits: it is the ancestry, or the agent's own if the call does not descend from it.
	agentAncestry []place.Process
	// detached is whether not even that can show it, so that only the agent's recorded place is left.
	detached bool
	// judged remembers [Guard.GuardsServer] for each server that the seat does not settle.
	judged map[string]bool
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

// Refreshed returns the guard as the hub has it now, for a call that goes on reading commands.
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

// lineage is a process's ancestry. A background job whose shell has ended has lost
// that, but is still in the process group of whoever started it.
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

// marked reports whether this process bears an agent's mark. A person's shell
// in a pane can inherit one, and is told apart by its terminal.
func marked(ancestry []place.Process) bool {
	return os.Getenv(agentEnvVar) != "" && (len(ancestry) == 0 || !ancestry[0].Terminal)
}

func (c caller) isAncestor(pid int) bool {
	return pid != os.Getpid() && containsPID(c.agentAncestry, pid)
}

func containsPID(processes []place.Process, pid int) bool {
	return slices.ContainsFunc(processes, func(p place.Process) bool { return p.PID == pid })
}

// onServer reports whether the caller sits on the pane's server, or may.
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

// trusted reports whether a trusted program stands between the agent and the call.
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

// samePath reports whether two absolute paths have one real path.
func samePath(a, b string) bool {
	if !filepath.IsAbs(a) || !filepath.IsAbs(b) {
		return false
	}
	a, errA := filepath.EvalSymlinks(a)
	b, errB := filepath.EvalSymlinks(b)
	return errA == nil && errB == nil && a == b
}
