package zellij

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"panetalk/internal/shellword"
	"panetalk/mux"
)

// inFront lists the pane that each client shows. A plugin's is "plugin_N".
func inFront(ctx context.Context, socket string) (panes []string, err error) {
	if s, err := findSession(ctx, socket); err != nil || s.process.PID != 0 && len(s.clients) == 0 {
		return nil, err // with no client, Zellij would not answer
	}
	out, err := query(ctx, socket, "list-clients")
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] != "CLIENT_ID" {
			panes = append(panes, strings.TrimPrefix(fields[1], "terminal_"))
		}
	}
	return slices.Compact(panes), err
}

// Focus implements [mux.Focuser]. It goes to the tab and then from pane to pane, which works on every version.
func (d Driver) Focus(ctx context.Context, socket, id string) (hint string, err error) {
	const maxSteps = 32
	pane, err := findPane(ctx, socket, id)
	if err != nil {
		return "", err
	}
	attach := "to see it: zellij attach " + shellword.Quote(pane.Session)
	front, err := inFront(ctx, socket)
	if len(front) == 0 || pane.Window == "" {
		return fmt.Sprintf("%s, and find pane %s", attach, id), err
	}
	step := []string{"go-to-tab", pane.Window}
	for range maxSteps {
		if _, err := action(ctx, socket, step...); err != nil {
			return "", err
		}
		front, err = inFront(ctx, socket)
		switch arrived := slices.Contains(front, id); {
		case err != nil || arrived && mux.SameSocket(d.SocketFromEnv(os.Environ()), socket):
			return "", err
		case arrived:
			return attach, nil
		}
		step = []string{"focus-next-pane"}
		time.Sleep(pollInterval)
		// A tab's number is from a file that lags behind the closing of an earlier tab.
		if now, _ := findPane(ctx, socket, id); now.Window != "" && now.Window != pane.Window {
			pane, step = now, []string{"go-to-tab", now.Window}
		}
	}
	return "it is in tab " + pane.Window + ", where it may be floating or hidden", nil
}

// Screen implements [mux.ScreenReader].
func (Driver) Screen(ctx context.Context, socket, id string) (string, error) {
	if takesPaneIDs(socket) {
		return query(ctx, socket, "dump-screen", "--pane-id", id)
	}
	ctx, cancel := mux.WithDefaultTimeout(ctx)
	defer cancel()
	checkFront := func() error {
		front, err := inFront(ctx, socket)
		if err == nil && !slices.Equal(front, []string{id}) {
			err = errors.New("before 0.44, Zellij can read only the pane that is in front: upgrade it, or go to that pane")
		}
		return err
	}
	if err := checkFront(); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "panetalk")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "screen")
	if _, err := action(ctx, socket, "dump-screen", file); err != nil {
		return "", err
	}
	// The server answers in order, so after this the file is whole, and is of the right pane.
	if err := checkFront(); err != nil {
		return "", err
	}
	text, err := os.ReadFile(file)
	return string(text), err
}

// Notify implements [mux.Notifier]. Zellij has no command for a notice, and a pane or a tab would
// take the focus. So each client's terminal is asked for a notification of its own, by OSC 9.
func (Driver) Notify(ctx context.Context, socket, text string) error {
	s, err := findSession(ctx, socket)
	if err == nil && len(s.clients) == 0 {
		return errors.New("no client is attached")
	}
	text = strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
	for _, client := range s.clients {
		err = errors.Join(err, writeTerminal(client.TTY, "\x1b]9;panetalk: "+text+"\a"))
	}
	return err
}

// writeTerminal writes to the terminal that has this device number.
func writeTerminal(device uint64, text string) error {
	bsd, _ := filepath.Glob("/dev/ttys*")
	for _, path := range append(mux.Entries("/dev/pts"), bsd...) {
		if mux.Device(path) == device {
			terminal, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOCTTY, 0)
			if err != nil {
				return err
			}
			_ = terminal.SetWriteDeadline(time.Now().Add(mux.Timeout)) // not every system has deadlines on a terminal
			_, err = terminal.WriteString(text)
			return errors.Join(err, terminal.Close())
		}
	}
	return nil
}
