package run

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"panetalk/hub"
)

// lastOutput is how long the terminal must be silent after the program has
// ended, where a job that it left behind keeps the terminal open.
const lastOutput = 200 * time.Millisecond

// runInTerminal runs a program on a pseudo-terminal, and passes input and output between it and the person.
func runInTerminal(caller *hub.Caller, prompt string, argv []string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	outer, inner, err := pty.Open()
	if err != nil {
		return 0, err
	}
	defer outer.Close()
	own := saveTerminal(inner)
	resize := followSize(outer)
	holder := exec.Command(self, append([]string{"run", "--" + HoldFlag, "--"}, argv...)...)
	holder.Stdin, holder.Stdout, holder.Stderr = inner, inner, inner
	holder.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	signals := catch()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // which would end this process with the terminal raw
	err = holder.Start()
	_ = inner.Close()
	if err != nil {
		return 0, err
	}
	own.raw()
	defer own.restore()

	shown := &screen{given: prompt, size: func() (int, int) {
		rows, columns, _ := pty.Getsize(outer)
		return cmp.Or(columns, 80), cmp.Or(rows, 24)
	}}
	n := newNudger(caller, outer, shown, own.saved != nil)
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(n.output(os.Stdout), outer) // ends with an error when the terminal closes
		_ = outer.Close()
		close(drained)
	}()
	go n.forwardKeys(os.Stdin)
	go n.watch()
	code, err := supervise(holder.Process.Pid, signals, func() {
		n.awaitSilence(lastOutput/4, drained)
		own.restore()
		suspend(0, syscall.SIGTSTP)
		own.raw()
		resize()
		_ = holder.Process.Signal(syscall.SIGCONT)
	})
	n.awaitSilence(lastOutput, drained)
	return code, err
}

// suspend stops a process, or with 0 this job, and returns once this process
// runs again. A job that no shell controls cannot be stopped, and just goes on.
func suspend(pid int, stop syscall.Signal) {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	_ = syscall.Kill(pid, stop)
	select {
	case <-resumed:
	case <-time.After(time.Second):
	}
}

// followSize gives the program's terminal the size of ours, now and on each change.
func followSize(outer *os.File) (resize func()) {
	resize = func() {
		if pty.InheritSize(os.Stdin, outer) != nil && pty.InheritSize(os.Stdout, outer) != nil {
			_ = pty.Setsize(outer, &pty.Winsize{Rows: 24, Cols: 80})
		}
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	resize()
	go func() {
		for range resized {
			resize()
		}
	}()
	return resize
}

// A terminal is the person's. With none on stdin, its methods do nothing.
type terminal struct{ saved *unix.Termios }

// saveTerminal records the settings of the person's terminal, and copies them to the program's.
func saveTerminal(inner *os.File) terminal {
	saved, err := unix.IoctlGetTermios(int(os.Stdin.Fd()), getTermios)
	if err != nil {
		return terminal{}
	}
	_ = unix.IoctlSetTermios(int(inner.Fd()), setTermios, saved)
	return terminal{saved}
}

func (t terminal) raw() {
	if t.saved == nil {
		return
	}
	raw := *t.saved
	raw.Iflag &^= unix.IGNBRK | unix.BRKINT | unix.PARMRK | unix.ISTRIP | unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
	raw.Oflag &^= unix.OPOST
	raw.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 1, 0
	_ = unix.IoctlSetTermios(int(os.Stdin.Fd()), setTermios, &raw)
}

func (t terminal) restore() {
	if t.saved != nil {
		_ = unix.IoctlSetTermios(int(os.Stdin.Fd()), setTermios, t.saved)
	}
}
