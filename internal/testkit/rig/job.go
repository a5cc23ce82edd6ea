package rig

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/creack/pty"

	"panetalk/internal/testkit/remote"
)

// A Job is a command that is running. Its output goes to files, so a daemon
// that it leaves behind cannot hold up [Job.Wait].
type Job struct {
	w              *World
	cmd            *exec.Cmd
	argv           []string
	stdout, stderr string
	keyboard       *os.File
	done           chan struct{}
}

// Start starts a command and leaves it running.
func (c Caller) Start(argv ...string) *Job {
	c.w.t.Helper()
	stdout, stderr := c.w.outputFile(), c.w.outputFile()
	defer stdout.Close()
	defer stderr.Close()
	j := &Job{w: c.w, cmd: c.Command(argv...), argv: argv, stdout: stdout.Name(), stderr: stderr.Name(), done: make(chan struct{})}
	j.cmd.Stdout, j.cmd.Stderr = stdout, stderr
	must(c.w.t, j.cmd.Start())
	go func() {
		_ = j.cmd.Wait() // the code says how it ended
		close(j.done)
	}()
	return j
}

// Terminal starts a command as a person at a keyboard: all three streams are
// one terminal, 120 by 40, whose output counts as Stdout. Answer it with [Job.Type].
func (w *World) Terminal(argv ...string) *Job {
	w.t.Helper()
	screen := w.outputFile()
	j := &Job{w: w, cmd: w.Command(argv...), argv: argv, stdout: screen.Name(), done: make(chan struct{})}
	var err error
	j.keyboard, err = pty.StartWithSize(j.cmd, &pty.Winsize{Rows: 40, Cols: 120})
	must(w.t, err)
	w.t.Cleanup(func() { _ = j.keyboard.Close() })
	go func() {
		_, _ = io.Copy(screen, j.keyboard) // ends in an error when the terminal is hung up
		_ = screen.Close()
		_ = j.cmd.Wait()
		close(j.done)
	}()
	return j
}

func (w *World) outputFile() *os.File {
	w.t.Helper()
	file, err := os.CreateTemp(w.Mkdir("output"), "")
	must(w.t, err)
	return file
}

// Stdout is what the job has printed so far.
func (j *Job) Stdout() string { return j.w.Read(j.stdout) }

// Stderr is what the job has printed on its standard error so far.
func (j *Job) Stderr() string { return j.w.Read(j.stderr) }

// PID is the job's process. For a person or an agent it is a go-between, which
// passes on INT, TERM, HUP and QUIT; an agent's also passes on KILL.
func (j *Job) PID() int { return j.cmd.Process.Pid }

// Signal sends the job a signal, if it is still running.
func (j *Job) Signal(sig os.Signal) { _ = j.cmd.Process.Signal(sig) }

// Type presses keys at a job that [World.Terminal] started.
func (j *Job) Type(keys string) {
	j.w.t.Helper()
	_, err := j.keyboard.WriteString(keys)
	must(j.w.t, err)
}

// Running reports whether the job has yet to end.
func (j *Job) Running() bool {
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

// WaitFor waits until the job has printed a text, on either stream.
func (j *Job) WaitFor(text string) {
	j.w.t.Helper()
	said := func() bool { return strings.Contains(j.Stdout()+j.Stderr(), text) }
	if eventually(func() bool { return !j.Running() || said() }); !said() {
		j.w.t.Fatalf("%q never said %q\nstdout: %s\nstderr: %s", j.argv, text, j.Stdout(), j.Stderr())
	}
}

// Wait waits for the job to end.
func (j *Job) Wait() Result {
	j.w.t.Helper()
	return j.WaitUpTo(Timeout)
}

// WaitUpTo is Wait for a job that may take longer than [Timeout], such as a build.
func (j *Job) WaitUpTo(limit time.Duration) Result {
	j.w.t.Helper()
	select {
	case <-j.done:
	case <-time.After(limit):
		j.w.t.Fatalf("%q is still running after %v\nstdout: %s\nstderr: %s", j.argv, limit, j.Stdout(), j.Stderr())
	}
	return Result{t: j.w.t, argv: j.argv, Stdout: j.Stdout(), Stderr: j.Stderr(), Code: remote.ExitCode(j.cmd.ProcessState)}
}
