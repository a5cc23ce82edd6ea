// Package guardhub is the entry point of the guard's binary, and connects the guard to the hub.
package guardhub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"panetalk/guard"
)

const (
	exitRefused   = 4
	exitCannotRun = 126 // as a shell has them
	exitNotFound  = 127
)

// Main runs the guard on this process's command line, and exits.
func Main(grammars guard.Grammars) {
	program := calledAs(grammars)
	if program == "" {
		fmt.Fprintln(os.Stderr, "panetalk: do not run the guard directly: run one of its links in the shims folder")
		os.Exit(exitCannotRun)
	}
	err := guard.Run(grammars, program, os.Args, &adapter{})
	if err == nil {
		os.Exit(0)
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		exitLike(failed)
	}
	fmt.Fprintln(os.Stderr, "panetalk:", err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		os.Exit(exitNotFound)
	case errors.Is(err, guard.ErrNoProgram):
		os.Exit(exitCannotRun)
	}
	os.Exit(exitRefused)
}

// calledAs returns the multiplexer whose name this process was called by, perhaps through links of other names, or "".
func calledAs(grammars guard.Grammars) string {
	const mostLinks = 8
	if len(os.Args) == 0 {
		return ""
	}
	path := os.Args[0]
	for range mostLinks {
		if name := filepath.Base(path); grammars.Named(name) != nil {
			return name
		}
		path, _ = exec.LookPath(path) // if it fails, so does the next step
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + "/" + target
		}
		path = target
	}
	return ""
}

// exitLike ends this process as the real program ended.
func exitLike(failed *exec.ExitError) {
	const bySignal = 128
	if status, ok := failed.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		switch s := status.Signal(); s {
		case syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL: // the Go runtime exits on these without output
			signal.Reset(s)
			_ = syscall.Kill(os.Getpid(), s)
			time.Sleep(time.Second)
		}
		os.Exit(bySignal + int(status.Signal()))
	}
	os.Exit(failed.ExitCode())
}
