package tmux

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"panetalk/internal/shellword"
	"panetalk/mux"
	"panetalk/mux/tmux/syntax"
)

// Open implements [mux.Opener].
func (Driver) Open(ctx context.Context, socket string, w mux.Window) (pane string, pid int, err error) {
	args := []string{"new-window", "-d", "-P", "-F", "#{pane_id} #{pane_pid}", "-n", Literal(w.Name)}
	if w.Session != "" || w.Beside != "" {
		id, err := sessionID(ctx, socket, w)
		if err != nil {
			return "", 0, err
		}
		args = append(args, "-t", id+":")
	}
	out, err := Run(ctx, socket, syntax.Argv(append(append(args, "--"), w.Argv...))...)
	if err == nil {
		_, err = fmt.Sscan(out, &pane, &pid)
	}
	return pane, pid, err
}

// sessionID finds the session that a window is to open in. A name cannot be the
// target itself, since tmux may have stored it with escapes.
func sessionID(ctx context.Context, socket string, w mux.Window) (string, error) {
	if w.Session == "" {
		id, err := Run(ctx, socket, "display-message", "-p", "-t", w.Beside, "#{session_id}")
		return strings.TrimSpace(id), err
	}
	sessions, err := Run(ctx, socket, "list-sessions", "-F", "#{session_id} #{session_name}")
	for line := range strings.Lines(sessions) {
		if id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); Unescape(name) == w.Session {
			return id, nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("there is no session %q", w.Session))
}

// StartSession implements [mux.SessionStarter].
func (Driver) StartSession(ctx context.Context, socket, session string) (attach string, err error) {
	// A reboot empties /tmp, and tmux makes this folder only for a socket that it names itself.
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return "", err
	}
	id, err := Run(ctx, socket, syntax.Argv([]string{"new-session", "-d", "-P", "-F", "#{session_id}", "-s", Literal(session)})...)
	return fmt.Sprintf("tmux -S %s attach -t %s", shellword.Quote(socket), shellword.Quote(strings.TrimSpace(id))), err
}

// Close implements [mux.Opener].
func (Driver) Close(ctx context.Context, socket, pane string) error {
	_, err := Run(ctx, socket, "kill-pane", "-t", pane)
	return err
}

// Screen implements [mux.ScreenReader].
func (Driver) Screen(ctx context.Context, socket, pane string) (string, error) {
	return Run(ctx, socket, "capture-pane", "-t", pane, "-p", "-J", "-S", "-50")
}

// Keep implements [mux.Keeper].
func (Driver) Keep(ctx context.Context, socket, pane string, on bool) error {
	args := []string{"set-option", "-p", "-t", pane, "remain-on-exit", "on"}
	if !on {
		args = []string{
			"set-option", "-pu", "-t", pane, "remain-on-exit", ";",
			"if-shell", "-t", pane, "-F", "#{&&:#{pane_dead},#{==:#{remain-on-exit},off}}", "kill-pane -t " + pane,
		}
	}
	_, err := Run(ctx, socket, args...)
	return err
}

// Focus implements [mux.Focuser]. A client cannot be moved to another server, so if the caller is outside the pane's server, the
// pane is only selected there, and the hint says how to attach.
func (d Driver) Focus(ctx context.Context, socket, pane string) (hint string, err error) {
	if _, err := Run(ctx, socket, "select-window", "-t", pane, ";", "select-pane", "-Z", "-t", pane); err != nil {
		return "", err
	}
	if mux.SameSocket(d.SocketFromEnv(os.Environ()), socket) {
		if _, err := Run(ctx, socket, "switch-client", "-Z", "-t", pane); err == nil {
			return "", nil
		}
	}
	return fmt.Sprintf("to see it: tmux -S %s attach -t %s", shellword.Quote(socket), pane), nil
}
