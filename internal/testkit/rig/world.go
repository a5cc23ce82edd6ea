// Package rig gives each test a private world in which to run the real programs.
//
// Call [Main] from TestMain and [New] in a test. A world has its own home, hub
// and tmux server, and an installed-like panetalk on its PATH. Commands run as
// one of the callers that the hub tells apart:
//
//	w := rig.New(t)
//	w.Run("panetalk", "roster").OK()                          // a script
//	w.Person().Run("panetalk", "pause", "--all").OK()         // a person
//	ops := w.Agent(rig.StandIn{Window: "ops-desk"})           // an agent, in a pane
//	ops.Run("tmux", "send-keys", "-t", "billing", "hi").Exits(4)
//
// [Scripts] offers the same to testscript files. Nothing here waits for a
// fixed time: see [Wait]. All that a world started is ended with its test.
package rig

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Timeout bounds every wait. It is long because only a failing test spends it.
const Timeout = 60 * time.Second

// worlds holds the live worlds, for the clean-up after an interrupt.
var worlds sync.Map

// A World is one machine as a test sees it. Its own Run and Start act as a script.
type World struct {
	Caller
	Root   string // a short path, since sockets live below it
	Home   string // HOME
	Hub    string // PANETALK_HOME
	Dir    string // where commands start
	Bin    string // first on PATH, for a test's own programs
	Prefix string // the installed panetalk, shared with other tests: read only
	Shims  string // the guards' folder, first on an agent's PATH

	t       testing.TB
	mu      sync.Mutex
	env     map[string]string
	servers map[string]*Tmux
}

// New makes a world on a machine named "server". Pass the names of the heavy
// binaries that the test needs, such as "panetalk-mcp"; the others are always there.
func New(t testing.TB, heavy ...string) *World {
	t.Helper()
	if os.Getenv(detachedMark) == "" {
		t.Fatal("rig: this package needs: func TestMain(m *testing.M) { rig.Main(m) }")
	}
	if slowReason != "" {
		SkipIfShort(t, slowReason)
	}
	prefix := Prefix(t, heavy...)
	root, err := os.MkdirTemp("/tmp", "pt")
	must(t, err)
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	w := &World{t: t, Root: root, Prefix: prefix, Shims: prefix + shimsDir, servers: map[string]*Tmux{}}
	w.Caller = Caller{w: w}
	worlds.Store(w, true)
	t.Cleanup(func() { must(t, w.destroy()) })
	w.Home, w.Dir, w.Bin = w.Mkdir("home"), w.Mkdir("work"), w.Mkdir("bin")
	w.Hub = filepath.Join(root, "hub")
	w.env = map[string]string{
		"HOME": w.Home, "PANETALK_HOME": w.Hub, "PANETALK_MACHINE": "server",
		"TMUX_TMPDIR": w.Mkdir("tmux"), "TMPDIR": w.Mkdir("tmp"),
		"PATH": w.Bin + ":" + prefix + "/bin:/usr/bin:/bin:/usr/sbin:/sbin",
		"USER": "me", "LOGNAME": "me", "SHELL": "/bin/sh", "LANG": "C.UTF-8", "TERM": "xterm-256color",
		"GORACE": "atexit_sleep_ms=0", worldMark: root, detachedMark: "done",
	}
	for _, notifier := range []string{"notify-send", "osascript"} { // no test may raise a notice on the real desktop
		must(t, os.WriteFile(filepath.Join(w.Bin, notifier), []byte("#!/bin/sh\nexit 1\n"), 0o700))
	}
	for _, tool := range []string{"tmux", "bash", "zsh", "git"} {
		if path, err := exec.LookPath(tool); err == nil {
			w.Link(tool, path)
		}
	}
	return w
}

// Setenv sets a variable for all that starts later. An empty value removes it.
func (w *World) Setenv(key, value string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.env[key] = value; value == "" {
		delete(w.env, key)
	}
}

// Getenv reads a variable of the world.
func (w *World) Getenv(key string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.env[key]
}

// Environ is the world's whole environment. Nothing in it is inherited.
func (w *World) Environ() (env []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(w.env)) {
		env = append(env, key+"="+w.env[key])
	}
	return env
}

// Enter gives the test process itself the world's variables, for code that is
// called directly. Like t.Setenv, it rules out t.Parallel.
func (w *World) Enter() {
	for _, entry := range w.Environ() {
		key, value, _ := strings.Cut(entry, "=")
		w.t.Setenv(key, value)
	}
}

// Mkdir makes a folder, below Root unless the path is absolute, and returns its path.
func (w *World) Mkdir(path string) string {
	w.t.Helper()
	path = w.abs(path)
	must(w.t, os.MkdirAll(path, 0o700))
	return path
}

// Write makes a file, below Root unless the path is absolute, and returns its path.
// Text that starts with #! is made executable.
func (w *World) Write(path, text string) string {
	w.t.Helper()
	path = w.abs(path)
	w.Mkdir(filepath.Dir(path))
	if filepath.Dir(path) == w.Bin {
		_ = os.Remove(path) // it may be a link to one of the machine's own programs
	}
	must(w.t, writeFile(path, text))
	return path
}

// Read returns a file's text, or nothing if there is no such file yet.
func (w *World) Read(path string) string {
	text, _ := os.ReadFile(w.abs(path))
	return string(text)
}

// Link puts a program on the world's PATH under a name.
func (w *World) Link(name, program string) {
	w.t.Helper()
	link := filepath.Join(w.Bin, name)
	_ = os.Remove(link)
	must(w.t, os.Symlink(program, link))
}

func (w *World) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Root, path)
}

// Wait polls until done reports true, and fails the test if it never does.
func Wait(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !eventually(done) {
		t.Fatalf("waited %v for %s", Timeout, what)
	}
}

func eventually(done func() bool) bool {
	deadline := time.Now().Add(Timeout)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return done()
		}
		time.Sleep(pause)
	}
	return true
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal("rig: ", err)
	}
}
