//go:build xnu

package place

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The build tag xnu is for tests: it has Linux answer as the kernel of macOS would.
var kernel source = likeXNU{}

type likeXNU struct{ procfs }

// system has no pid namespace.
func (x likeXNU) system() ID { return ID{Boot: x.procfs.system().Boot} }

func (x likeXNU) process(pid int) (Process, error) {
	p, err := x.procfs.process(pid)
	// The name is that of the file that was finally run: not a link's, a script's, or one that the process chose.
	if program := x.executable(pid); program != "" {
		const maxComLen = 16
		name := filepath.Base(program)
		p.Name = name[:min(len(name), maxComLen)]
	}
	return p, err
}

func (x likeXNU) linkName(pid int) (name string) {
	if args := x.args(pid); len(args) > 0 {
		_, name = filepath.Split(args[0])
	}
	return name
}

func (x likeXNU) children() func(Process) []Process { return byParent(x.all()) }

// environ hides the environment of the programs that macOS would have shipped.
func (x likeXNU) environ(pid int) []string {
	program := x.executable(pid)
	system := strings.HasPrefix(program, "/bin/") || strings.HasPrefix(program, "/usr/bin/")
	if pid != os.Getpid() && system && slices.Contains([]string{"sh", "dash", "bash", "zsh", "sleep", "env", "cat"}, filepath.Base(program)) {
		return nil
	}
	return x.procfs.environ(pid)
}

func (x likeXNU) input(pid int) string { return x.openFile(pid, 0) }
