package dashboard

import (
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "it drives a terminal") }

// eachTmux runs a test side by side on each tmux.
func eachTmux(t *testing.T, test func(*testing.T, *rig.World)) {
	t.Parallel()
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		t.Parallel()
		rig.Prefix(t, "panetalk-watch")
		test(t, w)
	})
}

// A screen is a pane of 80 by 24 in which a person runs a program.
type screen struct {
	t    *testing.T
	tmux *rig.Tmux
	pane string
}

func openScreen(t *testing.T, w *rig.World, argv ...string) screen {
	s := screen{t, w.Tmux(), w.Tmux().Window("screen", argv...)}
	s.tmux.Run("resize-window", "-t", s.pane, "-x", "80", "-y", "24")
	return s
}

func (s screen) press(keys ...string) {
	s.tmux.Run(append([]string{"send-keys", "-t", s.pane}, keys...)...)
}

func (s screen) text() string { return s.tmux.Run("capture-pane", "-p", "-t", s.pane) }

func (s screen) until(what string, done func(text string) bool) (text string) {
	s.t.Helper()
	met := false
	defer func() {
		if !met {
			s.t.Logf("the screen shows:\n%s", text)
		}
	}()
	rig.Wait(s.t, what, func() bool { text = s.text(); return done(text) })
	met = true
	return text
}

// shows waits for a line that holds all of some texts, and returns the screen.
func (s screen) shows(texts ...string) string {
	s.t.Helper()
	return s.until("a line with "+strings.Join(texts, " and "), func(text string) bool { return lineWith(text, texts...) != "" })
}

func (s screen) lacks(unwanted string) {
	s.t.Helper()
	s.until("no more "+unwanted, func(text string) bool { return !strings.Contains(text, unwanted) })
}

func lineWith(screen string, texts ...string) string {
lines:
	for line := range strings.Lines(screen) {
		for _, text := range texts {
			if !strings.Contains(line, text) {
				continue lines
			}
		}
		return line
	}
	return ""
}

func inbox(c rig.Caller) (messages []hub.Message) {
	c.Run("panetalk", "inbox", "--json").JSON(&messages)
	return messages
}

func status(w *rig.World) (s hub.Status) {
	w.Run("panetalk", "status", "--json").OK().JSON(&s)
	return s
}
