package harnesstest

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"panetalk/internal/testkit/rig"
)

// Kill ends the agent as kill -9 does, and waits until it is gone. Its pane stays,
// with a shell. Codex's turn goes on in its daemon: see [Hosts.KillCodexDaemon].
func (a *Agent) Kill() {
	a.h.t.Helper()
	a.File() // Claude Code's conversation is found through its live process
	a.h.kill(a.PID)
}

// Signal sends the agent a signal. SIGSTOP freezes it, and SIGCONT lets it go on.
func (a *Agent) Signal(sig syscall.Signal) {
	a.h.t.Helper()
	a.h.must(syscall.Kill(a.PID, sig))
}

// Alive reports whether the agent's process is running.
func (a *Agent) Alive() bool { return a.h.owns(a.PID) }

// owns reports whether a pid is a live process of this world, and so not one that has been reused.
func (h *Hosts) owns(pid int) bool { return slices.Contains(h.w.Processes(), pid) }

func (h *Hosts) kill(pid int) {
	h.t.Helper()
	if !h.owns(pid) {
		h.t.Fatalf("harness: process %d is not running", pid)
	}
	h.must(syscall.Kill(pid, syscall.SIGKILL))
	rig.Wait(h.t, "process "+strconv.Itoa(pid)+" to end", func() bool { return !h.owns(pid) })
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
	h.removeCodexSockets()
}
