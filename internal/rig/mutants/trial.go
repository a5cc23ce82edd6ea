package main

import (
	"cmp"
	"context"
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
)

// A trial is one top-level test, with what it costs and reaches when no mutant is alive.
type trial struct {
	binary, dir, name string
	wall, processor   time.Duration
	reaches           map[int]bool
}

// findTrials compiles the tests, runs each once, and returns those that take at most slowest, the quickest first.
func findTrials(work string, patterns []string, slowest time.Duration) (trials []*trial, err error) {
	dirs, err := exec.Command("go", append([]string{"list", "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}"}, patterns...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("listing the tests' packages: %w", err)
	}
	for n, dir := range strings.FieldsFunc(string(dirs), func(r rune) bool { return r == '\n' }) {
		binary := filepath.Join(work, fmt.Sprint(n, ".test"))
		if out, err := exec.Command("go", "test", "-c", "-vet=off", "-o", binary, dir).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w\n%s", err, out)
		}
		list := exec.Command(binary, "-test.list", "^(Test|Fuzz)")
		list.Dir = dir
		names, err := list.Output()
		if err != nil {
			return nil, fmt.Errorf("listing the tests of %s: %w", dir, err)
		}
		for name := range strings.FieldsSeq(string(names)) {
			t := &trial{binary: binary, dir: dir, name: name}
			if err := t.measure(work); err != nil {
				return nil, err
			} else if t.processor > slowest {
				fmt.Fprintf(os.Stderr, "left out: %s takes %v\n", name, t.processor.Round(time.Millisecond))
			} else {
				trials = append(trials, t)
			}
		}
	}
	slices.SortFunc(trials, func(a, b *trial) int { return cmp.Compare(a.processor, b.processor) })
	return trials, nil
}

func (t *trial) measure(work string) error {
	reached := filepath.Join(work, "reached")
	if err := os.WriteFile(reached, nil, 0o600); err != nil {
		return err
	}
	start, command := time.Now(), t.command(context.Background(), time.Hour)
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s fails with no mutant: %w\n%s", t.name, err, out)
	}
	t.wall, t.processor = time.Since(start), command.ProcessState.UserTime()+command.ProcessState.SystemTime()
	ids, err := os.ReadFile(reached)
	t.reaches = map[int]bool{}
	for word := range strings.FieldsSeq(string(ids)) {
		id, _ := strconv.Atoi(word)
		t.reaches[id] = true
	}
	return err
}

// run returns what the test makes of the mutant that is alive. An endless loop
// is found by the processor time that it takes, which a busy machine does not stretch.
func (t *trial) run() verdict {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute+20*t.wall)
	defer cancel()
	var exit *exec.ExitError
	switch err := t.command(ctx, time.Second+3*t.processor).Run(); {
	case err == nil:
		return lived
	case errors.As(err, &exit) && !exit.Exited():
		return hung
	}
	return killed
}

func (t *trial) command(ctx context.Context, processor time.Duration) *exec.Cmd {
	limit := fmt.Sprintf(`ulimit -t %.0f; exec "$@"`, processor.Seconds())
	command := exec.CommandContext(ctx, "sh", "-c", limit, "sh", t.binary, "-test.failfast", "-test.run", "^"+t.name+"$")
	command.Dir, command.SysProcAttr = t.dir, &syscall.SysProcAttr{Setpgid: true}
	command.Env = append(os.Environ(), "RIG_DETACHED=done") // or rig.Main would run it in an orphan, whose time is not seen
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command
}
