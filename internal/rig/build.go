package rig

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

const shimsDir = "/libexec/panetalk/shims"

// These are read before a test can change HOME or the working folder.
var (
	hostEnv  = os.Environ()
	goTool   = lookPath("go")
	checkout = findCheckout()
	cache    = findCache()
)

// built remembers what this process has brought up to date.
var built struct {
	sync.Mutex
	done map[string]bool
}

// Checkout is the folder that holds go.mod.
func Checkout() string { return checkout }

// Cache is the folder, outside the checkout, where test.sh keeps the tools that tests need.
func Cache() string { return cache }

// Prefix returns a folder laid out as install.sh would, with the light binaries
// and the heavy ones named. All tests of one checkout share it, and go build
// decides what is stale. RIG_PREFIX names a finished install to test instead.
func Prefix(t testing.TB, heavy ...string) string {
	t.Helper()
	if prefix := os.Getenv("RIG_PREFIX"); prefix != "" {
		return prefix
	}
	prefix := filepath.Join(buildDir(), "prefix")
	once(t, "light", func() error { return buildLight(prefix) })
	for _, name := range heavy {
		once(t, name, func() error { return goBuild(prefix+"/libexec/panetalk", "./cmd/"+name) })
	}
	return prefix
}

// Program builds a main package of the checkout, such as "./internal/rig/standin", and returns its path.
func Program(t testing.TB, pkg string) string {
	t.Helper()
	dir := filepath.Join(buildDir(), "programs", filepath.Dir(pkg))
	once(t, pkg, func() error { return goBuild(dir, pkg) })
	return filepath.Join(dir, filepath.Base(pkg))
}

func buildLight(prefix string) error {
	if err := os.MkdirAll(prefix+shimsDir, 0o755); err != nil {
		return err
	}
	for dir, names := range map[string][]string{"/bin": {"panetalk", "resolve"}, "/libexec/panetalk": {"tmux-guard", "herdr-guard"}} {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(checkout, "cmd", name)); err != nil {
				continue
			}
			if err := goBuild(prefix+dir, "./cmd/"+name); err != nil {
				return err
			}
			if mux, ok := strings.CutSuffix(name, "-guard"); ok {
				_ = os.Symlink("../"+name, prefix+shimsDir+"/"+mux)
			}
		}
	}
	return nil
}

// once runs a build once in this process, and never beside another process's.
func once(t testing.TB, key string, build func() error) {
	t.Helper()
	built.Lock()
	defer built.Unlock()
	if built.done[key] {
		return
	}
	if built.done == nil {
		built.done = map[string]bool{}
		dependOnSources()
	}
	must(t, os.MkdirAll(buildDir(), 0o755))
	lock, err := os.Open(buildDir())
	must(t, err)
	defer lock.Close()
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	must(t, build())
	built.done[key] = true
}

// dependOnSources reads every source folder. go test notes that, and so will not
// reuse a result once a binary's source has changed.
func dependOnSources() {
	_ = filepath.WalkDir(checkout, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return filepath.SkipDir
		}
		return nil
	})
}

func goBuild(dir string, pkgs ...string) error {
	cmd := exec.Command(goTool, append([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", dir + "/"}, pkgs...)...)
	cmd.Dir, cmd.Env = checkout, append(hostEnv[:len(hostEnv):len(hostEnv)], "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %v: %w\n%s", pkgs, err, out)
	}
	return nil
}

func buildDir() string {
	return filepath.Join(cache, "build", fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(checkout))))
}

func lookPath(name string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	return name
}

func findCheckout() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

func findCache() string {
	dir := os.Getenv("XDG_CACHE_HOME")
	if dir == "" {
		dir = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	return filepath.Join(dir, "panetalk-test")
}
