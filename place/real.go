package place

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// RealProgram finds the real program of a name: the next one on PATH that is not a panetalk guard, wherever that guard was
// installed, copied or linked. A guard first searches the folders after its own. The result may be another tool's shim.
//
// If there is none, the error is [fs.ErrNotExist].
func RealProgram(name string) (string, error) {
	found, err := findReal(name)
	return found.path, err
}

// Exec replaces this process with the program that [RealProgram] finds, and returns only if it cannot. argv (including argv[0]) and
// the environment are passed unchanged.
//
// Unlike a plain exec of RealProgram's result, it does not loop if that is a shim that runs the first program of that name on PATH,
// which is the guard again.
func Exec(name string, argv []string) error {
	found, err := findReal(name)
	if err != nil {
		return err
	}
	if found.shim {
		openShimMarker(found.path)
	}
	err = unix.Exec(found.path, argv, os.Environ())
	if errors.Is(err, unix.ENOEXEC) && len(argv) > 0 { // shells run a script that has no #! line
		err = unix.Exec("/bin/sh", append([]string{"sh", found.path}, argv[1:]...), os.Environ())
	}
	return fmt.Errorf("cannot run %s: %w", found.path, err)
}

// A program is a candidate for the real one.
type program struct {
	path string
	file fileID
	shim bool // a script, or a link to a program of another name
}

type fileID struct{ device, inode uint64 }

func idOf(stat *unix.Stat_t) fileID {
	return fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on macOS
}

type noRealError struct{ name string }

func (e noRealError) Unwrap() error { return fs.ErrNotExist }

func (e noRealError) Error() string {
	return "there is no real " + e.name + " on PATH: install " + e.name + ", or add its folder to PATH"
}

// findReal runs for every guarded command. It costs one stat for each folder on PATH up to the result, and one short read of the result.
func findReal(name string) (program, error) {
	self, guard := ownFile(), runningAs(name)
	var before []program // those ahead of this guard's folder, which the shell has had its chance to run
	for _, dir := range filepath.SplitList(searchPath()) {
		candidate, ok := programAt(cmp.Or(dir, ".") + "/" + name)
		switch {
		case !ok:
		case candidate.file == self && runningAs(name):
			guard = false
		case guard:
			before = append(before, candidate)
		case candidate.usable(name):
			return candidate, nil
		}
	}
	for _, candidate := range before {
		if candidate.usable(name) {
			return candidate, nil
		}
	}
	return program{}, noRealError{name}
}

// searchPath has a default, as a shell does, for a caller with no environment.
func searchPath() string {
	if path, set := os.LookupEnv("PATH"); set {
		return path
	}
	return "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin"
}

func runningAs(name string) bool {
	return len(os.Args) > 0 && filepath.Base(os.Args[0]) == name
}

func ownFile() fileID {
	var stat unix.Stat_t
	if unix.Stat("/proc/self/exe", &stat) != nil {
		if path, err := os.Executable(); err != nil || unix.Stat(path, &stat) != nil {
			return fileID{}
		}
	}
	return idOf(&stat)
}

func programAt(path string) (program, bool) {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Mode&0o111 == 0 {
		return program{}, false
	}
	return program{path: path, file: idOf(&stat)}, true
}

// usable rules out guards, and shims that have just called us. It sets p.shim.
func (p *program) usable(name string) bool {
	installed := strings.HasSuffix(filepath.Dir(p.path), "/libexec/panetalk/shims") // avoids reading the file
	if installed || unix.Access(p.path, unix.X_OK) != nil {
		return false
	}
	var buffer [goMarkWithin]byte
	head := readHead(p.path, buffer[:])
	if isGuard(p.path, head) {
		return false
	}
	target, _ := os.Readlink(p.path)
	p.shim = isText(head) || target != "" && !strings.HasPrefix(filepath.Base(target), name)
	return !p.shim || !p.calledUs(isText(head) || bytes.HasPrefix(head, []byte("#!")))
}

func readHead(path string, buffer []byte) []byte {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer closeFD(fd)
	n, _ := unix.Read(fd, buffer)
	return buffer[:max(n, 0)]
}

func isText(head []byte) bool { return len(head) > 0 && !slices.Contains(head[:min(len(head), 80)], 0) }

// isGuard recognizes a guard of any version by the name of its main package, which Go records in every program. Only a Go program
// is read beyond its first bytes.
func isGuard(path string, head []byte) bool {
	if !bytes.Contains(head, []byte(goMark)) {
		return false
	}
	whole, _ := os.ReadFile(path)
	for _, rest := range bytes.Split(whole, []byte("path\tpanetalk/cmd/"))[1:] {
		if main, _, _ := bytes.Cut(rest, []byte("\n")); bytes.HasSuffix(main, []byte("guard")) {
			return true
		}
	}
	return false
}
