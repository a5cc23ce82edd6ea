// Package dashboard holds the two full-screen terminal programs: [Watch], the live overview, and [Pick], the agent picker.
//
// They enforce no rules themselves. Each key is one call to the hub, as whoever runs the program, and all text from the
// hub or an agent is escaped by [plain] before it is drawn. An idle screen is refreshed once a minute, to update the ages
// shown.
package dashboard

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/cli"
)

// frameTime is the minimum time between two reads of the hub.
const frameTime = 30 * time.Millisecond

// A terminal connects one program to the screen and the hub.
type terminal struct {
	caller   *hub.Caller
	warnings chan string // from the hub; on stderr they would garble the screen
}

// open fails without a terminal, and names the commands to use instead.
func open(name, instead string) (terminal, error) {
	if !cli.IsTerminal(os.Stdin) || !cli.IsTerminal(os.Stdout) {
		return terminal{}, errs.Usage.New("%s needs a terminal (with ssh, pass -t). Without one, use %s", name, instead)
	}
	t := terminal{warnings: make(chan string, 1)}
	h, err := hub.Open(hub.Options{Warn: func(warning string) {
		select {
		case t.warnings <- warning:
		default:
		}
	}})
	if err != nil {
		return t, err
	}
	t.caller = h.Caller()
	return t, nil
}

// run shows a model until it quits, while feed sends it updates.
func (t terminal) run(ctx context.Context, model tea.Model, feed func(ctx context.Context, send func(tea.Msg))) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Bubble Tea reads the size at its start, but listens for changes only later, so it
	// can miss one. Here the listening comes first, and each size is read when it is used.
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	program := tea.NewProgram(model, tea.WithContext(ctx), tea.WithFilter(withCurrentSize))
	go feed(ctx, program.Send)
	go func() {
		for last := ""; ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-resized:
				program.Send(tea.RequestWindowSize())
			case warning := <-t.warnings:
				if warning != last {
					program.Send(feedback{text: warning, bad: true})
				}
				last = warning
			}
		}
	}()
	if _, err := program.Run(); err != nil && !errors.Is(err, tea.ErrInterrupted) {
		return err
	}
	return nil
}

// withCurrentSize replaces a reported terminal size with the current one, since reports may arrive out of order.
func withCurrentSize(_ tea.Model, msg tea.Msg) tea.Msg {
	if _, isSize := msg.(tea.WindowSizeMsg); isSize {
		if size, err := unix.IoctlGetWinsize(int(os.Stdout.Fd()), unix.TIOCGWINSZ); err == nil && size.Col > 0 && size.Row > 0 {
			return tea.WindowSizeMsg{Width: int(size.Col), Height: int(size.Row)}
		}
	}
	return msg
}

func isHuman(address string) bool { return strings.HasPrefix(address, "human://") }

func isHub(address string) bool { return strings.HasPrefix(address, "hub://") }

// A feedback is the result of a key. It stays until the next one.
type feedback struct {
	text string
	bad  bool
}

func feedbackOf(text string, err error) feedback {
	if err != nil {
		return feedback{text: err.Error(), bad: true}
	}
	return feedback{text: text}
}

func (r feedback) lines(width int) (lines []string) {
	const most = 3
	if r.text == "" {
		return nil
	}
	style, indicator := good, " ✓ "
	if r.bad {
		style, indicator = bad, " ! "
	}
	wrapped := wrap(r.text, width-4)
	for _, line := range wrapped[:min(most, len(wrapped))] {
		lines, indicator = append(lines, style.Render(indicator+line)), "   "
	}
	return lines
}

// A frame is the size of the screen.
type frame struct{ width, height int }

// view fills the screen, with the footer at the bottom. If there is too little room, the body is cut first.
func (f frame) view(body, foot []string) tea.View {
	foot = foot[max(0, len(foot)-f.height):]
	lines := make([]string, f.height-len(foot), f.height)
	copy(lines, body)
	lines = append(lines, foot...)
	for i, line := range lines {
		lines[i] = cut(line, f.width)
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}
