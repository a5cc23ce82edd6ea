package place

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var (
	systemOnce sync.Once
	systemID   ID
)

// procfs is the [source] on Linux.
type procfs struct{}

func (procfs) system() ID {
	systemOnce.Do(func() {
		boot, _ := readProc("/proc/sys/kernel/random/boot_id")
		systemID.Boot = string(bytes.TrimSpace(boot))
		systemID.Namespace, _ = os.Readlink("/proc/self/ns/pid")
	})
	return systemID
}

func procPath(pid int, file string) string { return "/proc/" + strconv.Itoa(pid) + "/" + file }

// readProc is os.ReadFile in half the system calls: it skips the poller and
// the size, which mean nothing under /proc.
func readProc(path string) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer closeFD(fd)
	data := make([]byte, 0, 512)
	for {
		data = slices.Grow(data, 1)
		n, err := unix.Read(fd, data[len(data):cap(data)])
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil || n == 0:
			return data, err
		default:
			data = data[:len(data)+n]
		}
	}
}

func (procfs) process(pid int) (Process, error) {
	stat, err := readProc(procPath(pid, "stat"))
	if err != nil {
		return Process{}, err
	}
	return parseStat(pid, string(stat))
}

// The fields of /proc/PID/stat, counted from the one after the name.
const (
	statState    = 0
	statParent   = 1
	statGroup    = 2
	statTerminal = 4
	statReaders  = 5 // the terminal's foreground process group
	statFlags    = 6
	statThreads  = 17
	statStart    = 19

	flagForkNoExec = 0x40
)

func parseStat(pid int, stat string) (Process, error) {
	// The name may itself hold spaces and brackets.
	left, right := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := make([]string, 0, statStart+1) // the thirty after these are not needed
	for field := range strings.FieldsSeq(stat[right+1:]) {
		if fields = append(fields, field); len(fields) > statStart {
			break
		}
	}
	if left < 0 || right < left || len(fields) <= statStart {
		return Process{}, errors.New("its entry in /proc is cut short")
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field])
		return n
	}
	p := Process{
		ID:       CurrentNamespace(),
		Parent:   number(statParent),
		Name:     stat[left+1 : right],
		Terminal: number(statTerminal) != 0,
		TTY:      uint64(uint32(number(statTerminal))),
		Group:    number(statGroup),
		Forked:   number(statFlags)&flagForkNoExec != 0,
		Stopped:  fields[statState] == "T",
		// A program whose first thread has ended shows as a zombie, and runs on.
		zombie: strings.ContainsAny(fields[statState], "ZX") && number(statThreads) <= 1,
	}
	p.PID, p.oneThread = pid, number(statThreads) == 1
	p.Background = number(statReaders) > 0 && number(statReaders) != p.Group
	p.Start, _ = strconv.ParseUint(fields[statStart], 10, 64)
	return p, nil
}

func (procfs) args(pid int) []string { return readList(procPath(pid, "cmdline")) }

func (procfs) environ(pid int) []string { return readList(procPath(pid, "environ")) }

func (procfs) executable(pid int) string { return readLink(procPath(pid, "exe")) }

func (procfs) linkName(int) string { return "" }

func (procfs) cwd(pid int) string { return readLink(procPath(pid, "cwd")) }

func (procfs) openFile(pid, fd int) string { return readLink(procPath(pid, "fd/"+strconv.Itoa(fd))) }

// input returns the /proc path, which also works for a container's terminal, whose own path names a different one here.
func (procfs) input(pid int) string { return procPath(pid, "fd/0") }

func readList(path string) []string {
	list, _ := readProc(path)
	return splitNul(list)
}

func readLink(link string) string {
	path, _ := os.Readlink(link)
	return strings.TrimSuffix(path, " (deleted)")
}

// children uses the kernel's lists of children. Some kernels are built
// without them, and there every process must be read.
func (procfs) children() func(Process) []Process {
	if unix.Access("/proc/thread-self/children", unix.R_OK) == nil {
		return listedChildren
	}
	return byParent(Processes())
}

func (procfs) all() []Process { return findAll(folderNames("/proc")) }

func listedChildren(parent Process) []Process {
	threads := []string{strconv.Itoa(parent.PID)}
	if !parent.oneThread {
		threads = folderNames(procPath(parent.PID, "task"))
	}
	var pids []string
	for _, thread := range threads {
		list, _ := readProc(procPath(parent.PID, "task/"+thread+"/children"))
		pids = append(pids, strings.Fields(string(list))...)
	}
	return findAll(pids)
}

func findAll(pids []string) []Process {
	var found []Process
	for _, text := range pids {
		if pid, err := strconv.Atoi(text); err == nil {
			if p, err := Find(pid); err == nil {
				found = append(found, p)
			}
		}
	}
	return found
}

// How a Go program's file begins: with an ELF note of this name and type.
const (
	goMark       = "\x04\x00\x00\x00Go\x00\x00"
	goMarkWithin = 4096
)

// PeerPID gives the process that listens at the other end of a socket, or 0.
func PeerPID(socket int) int {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0
	}
	return int(peer.Pid)
}

// folderNames lists a folder in order; one that cannot be read is empty.
func folderNames(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

const (
	startUnit  = 10 * time.Millisecond // USER_HZ is 100 on every architecture that Go supports
	getTermios = unix.TCGETS
	countInput = unix.TIOCINQ
)

// Now returns the present time as [ID.Start] counts it.
func Now() uint64 {
	var up unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &up) // every kernel since 2.6.39 has this clock
	return uint64(up.Nano() / int64(startUnit))
}

// ComputerID distinguishes this computer from others that share its files, and is the same after a reboot.
func ComputerID() string {
	id, _ := readProc("/etc/machine-id")
	name, _ := os.Hostname()
	return string(bytes.TrimSpace(id)) + " " + name
}

// terminalPath names a pseudo-terminal by its device number. Any other terminal has no name here.
func terminalPath(device uint64) string {
	const ptsMajor = 136
	if unix.Major(device) != ptsMajor {
		return ""
	}
	return "/dev/pts/" + strconv.Itoa(int(unix.Minor(device)))
}
