package rig

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

const shimsDir = "/libexec/panetalk/shims"

// These are read before a test can change HOME or the working folder.
var (
	hostEnv  = os.Environ()
	thisRun  = os.Getenv("RIG_RUN")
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
	prefix := filepath.Join(buildDir(), "installed")
	once(t, "light", func() error { return buildLight(prefix) })
	for _, name := range heavy {
		once(t, name, func() error { return goBuild(prefix+"/libexec/panetalk", "./cmd/"+name) })
	}
	return prefix
}

// Program builds a main package of the checkout, such as "./internal/testkit/standin", and returns its path.
func Program(t testing.TB, pkg string) string {
	t.Helper()
	dir := filepath.Join(buildDir(), "programs", filepath.Dir(pkg))
	once(t, pkg, func() error { return goBuild(dir, pkg) })
	return filepath.Join(dir, filepath.Base(pkg))
}

// buildLight builds into the prefix, and has the installer add the rest. It finds
// no host there, with an empty home and nothing on its PATH.
func buildLight(prefix string) error {
	light := map[string][]string{"/bin": {"panetalk", "resolve"}, "/libexec/panetalk": {"guard"}}
	for dir, names := range light {
		var pkgs []string
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(checkout, "cmd", name)); err == nil {
				pkgs = append(pkgs, "./cmd/"+name)
			}
		}
		if err := goBuild(prefix+dir, pkgs...); err != nil {
			return err
		}
	}
	install := exec.Command(prefix+"/bin/panetalk", "install", "--prefix", prefix)
	install.Env = []string{"HOME=" + buildDir() + "/no-home"}
	if out, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("installing: %w\n%s", err, out)
	}
	return nil
}

// once runs a build once in this process, and never beside another process's.
// All packages of one run of test.sh have the same RIG_RUN, and build once between them.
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
	stamp := filepath.Join(buildDir(), "built-"+url.PathEscape(key))
	if builtIn, _ := os.ReadFile(stamp); thisRun == "" || string(builtIn) != thisRun {
		must(t, build())
		must(t, os.WriteFile(stamp, []byte(thisRun), 0o600))
	}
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

// UseGo lends the world the machine's Go, with its caches and settings, for a test that builds.
func (w *World) UseGo() {
	SkipIfShort(w.t, "it builds panetalk afresh")
	w.t.Helper()
	cmd := exec.Command(goTool, "env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY")
	cmd.Dir, cmd.Env = checkout, hostEnv
	out, err := cmd.Output()
	must(w.t, err)
	var settings map[string]string
	must(w.t, json.Unmarshal(out, &settings))
	for name, value := range settings {
		w.Setenv(name, value)
	}
	w.Link("go", filepath.Join(settings["GOROOT"], "bin/go"))
	w.Setenv("TEST_TELEMETRY_DIR", w.Mkdir("go-telemetry")) // else Go writes into the world's home
}
