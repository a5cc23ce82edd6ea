package tmux

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"panetalk/mux"
	"panetalk/mux/tmux/syntax"
	"panetalk/mux/tmux/wire"
	"panetalk/place"
)

// Run runs commands on a server, and returns what they printed.
func Run(ctx context.Context, socket string, args ...string) (string, error) {
	// Without -u, a caller with no UTF-8 locale gets "_" for every other character.
	return mux.Server{Driver: Driver{}, Socket: socket}.Run(ctx, nil, append([]string{"-u", "-S", socket}, args...)...)
}

// query is [Run] for commands that only list things. It avoids starting a client where it can.
func query(ctx context.Context, socket string, args ...string) (string, error) {
	ctx, cancel := mux.WithDefaultTimeout(ctx)
	defer cancel()
	deadline, _ := ctx.Deadline()
	if program, err := place.RealProgram(Name); err == nil && time.Until(deadline) > time.Millisecond {
		switch answer, err := wire.Ask(program, socket, args, time.Until(deadline)); {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return "", mux.Server{Driver: Driver{}, Socket: socket}.NoResponseError(context.DeadlineExceeded)
		case err == nil && !answer.Failed:
			return answer.Stdout, nil
		}
	}
	return Run(ctx, socket, args...)
}

// RunAll runs commands in few calls, each well below tmux's limit on their length.
func RunAll(ctx context.Context, socket string, commands ...[]string) error {
	const perCall = 20
	for batch := range slices.Chunk(commands, perCall) {
		if _, err := Run(ctx, socket, syntax.Argv(batch...)...); err != nil {
			return err
		}
	}
	return nil
}

// Literal keeps text from being read as a style, or where a format is expanded twice, as a command.
func Literal(text string) string { return strings.ReplaceAll(text, "#", "##") }
