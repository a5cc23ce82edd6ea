package guard

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"panetalk/place"
)

// RunChild runs the real program as a child, for the calls whose input the guard
// has to read. It passes on signals, and returns the child's failure as an
// [*exec.ExitError]. It does not wait for input to end.
func (g *Guard) RunChild(input io.Reader, output io.Writer) error {
	program, err := place.RealProgram(g.program)
	if err != nil {
		return cannotRun(err)
	}
	child := &exec.Cmd{Path: program, Args: g.argv, Stdout: output, Stderr: os.Stderr, WaitDelay: time.Second}
	stdin, err := child.StdinPipe()
	if err != nil {
		return cannotRun(err)
	}
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH,
	} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return cannotRun(err)
	}
	go func() {
		_, _ = io.Copy(stdin, input) // a child that stops reading reports its own error
		_ = stdin.Close()
	}()
	done := make(chan error)
	go func() { done <- child.Wait() }()
	for {
		select {
		case s := <-signals:
			_ = child.Process.Signal(s) // it fails only if the child has ended
		case err := <-done:
			if errors.Is(err, exec.ErrWaitDelay) {
				return nil
			}
			return err
		}
	}
}

// ReadLine reads a whole line, including its newline. A line longer than limit is consumed and discarded, and
// the error is [bufio.ErrTooLong].
func ReadLine(lines *bufio.Reader, limit int) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = lines.ReadSlice('\n'); len(line) <= limit {
			line = append(line, part...)
		}
	}
	if len(line) > limit {
		return nil, bufio.ErrTooLong
	}
	return line, err
}
