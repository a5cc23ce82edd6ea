package harnesstest

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"panetalk/internal/testkit/model"
)

// burst is how many characters are typed before the harness must catch up. Claude Code takes many more for a paste.
const burst = 100

// keyIgnoredAfter is when a key that has had no effect is pressed again. It is long, or a slow harness would get the key twice.
const keyIgnoredAfter = 4 * time.Second

// Type types one line of text at the prompt, as a person, and waits until it shows there.
// The keys go through the real tmux, so no guard records them. For a dialog use [Agent.Press].
func (a *Agent) Type(text string) {
	a.h.t.Helper()
	_, slow := a.Kind.driver().(slowReader)
	if before, after, found := strings.Cut(text, "?"); slow && found && before != "" && a.Draft() == "" {
		// At an empty prompt that key opens the help, and it may still do so just after the first words show.
		a.Type(before)
		a.Insist("?", func() bool { return strings.HasSuffix(a.Draft(), "?") })
		text = after
	}
	for part := range slices.Chunk([]rune(text), burst) {
		before, typed := squeeze(a.Draft()), squeeze(string(part))
		// As bytes, since tmux would take a last ";" for the end of its command.
		keys := []string{"send-keys", "-t", a.Pane, "-H"}
		for _, b := range []byte(string(part)) {
			keys = append(keys, hex.EncodeToString([]byte{b}))
		}
		a.tmux(keys...)
		a.Wait(fmt.Sprintf("the prompt to show %q", string(part)), func() bool {
			now := squeeze(a.Draft())
			return typed == "" || now != before && strings.Contains(now, typed)
		})
	}
}

// Submit types text and presses Enter.
func (a *Agent) Submit(text string) {
	a.h.t.Helper()
	a.Type(text)
	a.Enter("Enter")
}

// Enter submits the draft with a key, and waits until that is taken.
func (a *Agent) Enter(key string) {
	a.h.t.Helper()
	a.EnterBy(func() { a.Press(key) })
}

// EnterBy is [Agent.Enter] for a key that someone other than the person presses.
func (a *Agent) EnterBy(press func()) {
	a.h.t.Helper()
	var draft string
	a.Wait("a draft to submit", func() bool { // a screen that is half redrawn shows none
		draft = a.Draft()
		return draft != ""
	})
	reader, slow := a.Kind.driver().(slowReader)
	if slow {
		reader.beforeEnter(a)
	}
	press()
	pressed, gone := time.Now(), 0
	a.Wait("Enter to be taken", func() bool {
		if a.Draft() != draft {
			gone++
			return !slow || gone > 1 // a half-drawn screen must not pass for that
		}
		// A slow reader ignores an Enter at some moments. While the draft shows, no dialog is open to take another.
		if gone = 0; slow && time.Since(pressed) > keyIgnoredAfter {
			press()
			pressed = time.Now()
		}
		return false
	})
}

// Press presses keys, by tmux's names: "Escape", "Enter", "Up", "C-c", "1".
func (a *Agent) Press(keys ...string) {
	a.h.t.Helper()
	a.tmux(append([]string{"send-keys", "-t", a.Pane}, keys...)...)
}

// Esc presses Escape, which stops a turn. Wait for its effect before typing:
// a key that follows at once would be read as one with Alt held.
func (a *Agent) Esc() {
	a.h.t.Helper()
	// A screen that another process or thread draws may not know yet of a turn that has called the model.
	a.Wait("its turn to show", func() bool {
		requests := a.Model.Requests()
		return len(requests) == 0 || requests[len(requests)-1].Outcome != model.Pending || a.Busy()
	})
	if e, ok := a.Kind.driver().(escaper); ok {
		e.esc(a)
		return
	}
	a.Press("Escape")
}

// Pick takes the line of an open dialog that holds some words, and waits for a sign that it was taken.
// The selected line is the last that begins with the sign.
func (a *Agent) Pick(sign, words string, taken func() bool) {
	a.h.t.Helper()
	selected := func() (found string) {
		for line := range strings.Lines(a.Screen()) {
			if strings.HasPrefix(strings.TrimLeft(line, " │┃"), sign) {
				found = line
			}
		}
		return found
	}
	a.WaitFor(words)
	if p, ok := a.Kind.driver().(picker); ok {
		p.pick(a, words)
		a.Insist("Enter", taken)
		return
	}
	a.Wait("the dialog to select "+words, func() bool {
		line := selected()
		if line != "" && !strings.Contains(line, words) {
			a.Insist("Down", func() bool { return selected() != line })
		}
		return strings.Contains(line, words)
	})
	a.Insist("Enter", taken)
}

// Insist presses a key, or several with spaces between them, until it has had its effect, since a dialog ignores keys in its first moments.
func (a *Agent) Insist(key string, effect func() bool) {
	a.h.t.Helper()
	var pressed time.Time
	a.Wait(key+" to be taken", func() bool {
		if effect() {
			return true
		}
		if time.Since(pressed) > keyIgnoredAfter {
			a.Press(strings.Fields(key)...)
			pressed = time.Now()
		}
		return false
	})
}

// Screen is the text that the agent's pane shows.
func (a *Agent) Screen() string {
	a.h.t.Helper()
	return a.h.w.Tmux().Screen(a.Pane)
}

// WaitFor waits until the screen shows a text, and returns the screen.
func (a *Agent) WaitFor(text string) string {
	a.h.t.Helper()
	return a.h.w.Tmux().WaitFor(a.Pane, text)
}

// Draft is the unsent text at the prompt, down to the cursor's line, with its lines joined by spaces.
func (a *Agent) Draft() string {
	a.h.t.Helper()
	out := a.tmux("display-message", "-p", "-t", a.Pane, "#{cursor_x} #{cursor_y}", ";", "capture-pane", "-p", "-t", a.Pane)
	var x, y int
	_, err := fmt.Sscan(out, &x, &y)
	a.h.must(err)
	lines := strings.Split(out, "\n")[1:]
	if reader, ok := a.Kind.driver().(draftReader); ok {
		return reader.draft(lines, x, y)
	}
	var draft []string
	for row := min(y, len(lines)-1); row >= 0 && !strings.HasPrefix(lines[row], "──"); row-- {
		line := strings.TrimLeft(lines[row], "❯›")
		first := line != lines[row]
		if first && row == y && x <= len("> ") {
			return "" // what follows the cursor is a hint
		}
		draft = append(strings.Fields(line), draft...)
		if first {
			break
		}
	}
	return strings.Join(draft, " ")
}

// WaitDraft waits until the prompt holds just this text. One look will not do, since the screen may be half redrawn.
func (a *Agent) WaitDraft(text string) {
	a.h.t.Helper()
	a.Wait(fmt.Sprintf("the draft %q", text), func() bool { return a.Draft() == text })
}

// squeeze drops white space, which the harnesses wrap lines at.
func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
