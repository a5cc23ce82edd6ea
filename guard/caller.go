package guard

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/harness"
	"panetalk/place"
)

// mark is the variable by which plugins mark an agent's commands.
const mark = "PANETALK_AGENT"

// A policy judges the calls of one agent.
type policy struct {
	hub      Hub
	settings Settings
	caller   Caller
	// ancestry ends at a daemon that panes share: above it, it says nothing.
	ancestry []place.Process
	// adrift is whether the ancestry cannot show where the agent sits.
	adrift bool
}

// newPolicy returns the policy for this process, or nil if it is not guarded:
// it is a person's or a script's, or the guard is off.
func newPolicy(hub Hub) *policy {
	p := &policy{hub: hub, settings: hub.Settings()}
	if p.settings.Off {
		return nil
	}
	p.ancestry = lineage(os.Getpid())
	var found bool
	if p.caller, found = hub.Caller(p.ancestry); !found {
		p.caller.Agent, p.caller.PID = p.harnessAmong(p.ancestry)
		if p.caller.PID == 0 && !p.marked() {
			return nil
		}
	}
	p.adrift = !p.isAncestor(p.caller.PID)
	if at := slices.IndexFunc(p.ancestry, harness.Shared); at >= 0 {
		p.ancestry, p.adrift = p.ancestry[:at+1], true
	}
	return p
}

// lineage is a process's ancestry. A background job whose shell has ended has lost
// that, but is still in the process group of whoever started it.
func lineage(pid int) []place.Process {
	ancestry := place.Ancestry(pid)
	group, _ := syscall.Getpgid(pid)
	if holds(ancestry, group) {
		return ancestry
	}
	starter := place.Ancestry(group)
	if len(starter) < 2 || holds(ancestry, starter[1].PID) { // gone, or only the first command of a pipeline
		return ancestry
	}
	return append(slices.DeleteFunc(ancestry, func(a place.Process) bool {
		own, _ := syscall.Getpgid(a.PID)
		return own != group
	}), starter...)
}

// marked reports whether this process bears an agent's mark. A person's shell
// in a pane can inherit one, and is told apart by its terminal.
func (p *policy) marked() bool {
	return os.Getenv(mark) != "" && (len(p.ancestry) == 0 || !p.ancestry[0].Terminal)
}

// harnessAmong returns the first of the processes that is a harness.
func (p *policy) harnessAmong(processes []place.Process) (Agent, int) {
	if found := harness.Agents(processes, p.settings.Agents...); len(found) > 0 {
		return Agent{Harness: harness.Of(found[0], p.settings.Agents...)}, found[0].PID
	}
	return Agent{}, 0
}

func (p *policy) isAncestor(pid int) bool {
	return pid != os.Getpid() && holds(p.ancestry, pid)
}

func holds(processes []place.Process, pid int) bool {
	return slices.ContainsFunc(processes, func(p place.Process) bool { return p.PID == pid })
}

// onServer reports whether the caller sits on the pane's server, or may.
func (p *policy) onServer(pane typing.Pane) bool {
	recorded := p.caller.Place.Server
	switch {
	case slices.ContainsFunc(pane.Holders, p.isAncestor):
		return true
	case recorded != "" && (pane.Server == "" || typing.SameSocket(recorded, pane.Server)):
		return true
	}
	return len(pane.Holders) == 0 && !p.adrift || p.adrift && recorded == ""
}

// inPane reports whether the pane is the caller's own.
func (p *policy) inPane(pane typing.Pane) bool {
	if own := p.isAncestor(pane.PID); own || pane.PID != 0 && !p.adrift {
		return own
	}
	recorded := p.caller.Place
	return pane.Pane != "" && recorded.Pane == pane.Pane && typing.SameSocket(recorded.Server, pane.Server)
}

// trusted reports whether a trusted program stands between the agent and the call.
func (p *policy) trusted() bool {
	if len(p.settings.Trusted) == 0 {
		return false
	}
	for _, process := range p.ancestry[min(1, len(p.ancestry)):] {
		if process.PID == p.caller.PID {
			break
		}
		executable, script := process.Executable(), process.Script()
		for _, path := range p.settings.Trusted {
			if path = shell.ExpandHome(path); samePath(path, executable) || samePath(path, script) {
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
