package place

// A source is where the facts about processes come from: /proc on Linux, and sysctl on macOS.
// Each answer is empty for a process that is gone or hidden.
type source interface {
	// system returns the boot and the pid namespace that pids belong to.
	system() ID
	process(pid int) (Process, error)
	// all lists the living processes.
	all() []Process
	// children returns a way to list the living children of several processes in a row.
	children() func(Process) []Process
	args(pid int) []string
	environ(pid int) []string
	executable(pid int) string
	// linkName returns the name that the program was started by, on kernels that name a process after a symlink's target.
	linkName(pid int) string
	cwd(pid int) string
	// openFile returns the real path of the file that a descriptor is open on.
	openFile(pid, fd int) string
	// input returns a path that opens the standard input.
	input(pid int) string
}

// Args gives the command line, which the process may have overwritten.
func (p Process) Args() []string { return kernel.args(p.PID) }

// Environ gives the environment that the process started its program with.
// macOS hides that of its own programs, such as /bin/zsh.
func (p Process) Environ() []string { return kernel.environ(p.PID) }

// Executable gives the real path of the running program, even if an upgrade has since replaced the file.
func (p Process) Executable() string { return kernel.executable(p.PID) }

// LinkName gives the name by which the program was started, where [Process.Name] does not: on macOS.
func (p Process) LinkName() string { return kernel.linkName(p.PID) }

// Cwd gives the working folder.
func (p Process) Cwd() string { return kernel.cwd(p.PID) }

// Processes lists every living process.
func Processes() []Process { return kernel.all() }
