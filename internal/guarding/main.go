// Package guarding joins the guard to the hub, for the guards' two binaries.
package guarding

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"panetalk/guard"
)

const (
	exitRefused   = 4
	exitCannotRun = 126 // as a shell has them
	exitNotFound  = 127
)

// Main runs one guard, such as [guard.Tmux], on this process's arguments, and exits.
func Main(run func(argv []string, hub guard.Hub) error) {
	err := run(os.Args, &adapter{})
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

// exitLike ends this process as the real program ended.
func exitLike(failed *exec.ExitError) {
	const bySignal = 128
	if status, ok := failed.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		switch s := status.Signal(); s {
		case syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL: // Go dies of these in silence
			signal.Reset(s)
			_ = syscall.Kill(os.Getpid(), s)
			time.Sleep(time.Second)
		}
		os.Exit(bySignal + int(status.Signal()))
	}
	os.Exit(failed.ExitCode())
}
