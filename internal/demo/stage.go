package demo

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"panetalk/harness/agentenv"
	"panetalk/internal/cli"
	"panetalk/internal/shellword"
	"panetalk/place"
)

//go:embed standin.sh
var standIn string

// stepTimeout bounds each step, on a machine that may still be busy with the build.
const stepTimeout = time.Minute

// A stage is the private tmux server and hub. It inherits nothing that could
// lead to the person's own: no TMUX, no home folder, no settings.
type stage struct {
	ctx    context.Context
	dir    string
	tmux   string
	path   string
	shims  string
	actors []*actor
	jobs   int
}

// An actor is a shell script in a window, which runs the lines that it is sent.
// It ends when its pipe is closed, so not even kill -9 of the demo leaves it running.
type actor struct {
	name   string
	colour cli.Style
	lines  *os.File
	seen   int // how many of the bytes typed at it have been reported
}

// A job is a line that an actor is running.
type job struct{ line, files string }

// ErrNoTmux reports that tmux, the demo's only dependency, is missing.
var ErrNoTmux = errors.New("the demo needs tmux, which is not on PATH: install it, as with `apt install tmux` or `brew install tmux`")

func newStage(ctx context.Context) (*stage, error) {
	tmux, err := place.RealProgram("tmux")
	if err != nil {
		return nil, ErrNoTmux
	}
	shims, err := agentenv.GuardDir()
	if err != nil {
		return nil, err
	}
	s := &stage{ctx: ctx, tmux: tmux, shims: shims}
	s.path = filepath.Join(shims, "../../../bin") + ":" + filepath.Dir(tmux) + ":" + os.Getenv("PATH") + ":/usr/bin:/bin"
	// Socket paths have a short length limit, which a long TMPDIR would exceed.
	base := os.TempDir()
	if len(base) > 40 || !filepath.IsAbs(base) {
		base = "/tmp"
	}
	if s.dir, err = os.MkdirTemp(base, "panetalk-demo"); err != nil {
		return nil, fmt.Errorf("the demo needs a temporary folder: %w", err)
	}
	if resolved, err := filepath.EvalSymlinks(s.dir); err == nil {
		s.dir = resolved
	}
	return s, nil
}

// command is how the person runs this panetalk, which may not be on their PATH yet.
func (s *stage) command() string {
	path := filepath.Join(s.shims, "../../../bin/panetalk")
	if found, err := exec.LookPath("panetalk"); err == nil && found == path {
		return "panetalk"
	}
	return shellword.Quote(path)
}

func (s *stage) control(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.tmux, append([]string{"-u", "-f", os.DevNull}, args...)...)
	cmd.Dir = s.dir
	cmd.Env = []string{
		"PATH=" + s.path, "HOME=" + s.dir, "TMUX_TMPDIR=" + s.dir, "PANETALK_HOME=" + s.dir + "/hub",
		"PANETALK_MACHINE=server", "USER=you", "SHELL=/bin/sh", "LANG=" + utf8Locale(), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH"),
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w: %s", args[0], errors.Join(ctx.Err(), err), bytes.TrimSpace(out))
	}
	return strings.TrimSpace(string(out)), nil
}

// utf8Locale is one that the machine is likely to have; tmux will not start without.
func utf8Locale() string {
	for _, name := range []string{"LC_ALL", "LC_CTYPE", "LANG"} {
		if locale := os.Getenv(name); strings.HasSuffix(strings.ToUpper(strings.ReplaceAll(locale, "-", "")), ".UTF8") {
			return locale
		}
	}
	return "C.UTF-8"
}

// open starts an actor in a new window. An agent has the guards on its PATH, and joins.
func (s *stage) open(name string, colour cli.Style, agent bool) (*actor, error) {
	pipe := filepath.Join(s.dir, name+".lines")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		return nil, err
	}
	lines, err := os.OpenFile(pipe, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	a := &actor{name: name, colour: colour, lines: lines}
	how, path, first := []string{"new-window"}, s.path, "true"
	s.actors = append(s.actors, a)
	if len(s.actors) == 1 {
		how = []string{"new-session", "-s", "lab"}
	}
	if agent {
		path, first = s.shims+":"+path, "panetalk join --name "+name+" --role stand-in"
	}
	script := []string{"/usr/bin/env", "PATH=" + path, "/bin/sh", "-c", standIn, "stand-in", name, first}
	if _, err := s.control(s.ctx, slices.Concat(how, []string{"-d", "-n", name}, script)...); err != nil {
		return nil, err
	}
	output, code, err := s.wait(job{first, name})
	if err == nil && code != 0 {
		err = fmt.Errorf("`%s` failed: %s", first, output)
	}
	return a, err
}

func (s *stage) start(a *actor, line string) (job, error) {
	s.jobs++
	j := job{line, fmt.Sprint("job", s.jobs)}
	_, err := fmt.Fprintln(a.lines, j.files, line)
	return j, err
}

func (s *stage) wait(j job) (output string, code int, err error) {
	err = s.until("`"+j.line+"` to end", func() bool {
		text, whole := strings.CutSuffix(s.read(j.files+".code"), "\n")
		code, _ = strconv.Atoi(text)
		return whole
	})
	return s.read(j.files + ".out"), code, err
}

// typed returns the bytes that reached an actor's pane since the last call. It types a marker after them and waits for it,
// so that an empty result proves that nothing arrived.
func (s *stage) typed(a *actor) (typed string, err error) {
	const marker = "<end>"
	if _, err := s.control(s.ctx, "send-keys", "-t", "lab:="+a.name, "-l", marker); err != nil {
		return "", err
	}
	err = s.until("keys to reach "+a.name, func() (found bool) {
		typed, _, found = strings.Cut(s.read(a.name + ".typed")[a.seen:], marker)
		return found
	})
	a.seen += len(typed) + len(marker)
	return typed, err
}

func (s *stage) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(text)
}

func (s *stage) until(what string, done func() bool) error {
	for deadline := time.Now().Add(stepTimeout); !done(); time.Sleep(5 * time.Millisecond) {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("waited %v for %s", stepTimeout, what)
		}
	}
	return nil
}

// close waits for the processes to be gone, so that none writes into the folder after its removal.
func (s *stage) close() {
	s.ctx = context.WithoutCancel(s.ctx)
	var running []place.Process
	if pid, err := s.control(s.ctx, "display-message", "-p", "#{pid}"); err == nil {
		if server, err := strconv.Atoi(pid); err == nil {
			running = place.ProcessTree(server)
		}
		_, _ = s.control(s.ctx, "kill-server")
	}
	for _, a := range s.actors {
		_ = a.lines.Close()
	}
	for _, p := range running {
		_ = s.until("the server to end", func() bool { return p.Liveness() != place.Alive })
	}
	_ = os.RemoveAll(s.dir)
}
