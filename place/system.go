package place

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// initialNamespace is the number that Linux gives the pid namespace that it boots in.
const initialNamespace = "4026531836"

// assumedBoot stands in for a boot id that a sandbox hides.
var assumedBoot atomic.Pointer[string]

// Boot returns the kernel's boot id. It is empty where a sandbox hides it.
func Boot() string { return kernel.system().Boot }

// AssumeBoot sets the boot id to use from now on if [Boot] is hidden, so that process ids equal those stored outside the sandbox.
// It never makes [ID.Liveness] report a process from another boot as Dead.
func AssumeBoot(boot string) { assumedBoot.Store(&boot) }

// CurrentNamespace returns the boot and the pid namespace of this process, with no pid.
func CurrentNamespace() ID {
	here := kernel.system()
	if assumed := assumedBoot.Load(); here.Boot == "" && assumed != nil {
		here.Boot = *assumed
	}
	return here
}

// InContainer reports a process in a pid namespace other than the kernel's own: a container's or a sandbox's.
func (id ID) InContainer() bool {
	return id.Namespace != "" && !strings.Contains(id.Namespace, initialNamespace)
}

// Since returns the time between two values of [ID.Start] or [Now].
func Since(earlier, later uint64) time.Duration {
	return time.Duration(int64(later-earlier)) * startUnit
}

// RawTerminal reports whether the process's terminal passes on each key as it
// is pressed, which is how a full-screen program or a line editor keeps it.
func (p Process) RawTerminal() bool {
	fd, err := unix.Open(terminalPath(p.TTY), unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer closeFD(fd)
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	return err == nil && modes.Lflag&unix.ICANON == 0
}

// IsTerminal reports whether one of this process's descriptors is a terminal.
func IsTerminal(fd int) bool {
	_, err := unix.IoctlGetTermios(fd, getTermios)
	return err == nil
}

// IDInContainer returns the id that a process in a container has in there. For any other it is the process's own.
func (p Process) IDInContainer() ID {
	if p.Namespace == "" {
		return p.ID
	}
	namespace, _ := os.Readlink("/proc/" + strconv.Itoa(p.PID) + "/ns/pid")
	if namespace == "" || namespace == p.Namespace {
		return p.ID
	}
	if pids := p.pids(); len(pids) > 0 {
		pid, _ := strconv.Atoi(pids[len(pids)-1])
		return ID{Boot: p.Boot, Namespace: namespace, PID: pid, Start: p.Start}
	}
	return p.ID
}

// MayMatchContainerID reports whether p may be the process that has this id inside a container. The start time alone is not enough,
// since many processes start in one tick, and p's namespace is hidden if it belongs to another user.
func (p Process) MayMatchContainerID(id ID) bool {
	if p.Start != id.Start || p.zombie {
		return false
	}
	pids := p.pids()
	return len(pids) == 0 || slices.Contains(pids[1:], strconv.Itoa(id.PID))
}

// pids returns a process's number in each pid namespace from ours down to its own, or nil if the kernel does not say.
func (p Process) pids() []string {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(p.PID) + "/status")
	for line := range strings.Lines(string(status)) {
		if pids, found := strings.CutPrefix(line, "NSpid:"); found {
			return strings.Fields(pids)
		}
	}
	return nil
}
