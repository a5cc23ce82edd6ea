package place

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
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

// system gives the boot that our pids belong to. macOS has no pid namespaces.
func system() ID {
	systemOnce.Do(func() { systemID.Boot, _ = unix.Sysctl("kern.bootsessionuuid") })
	return systemID
}

// From <sys/proc.h>.
const (
	stateZombie  = 5
	flagTerminal = 0x2
	flagExec     = 0x4000
)

func readProcess(pid int) (Process, error) {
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
		ID:       Here(),
		Parent:   int(info.Eproc.Ppid),
		Name:     unix.ByteSliceToString(info.Proc.P_comm[:]),
		Terminal: info.Proc.P_flag&flagTerminal != 0,
		Group:    int(info.Eproc.Pgid),
		Forked:   info.Proc.P_flag&flagExec == 0,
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

func (p Process) procArgs() procArgs {
	raw, _ := unix.SysctlRaw("kern.procargs2", p.PID)
	return parseProcArgs(raw)
}

// Args gives the command line, which the process may have overwritten.
func (p Process) Args() []string { return p.procArgs().args }

// Environ gives the environment that the process started its program with.
func (p Process) Environ() []string { return p.procArgs().environ }

// Executable gives the real path of the running program, even if an upgrade
// has since replaced the file.
func (p Process) Executable() string {
	var path [4 * unix.PathMax]byte
	if p.info(infoPath, path[:]) {
		return unix.ByteSliceToString(path[:])
	}
	if started := p.procArgs().program; filepath.IsAbs(started) {
		return started
	}
	return ""
}

// Cwd gives the working folder.
func (p Process) Cwd() string {
	// A proc_vnodepathinfo: working folder, then root, each a vnode_info and a path.
	const vnodeInfo = 152
	var folders [2 * (vnodeInfo + unix.PathMax)]byte
	if !p.info(infoFolders, folders[:]) {
		return ""
	}
	return unix.ByteSliceToString(folders[vnodeInfo : vnodeInfo+unix.PathMax])
}

// From <sys/proc_info.h>.
const (
	callPIDInfo = 2
	infoFolders = 9
	infoPath    = 11
)

// info is libproc's proc_pidinfo, which has no wrapper outside cgo.
func (p Process) info(flavour uintptr, into []byte) bool {
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(p.PID), flavour, 0,
		uintptr(unsafe.Pointer(&into[0])), uintptr(len(into)))
	return errno == 0
}

// childFinder reads the whole table, which here is one system call.
func childFinder() func(pid int) []Process { return byParent(Processes()) }

// Processes lists every living process.
func Processes() []Process {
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
	return procArgs{program: string(program), args: list[:count], environ: list[count:]}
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
)

// Now returns the present time as [ID.Start] counts it, which here is by the wall clock, in whole microseconds.
func Now() uint64 { return uint64(time.Now().Truncate(time.Microsecond).UnixNano()) }

// Host tells this computer from others that share its files, and is the same after a reboot.
// The host name would not do, since it follows the network.
func Host() string {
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
