package place

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

var (
	systemOnce sync.Once
	systemID   ID
)

// sysctl is the [source] on macOS.
type sysctl struct{}

var kernel source = sysctl{}

// system returns no pid namespace, since macOS has none, and in a sandbox no boot id either.
func (sysctl) system() ID {
	systemOnce.Do(func() { systemID.Boot, _ = unix.Sysctl("kern.bootsessionuuid") })
	return systemID
}

// From <sys/proc.h>.
const (
	stateStopped = 4
	stateZombie  = 5
	flagTerminal = 0x2
	flagExec     = 0x4000
	noDevice     = -1 // the terminal flag stays set after the terminal has closed
)

func (sysctl) process(pid int) (Process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if errors.Is(err, unix.EIO) { // the kernel gave no entry
		err = unix.ESRCH
	}
	if err != nil {
		return Process{}, err
	}
	return fromKinfo(info), nil
}

func fromKinfo(info *unix.KinfoProc) Process {
	p := Process{
		ID:       CurrentNamespace(),
		Parent:   int(info.Eproc.Ppid),
		Name:     unix.ByteSliceToString(info.Proc.P_comm[:]),
		Terminal: info.Proc.P_flag&flagTerminal != 0 && info.Eproc.Tdev != noDevice,
		Group:    int(info.Eproc.Pgid),
		Forked:   info.Proc.P_flag&flagExec == 0,
		Stopped:  info.Proc.P_stat == stateStopped,
		zombie:   info.Proc.P_stat == stateZombie,
	}
	if p.Terminal {
		p.TTY = uint64(uint32(info.Eproc.Tdev))
		p.Background = info.Eproc.Tpgid > 0 && info.Eproc.Tpgid != info.Eproc.Pgid
	}
	p.PID = int(info.Proc.P_pid)
	p.Start = uint64(info.Proc.P_starttime.Nano())
	return p
}

func readProcArgs(pid int) procArgs {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	return parseProcArgs(raw)
}

func (sysctl) args(pid int) []string { return readProcArgs(pid).args }

func (sysctl) environ(pid int) []string { return readProcArgs(pid).environ }

func (sysctl) executable(pid int) string {
	var path [4 * unix.PathMax]byte
	if procInfo(callPIDInfo, pid, infoPath, 0, path[:]) {
		return unix.ByteSliceToString(path[:])
	}
	if started := readProcArgs(pid).program; filepath.IsAbs(started) {
		return started
	}
	return ""
}

func (sysctl) openFile(pid, fd int) string {
	// A vnode_fdinfowithpath: a proc_fileinfo, a vnode_info and a path.
	const fileInfo = 24
	var file [fileInfo + vnodeInfo + unix.PathMax]byte
	if !procInfo(callFDInfo, pid, infoFilePath, uintptr(fd), file[:]) {
		return ""
	}
	return unix.ByteSliceToString(file[fileInfo+vnodeInfo:])
}

func (s sysctl) input(pid int) string { return s.openFile(pid, 0) }

func (sysctl) linkName(pid int) string {
	_, name := filepath.Split(readProcArgs(pid).program)
	return name
}

func (sysctl) cwd(pid int) string {
	// A proc_vnodepathinfo: working folder, then root, each a vnode_info and a path.
	var folders [2 * (vnodeInfo + unix.PathMax)]byte
	if !procInfo(callPIDInfo, pid, infoFolders, 0, folders[:]) {
		return ""
	}
	return unix.ByteSliceToString(folders[vnodeInfo : vnodeInfo+unix.PathMax])
}

// From <sys/proc_info.h>.
const (
	callPIDInfo = 2
	infoFolders = 9
	infoPath    = 11

	callFDInfo   = 3
	infoFilePath = 2

	vnodeInfo = 152 // the size of that structure
)

// procInfo is the call behind libproc, which has no wrapper outside cgo.
func procInfo(call uintptr, pid int, flavour, argument uintptr, into []byte) bool {
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, call, uintptr(pid), flavour, argument,
		uintptr(unsafe.Pointer(&into[0])), uintptr(len(into)))
	return errno == 0
}

// children reads the whole table, which here is one system call.
func (sysctl) children() func(Process) []Process { return byParent(Processes()) }

func (sysctl) all() []Process {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []Process
	for i := range table {
		if p := fromKinfo(&table[i]); !p.zombie {
			all = append(all, p)
		}
	}
	return all
}

// procArgs is the kernel's record of how a program was started.
type procArgs struct {
	program       string
	args, environ []string
}

// parseProcArgs reads a count of arguments, the program's path, padding, the
// arguments, and the environment.
func parseProcArgs(raw []byte) procArgs {
	const countSize = 4
	if len(raw) <= countSize {
		return procArgs{}
	}
	count := int(binary.NativeEndian.Uint32(raw))
	program, rest, _ := bytes.Cut(raw[countSize:], []byte{0})
	list := splitNul(bytes.TrimLeft(rest, "\x00"))
	count = min(count, len(list))
	// Padding, and what is left of a hidden environment, is empty strings.
	environ := slices.DeleteFunc(slices.Clone(list[count:]), func(entry string) bool { return !strings.Contains(entry, "=") })
	return procArgs{program: string(program), args: list[:count], environ: environ}
}

// How a Go program's file begins: with its build id, ahead of the code.
const (
	goMark       = "\xff Go build ID: "
	goMarkWithin = 32 << 10
)

// PeerPID gives the process that listens at the other end of a socket, or 0.
func PeerPID(socket int) int {
	pid, _ := unix.GetsockoptInt(socket, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return pid
}

const (
	startUnit  = time.Nanosecond
	getTermios = unix.TIOCGETA
	countInput = 0x4004667f // FIONREAD
)

// Now returns the present time as [ID.Start] counts it, which here is by the wall clock, in whole microseconds.
func Now() uint64 { return uint64(time.Now().Truncate(time.Microsecond).UnixNano()) }

// ComputerID distinguishes this computer from others that share its files, and is the same after a reboot. The host name would not
// do, since it changes with the network.
func ComputerID() string {
	var uuid [16]byte
	wait := unix.Timespec{Sec: 1}
	_, _, errno := syscall.Syscall(syscall.SYS_GETHOSTUUID, uintptr(unsafe.Pointer(&uuid)), uintptr(unsafe.Pointer(&wait)), 0)
	if errno != 0 {
		return ""
	}
	return fmt.Sprintf("%x", uuid)
}

// terminalPath names a pseudo-terminal by its device number.
func terminalPath(device uint64) string { return fmt.Sprintf("/dev/ttys%03d", unix.Minor(device)) }
