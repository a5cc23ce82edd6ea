package dashboard

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"panetalk/internal/textutil"
)

// The colours are mid-tones, which are readable on light and dark backgrounds without querying the terminal. No
// information is shown by colour alone.
var (
	normal = lipgloss.NewStyle()
	strong = normal.Bold(true)
	quiet  = normal.Foreground(lipgloss.ANSIColor(244))
	accent = normal.Foreground(lipgloss.ANSIColor(32))
	good   = normal.Foreground(lipgloss.ANSIColor(29))
	urgent = strong.Foreground(lipgloss.ANSIColor(166))
	bad    = strong.Foreground(lipgloss.ANSIColor(167))
	chosen = normal.Reverse(true)
)

// plain makes any text safe for one line of the screen. Besides escaping it, it drops emoji joiners and modifiers, since
// terminals disagree on how wide the result is.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\u200d' || unicode.Is(unicode.Variation_Selector, r) || (r >= 0x1f3fb && r <= 0x1f3ff) {
			return -1
		}
		return r
	}, textutil.Escape(text))
}

func cells(text string) int { return ansi.StringWidthWc(text) }

func cut(text string, width int) string { return ansi.TruncateWc(text, max(0, width), "…") }

// fit cuts or pads a text to exactly a width.
func fit(text string, width int) string {
	text = cut(text, width)
	return text + strings.Repeat(" ", max(0, width-cells(text)))
}

// wrap makes plain lines of a text.
func wrap(text string, width int) (lines []string) {
	for line := range strings.Lines(text) {
		line = plain(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		lines = append(lines, strings.Split(ansi.WrapWc(line, max(2, width), ""), "\n")...)
	}
	return lines
}

// justify puts two styled texts at the two ends of a line. If there is too little room, the left one is cut.
func justify(left, right string, width int) string { return fit(left, width-cells(right)) + right }

// rule is a section's title, on a line across the screen.
func rule(title, note string, width int) string {
	left := quiet.Render("─ ") + cut(title, width-4) + " "
	if note != "" {
		note = " " + note + " "
	}
	return left + quiet.Render(strings.Repeat("─", max(0, width-cells(left)-cells(note)-1))+note+"─")
}

// hints lists keys with what they do, given in pairs. The last is kept if not all fit.
func hints(width int, pairs ...string) string {
	var all []string
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, strong.Render(pairs[i])+" "+quiet.Render(pairs[i+1]))
	}
	for len(all) > 1 && cells(strings.Join(all, "  ")) >= width {
		all = append(all[:len(all)-2], all[len(all)-1])
	}
	return " " + strings.Join(all, "  ")
}

// clock gives a time of day, or for an earlier day its date.
func clock(at time.Time) string {
	at = at.Local()
	if at.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return at.Format("Jan 2")
	}
	return at.Format("15:04")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
