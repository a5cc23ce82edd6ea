package run

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// HoldFlag is the hidden flag of `panetalk run` that leads to [Hold].
const HoldFlag = "hold"

// Hold is the session leader on the program's terminal, and runs the program as its
// foreground job. Without it Ctrl-Z would do nothing: the kernel drops the stop
// signal for a job whose parent is in another session. Hold stops whenever the
// program does, which is how the outer process learns of it.
func Hold(argv []string) (int, error) {
	program := exec.Command(argv[0], argv[1:]...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	program.SysProcAttr = &syscall.SysProcAttr{Foreground: true}
	signals := catch()
	if err := program.Start(); err != nil {
		return 0, unrunnable(argv[0], err)
	}
	return supervise(program.Process.Pid, signals, func() {
		suspend(os.Getpid(), syscall.SIGSTOP)
		_ = syscall.Kill(-program.Process.Pid, syscall.SIGCONT)
	})
}

// catch takes the signals that are meant for the program.
func catch() <-chan os.Signal {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2)
	return signals
}

// supervise passes signals to a child, calls stopped each time that it stops,
// and returns its exit code as a shell would.
func supervise(pid int, signals <-chan os.Signal, stopped func()) (int, error) {
	go func() {
		for caught := range signals {
			if number, ok := caught.(syscall.Signal); ok {
				_ = syscall.Kill(pid, number)
			}
		}
	}()
	for {
		var status syscall.WaitStatus
		switch _, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 0, err
		case status.Exited():
			return status.ExitStatus(), nil
		case status.Signaled():
			return 128 + int(status.Signal()), nil
		default:
			stopped()
		}
	}
}
