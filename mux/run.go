package mux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"panetalk/place"
)

// Run runs the multiplexer's real program, never a guard, and returns what it
// printed. The variables in env are added to ours. An error carries the
// program's own message.
func (s Server) Run(ctx context.Context, env []string, args ...string) (string, error) {
	program, err := place.RealProgram(s.Name())
	if err != nil {
		return "", err
	}
	ctx, cancel := WithDefaultTimeout(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.Env = &stdout, &stderr, append(cmd.Environ(), env...)
	// A client may hand its output to the server, and a frozen one never closes it. With less time, a busy machine could cut the output short.
	cmd.WaitDelay = time.Second
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", s.NoResponseError(ctx.Err())
	case stderr.Len() > 0:
		return stdout.String(), errors.New(s.Name() + ": " + strings.TrimSpace(stderr.String()))
	default:
		return stdout.String(), fmt.Errorf("%s: %w", s.Name(), err)
	}
}

// Version returns the version of the multiplexer that is on PATH, such as "3.6a".
// If none is, the error is [io/fs.ErrNotExist].
func Version(ctx context.Context, driver Driver) (string, error) {
	out, err := Server{Driver: driver}.Run(ctx, nil, driver.Spec().VersionFlag)
	out = strings.TrimSpace(out)
	return out[strings.LastIndexAny(out, " -")+1:], err
}
