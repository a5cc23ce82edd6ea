package tmux

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"panetalk/internal/shellword"
)

// StartSession implements [mux.SessionStarter].
func (Driver) StartSession(ctx context.Context, socket, session string) (attach string, err error) {
	// A reboot empties /tmp, and tmux makes this folder only for a socket that it names itself.
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return "", err
	}
	id, err := Run(ctx, socket, arguments([]string{"new-session", "-d", "-P", "-F", "#{session_id}", "-s", Literal(session)})...)
	return fmt.Sprintf("tmux -S %s attach -t %s", shellword.Quote(socket), shellword.Quote(strings.TrimSpace(id))), err
}
