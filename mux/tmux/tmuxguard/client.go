package tmuxguard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"panetalk/mux/tmux"
	"panetalk/mux/tmux/syntax"
	"panetalk/mux/tmux/wire"
	"panetalk/place"
)

// timeout bounds each query to a server.
const timeout = 3 * time.Second

var errSilent = errors.New("the tmux server did not answer in time")

// client returns a function that sends commands to the server that these flags select.
func client(flags []string) func(string, ...[]string) (string, error) {
	return func(input string, commands ...[]string) (string, error) {
		program, err := place.RealProgram(tmux.Name)
		if err != nil {
			return "", errors.New("no server running") // the call itself will say what is missing
		}
		args := syntax.Argv(commands...)
		answer, err := wire.Answer{}, wire.ErrNeedsClient
		if input == "" {
			answer, err = wire.Ask(program, tmux.Socket(syntax.ReadLine(flags).Flags, os.Environ()), args, timeout)
		}
		if errors.Is(err, wire.ErrNeedsClient) {
			// Without -u, a caller with no UTF-8 locale gets "_" for other characters.
			argv := slices.Concat([]string{program, "-u"}, flags, args)
			if answer, err = run(argv, input); errors.Is(err, syscall.ENOEXEC) { // a wrapper script with no #! line
				answer, err = run(append([]string{"/bin/sh"}, argv...), input)
			}
		}
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return "", errSilent
		case err == nil && answer.Failed:
			err = errors.New(cmp.Or(strings.TrimSpace(answer.Stderr), "tmux failed with no error message"))
		}
		return answer.Stdout, err
	}
}

// run asks through a real client.
func run(argv []string, input string) (wire.Answer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	} else if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		cmd.Stdin = os.Stdin // it is not read, but tmux finds the current pane from its terminal
	}
	cmd.WaitDelay = timeout / 6 // the server holds the client's output, and a frozen one never closes it
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return wire.Answer{}, os.ErrDeadlineExceeded
	case cmd.ProcessState == nil:
		return wire.Answer{}, err
	}
	return wire.Answer{Stdout: stdout.String(), Stderr: stderr.String(), Failed: !cmd.ProcessState.Success()}, nil
}
