package harnesstest

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"panetalk/harness"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// Kill ends the agent as kill -9 does, and waits until it is gone. Its pane stays,
// with a shell. A turn that runs in a daemon goes on: see [Agent.Crash].
func (a *Agent) Kill() {
	a.h.t.Helper()
	a.File() // Claude Code's conversation is found through its live process
	if !a.Alive() {
		a.h.t.Fatalf("harness: process %d is not running", a.PID)
	}
	for _, pid := range a.Parts() {
		a.h.kill(pid)
	}
}

// Parts returns the agent's process, and below a launcher each that it waits for, the outermost first.
func (a *Agent) Parts() []int {
	pids := []int{a.PID}
	top, _ := place.Find(a.PID)
	for _, p := range harness.Below(a.PID) {
		isHelper := slices.ContainsFunc(harness.Lookup(string(a.Kind)).HelperArgs, func(end string) bool {
			return strings.HasSuffix(strings.Join(p.Args(), " "), end)
		})
		if !isHelper && p.Parent == pids[0] && p.Group == top.Group && harness.Of(p) == string(a.Kind) && harness.Of(top) == string(a.Kind) {
			pids = slices.Insert(pids, 0, p.PID)
		}
	}
	slices.Reverse(pids)
	return pids
}

// Crash is [Agent.Kill], and also kills the harness's daemon if it has one, with every turn that runs there.
func (a *Agent) Crash() {
	a.h.t.Helper()
	a.Kill()
	if pid := a.Daemon(); pid != 0 {
		a.h.kill(pid)
	}
}

// Daemon is the pid of the process outside the pane that runs the agent's turns, or 0.
func (a *Agent) Daemon() int {
	if owner, ok := a.Kind.driver().(daemonOwner); ok {
		return owner.daemon(a.h)
	}
	return 0
}

// Signal sends the agent a signal. SIGSTOP freezes it, and SIGCONT lets it go on.
func (a *Agent) Signal(sig syscall.Signal) {
	a.h.t.Helper()
	for _, pid := range a.Parts() {
		a.h.must(syscall.Kill(pid, sig))
	}
}

// Alive reports whether the agent's process is running.
func (a *Agent) Alive() bool { return a.h.owns(a.PID) }

// owns reports whether a pid is a live process of this world, and so not one that has been reused.
func (h *Hosts) owns(pid int) bool { return slices.Contains(h.w.Processes(), pid) }

// kill allows for a process that has just ended: until it runs its own program, a harness's child passes for a part of it.
func (h *Hosts) kill(pid int) {
	h.t.Helper()
	process, err := place.Find(pid)
	if err != nil || !h.owns(pid) || syscall.Kill(pid, syscall.SIGKILL) != nil {
		return
	}
	// A process loses its environment, by which the world knows it, a while before it is dead.
	rig.Wait(h.t, "process "+strconv.Itoa(pid)+" to end", func() bool { return process.Liveness() == place.Dead })
}

// stop ends the world's processes with their descendants. The world could not find
// those itself: Codex empties the environment of its MCP servers.
func (h *Hosts) stop() {
	out, err := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	if err != nil {
		h.t.Error("harness: ps: ", err)
	}
	children := map[int][]int{}
	for line := range strings.Lines(string(out)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	for pids := h.w.Processes(); len(pids) > 0; pids = append(pids[1:], children[pids[0]]...) {
		_ = syscall.Kill(pids[0], syscall.SIGKILL)
	}
	for _, d := range drivers {
		if c, ok := d.(cleaner); ok {
			c.cleanUp(h)
		}
	}
}
