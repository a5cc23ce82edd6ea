package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A Caller runs commands as a script, a person or an agent.
type Caller struct {
	w     *World
	via   []string // what stands before each command
	env   []string
	stdin string
}

// Person runs commands with a controlling terminal. Their standard streams are
// still the test's, so that output can be checked; see [World.Terminal] for the rest.
func (w *World) Person() Caller { return Caller{w: w, via: []string{w.standInAs("person")}} }

// Env returns a caller whose commands also get these KEY=VALUE entries.
func (c Caller) Env(entries ...string) Caller {
	c.env = slices.Concat(c.env, entries)
	return c
}

// Stdin returns a caller whose commands read this text.
func (c Caller) Stdin(text string) Caller {
	c.stdin = text
	return c
}

// Command prepares a command, for a test that wants the pipes in its own hands.
func (c Caller) Command(argv ...string) *exec.Cmd {
	if len(c.env) > 0 {
		argv = slices.Concat([]string{"/usr/bin/env"}, c.env, argv)
	}
	argv = slices.Concat(c.via, argv)
	cmd := exec.Command(c.w.find(argv[0]), argv[1:]...)
	cmd.Dir, cmd.Env = c.w.Dir, c.w.Environ()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	return cmd
}

// Run runs a command to its end. Any exit code is a result, not a failure.
func (c Caller) Run(argv ...string) Result {
	c.w.t.Helper()
	return c.Start(argv...).Wait()
}

// Sh runs a line of shell.
func (c Caller) Sh(line string) Result {
	c.w.t.Helper()
	return c.Run("sh", "-c", line)
}

// find looks a program up on the world's PATH, not the test's.
func (w *World) find(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	for _, dir := range filepath.SplitList(w.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return filepath.Join(w.Bin, name)
}

// standInAs returns the stand-in program under a name, which becomes its process's name.
func (w *World) standInAs(name string) string {
	w.t.Helper()
	program := Program(w.t, "./internal/testkit/standin")
	path := filepath.Join(w.Mkdir("parts"), name)
	if os.Link(program, path) != nil {
		_ = os.Symlink(program, path) // another file system, or it is there already
	}
	return path
}

// A Result is a finished command.
type Result struct {
	Stdout, Stderr string
	Code           int

	t    testing.TB
	argv []string
}

func (r Result) String() string {
	return fmt.Sprintf("%q exited %d\nstdout: %s\nstderr: %s", r.argv, r.Code, r.Stdout, r.Stderr)
}

// OK fails the test unless the command exited 0.
func (r Result) OK() Result {
	r.t.Helper()
	return r.Exits(0)
}

// Exits fails the test unless the command exited with this code.
func (r Result) Exits(code int) Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("want exit %d, but %v", code, r)
	}
	return r
}

// Says fails the test unless each text is in the command's output, on either stream.
func (r Result) Says(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Stdout, text) && !strings.Contains(r.Stderr, text) {
			r.t.Fatalf("want %q, but %v", text, r)
		}
	}
	return r
}

// JSON decodes the standard output, whatever the exit code.
func (r Result) JSON(into any) Result {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
		r.t.Fatalf("%v: %v", err, r)
	}
	return r
}
