package place

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// An ID identifies a process uniquely, which a pid alone does not: pids are reused, and mean other processes
// after a reboot or inside a container.
type ID struct {
	Boot      string `json:"boot"`
	Namespace string `json:"ns"`
	PID       int    `json:"pid"`
	Start     uint64 `json:"start"`
}

// Liveness says whether a process still runs.
type Liveness int

// Unknown is the answer whenever the kernel cannot be asked.
const (
	Unknown Liveness = iota
	Alive
	Dead
)

// Liveness checks on the process. A zombie is dead, and so is everything from
// another boot, unless the caller knows that to be another computer's. A process
// in another pid namespace cannot be checked.
func (id ID) Liveness() Liveness {
	here := CurrentNamespace()
	switch {
	case id.PID <= 0 || id.Boot == "" || id.Boot != here.Boot && Boot() == "":
		return Unknown
	case id.Boot != here.Boot:
		return Dead
	case id.Namespace != here.Namespace:
		return Unknown
	}
	now, err := kernel.process(id.PID)
	switch {
	case err == nil && now.Start == id.Start && !now.zombie:
		return Alive
	case err == nil, errors.Is(unix.Kill(id.PID, 0), unix.ESRCH):
		return Dead
	default:
		return Unknown // it is there, but hidden from us
	}
}

// A Process is what one read of the kernel's table gives. The methods read
// more on demand, and give nothing for a process that is gone or not ours.
type Process struct {
	ID
	Parent   int
	Name     string // the kernel's short name, cut at 15 or 16 bytes
	Terminal bool   // it has a controlling terminal
	TTY      uint64 // that terminal's device number
	Group    int    // its process group
	Forked   bool   // it is a copy of its parent that has not called exec
	// Background is whether it has a terminal, and is not in the process group that reads it.
	Background bool
	Stopped    bool // by a signal, such as Ctrl-Z's

	zombie    bool
	oneThread bool // false if that is not known
}

// Find reads one process. If there is none, or only a zombie, the error is
// [fs.ErrNotExist].
func Find(pid int) (Process, error) {
	p, err := kernel.process(pid)
	if p.zombie || errors.Is(err, unix.ESRCH) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return Process{}, fmt.Errorf("process %d: %w", pid, err)
	}
	return p, nil
}

// Ancestry lists pid and then its parents, as far up as they can be read.
func Ancestry(pid int) []Process { return climb(pid, math.MaxInt) }

func climb(pid, limit int) []Process {
	var line []Process
	// A pid that is reused during the walk could create a cycle.
	for pid > 0 && len(line) < limit && indexOf(line, pid) < 0 {
		p, err := Find(pid)
		if err != nil {
			break
		}
		line = append(line, p)
		pid = p.Parent
	}
	return line
}

// ProcessTree lists pid and its living descendants, parents before their children.
// It leaves out each descendant that a skip function reports, and all below that.
func ProcessTree(pid int, skip ...func(Process) bool) []Process {
	root, err := Find(pid)
	if err != nil {
		return nil
	}
	tree, seen, childrenOf := []Process{root}, map[int]bool{pid: true}, kernel.children()
	for i := 0; i < len(tree); i++ {
		for _, child := range childrenOf(tree[i]) {
			skipped := slices.ContainsFunc(skip, func(skip func(Process) bool) bool { return skip(child) })
			if !seen[child.PID] && !skipped {
				seen[child.PID] = true
				tree = append(tree, child)
			}
		}
	}
	return tree
}

// Children lists the living children of pid.
func Children(pid int) []Process { return kernel.children()(Process{ID: ID{PID: pid}}) }

// Env gives a variable as it was when the process started its program.
func (p Process) Env(name string) string { return Getenv(p.Environ(), name) }

// Getenv gives a variable of an environment, or "".
func Getenv(environ []string, name string) string {
	for _, entry := range environ {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

func indexOf(processes []Process, pid int) int {
	return slices.IndexFunc(processes, func(p Process) bool { return p.PID == pid })
}

// byParent finds children in a table of all processes.
func byParent(all []Process) func(Process) []Process {
	children := map[int][]Process{}
	for _, p := range all {
		if !p.zombie {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	return func(parent Process) []Process { return children[parent.PID] }
}

// splitNul splits a list in which every string ends with a zero byte.
func splitNul(list []byte) []string {
	if len(list) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(list), "\x00"), "\x00")
}

// closeFD closes a descriptor whose close error does not matter.
func closeFD(fd int) { _ = unix.Close(fd) }
