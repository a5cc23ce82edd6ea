package link

import (
	"cmp"
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/internal/link/service"
	"panetalk/internal/link/store"
	"panetalk/internal/link/transport"
	"panetalk/internal/link/wire"
	"panetalk/mux"
	"panetalk/mux/muxes"
	"panetalk/place"
)

const (
	startTimeout = 45 * time.Second
	giveUpAfter  = 4 * time.Second // before a command gives up waiting on a link that has tried and failed
	stopTimeout  = 5 * time.Second
	upgradeCheck = time.Second
	maxLog       = 1 << 20
)

var errUpgraded = errors.New("panetalk was upgraded")

// Run is the link process. It returns when it is told to end, and after an upgrade it execs the new program.
func (m *Machine) Run() error {
	if _, _, err := m.loadSettings(); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	reload := make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGUSR1)
	running, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	release, err := m.folder.Claim()
	if errors.Is(err, store.ErrRunning) {
		m.warn(err.Error())
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	ctx, end := context.WithCancelCause(running)
	defer end(nil)
	go m.housekeeping(ctx, end, program)
	c := transport.Transport{Hub: m.hub, Version: wire.Current, Release: m.release, Reload: reload, Log: log.New(os.Stderr, "", log.LstdFlags)}
	if err := c.Run(ctx); err != nil || running.Err() != nil || !errors.Is(context.Cause(ctx), errUpgraded) {
		return err
	}
	return syscall.Exec(program, os.Args, os.Environ())
}

// housekeeping keeps the log small, and ends the link when its program is replaced or removed, or its hub is.
func (m *Machine) housekeeping(ctx context.Context, end context.CancelCauseFunc, program string) {
	started, _ := os.Stat(program)
	present := time.Now()
	for timer := time.Tick(upgradeCheck); ctx.Err() == nil; <-timer {
		switch now, err := os.Stat(program); {
		case err == nil && (started == nil || !os.SameFile(now, started)):
			end(errUpgraded)
		case !errors.Is(err, os.ErrNotExist):
			present = time.Now()
		case time.Since(present) > stopTimeout: // longer than an upgrade takes
			end(err)
		}
		if _, err := m.folder.Config(); errors.Is(err, os.ErrNotExist) {
			end(err)
		}
		if info, err := os.Stat(m.folder.LogFile()); err == nil && info.Size() > maxLog {
			_ = os.Truncate(m.folder.LogFile(), 0) // `link status` shows the current state
		}
	}
}

// Start starts the link of a machine that is linked, and returns once it is up.
// With service, it also starts at each login.
func (m *Machine) Start(service bool) error {
	if _, _, err := m.loadSettings(); err != nil {
		return err
	}
	return m.folder.WithCommandLock(func() error { return m.start(service) })
}

func (m *Machine) start(service bool) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	argv := []string{program, "link", "run"}
	var serviceErr error
	if service {
		if err := m.stopProcess(); err != nil {
			return err
		}
		serviceErr = m.service.Install(argv, m.folder.LogFile())
	}
	began := time.Now()
	ended := make(chan struct{})
	if !m.signal(syscall.SIGUSR1) && (!m.service.Installed() || m.service.Start() != nil) { // the signal makes it retry at once
		if err := m.spawn(argv, ended); err != nil {
			return err
		}
	}
	if err := m.awaitUp(began, ended); err != nil || serviceErr == nil {
		return err
	}
	return errs.NoService.New("the link is up, but will not start at login (%v): have something else run panetalk link start, such as cron's @reboot", serviceErr)
}

// spawn starts the link in a session of its own, without the variables that would tie it to an agent or a pane.
func (m *Machine) spawn(argv []string, ended chan<- struct{}) error {
	output, err := os.OpenFile(m.folder.LogFile(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer output.Close()
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Stderr, command.SysProcAttr = "/", output, &syscall.SysProcAttr{Setsid: true}
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == naming.AgentEnvVar || slices.ContainsFunc(muxes.All, func(d mux.Driver) bool { return name == d.Spec().PaneVar })
	})
	if os.Getenv("PANETALK_HOME") != "" {
		command.Env = append(command.Env, "PANETALK_HOME="+m.hub.Store().Dir())
	}
	if err := command.Start(); err != nil {
		return err
	}
	go func() {
		_ = command.Wait() // its report says why
		close(ended)
	}()
	return nil
}

func (m *Machine) awaitUp(began time.Time, ended <-chan struct{}) error {
	var report store.Report
	var running, failed bool
	clock.Await(startTimeout, func() bool {
		select {
		case <-ended:
			failed = true
		default:
		}
		_, running = m.folder.Running()
		report = m.folder.Report()
		if report.At.Before(began) {
			report = store.Report{}
		}
		return report.Up || report.Refused || (failed && !running) || (report.Trouble != "" && time.Since(began) > giveUpAfter)
	})
	why := cmp.Or(report.Trouble, "see "+m.folder.LogFile())
	switch {
	case report.Up:
		return nil
	case report.Refused:
		return errs.LinkRefused.New("the link is down: %s", why)
	case running:
		return errs.LinkDown.New("the link is down: %s\nIt is running, and keeps trying: see panetalk link status", why)
	}
	return errs.LinkFailed.New("the link could not start: %s", why)
}

// Stop ends the link, and reports whether it was running. With service, it no longer starts at login either.
func (m *Machine) Stop(service bool) (was bool, err error) {
	_, was = m.folder.Running()
	if err := m.stopProcess(); err != nil || !service {
		return was, err
	}
	return was, m.service.Remove()
}

// Uninstall removes every service that runs this program,
// and stops this hub's link if it is this program. Another hub's ends by itself
// once the program is gone.
func Uninstall() error {
	program, err := os.Executable()
	if h := hub.OpenExisting(); err == nil && h != nil {
		m := Open(h, "", nil)
		pid, _ := m.folder.Running()
		if process, _ := place.Find(pid); process.Executable() == program {
			err = m.stopProcess()
		}
	}
	for _, installed := range service.Running(program) {
		err = errors.Join(err, installed.Remove())
	}
	return err
}

// stopProcess ends the link's process, even a frozen one.
func (m *Machine) stopProcess() error {
	gone := func() bool { _, running := m.folder.Running(); return !running }
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		m.signal(signal)
		m.signal(syscall.SIGCONT)
		if clock.Await(stopTimeout, gone) {
			return nil
		}
	}
	return errors.New("the link does not stop: it may run outside this sandbox or container, so stop it there")
}

// signal signals the link, and reports whether there is one.
func (m *Machine) signal(signal syscall.Signal) bool {
	pid, running := m.folder.Running()
	if pid > 0 {
		_ = syscall.Kill(pid, signal) // an error means that it has just ended
	}
	return running
}
