package edit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"panetalk/internal/shellword"
)

// commandLimit is the timeout for a harness's or multiplexer's command.
const commandLimit = 2 * time.Minute

func run(argv []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.WaitDelay = time.Second // it may leave a daemon behind that holds the output open
	out, err := cmd.CombinedOutput()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s: %w: %s", commandLine(argv), err, bytes.TrimSpace(out))
	}
	return nil
}

// runUndo runs an undo command, unless its program is no longer installed.
func runUndo(argv []string) error {
	if len(argv) == 0 {
		return nil
	}
	if err := run(argv); !errors.Is(err, exec.ErrNotFound) {
		return err
	}
	return nil
}

func commandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = shellword.Quote(word)
	}
	return strings.Join(words, " ")
}
