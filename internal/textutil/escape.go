// Package textutil makes text safe to display. It imports nothing of ours, so any package may use it.
package textutil

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape makes untrusted text safe to show on one line: it escapes characters that could break the line, control a
// terminal or reorder the text around them.
func Escape(text string) string {
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var shown strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\ufffd") {
		switch {
		case !unsafe(r) || r == utf8.RuneError:
			shown.WriteRune(r)
		case r == '\n':
			shown.WriteString(`\n`)
		case r < 0x100:
			fmt.Fprintf(&shown, `\x%02x`, r)
		default:
			fmt.Fprintf(&shown, `\u%04x`, r)
		}
	}
	return shown.String()
}

func unsafe(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == utf8.RuneError ||
		(r >= '\u202a' && r <= '\u202e') || (r >= '\u2066' && r <= '\u2069')
}

// JoinNotes joins the notes that are not empty with semicolons.
func JoinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

// OpeningWords returns the words at the start of a text, at a cost that does not grow with its length.
func OpeningWords(text string) []string {
	const maxRead = 2048 // bytes
	return strings.Fields(strings.ToValidUTF8(text[:min(len(text), maxRead)], ""))
}

// OneLine returns the start of a text on one line of at most longest characters, safe to show.
func OneLine(text string, longest int) string {
	line := []rune(Escape(strings.Join(OpeningWords(text), " ")))
	if len(line) > longest {
		return string(line[:longest-1]) + "…"
	}
	return string(line)
}
