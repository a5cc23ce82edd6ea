// Package words splits text into tokens and measures how similar two words are. It is the resolver's first stage, and knows
// nothing of agents or grammar. A label, here, is the value of an agent's field, such as its name or role.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold normalizes s by removing the differences that a reader ignores: case, accents and character width.
func Fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	var b strings.Builder
	for _, r := range norm.NFKD.String(s) {
		// Remove only the accents of alphabets: in other scripts a combining mark makes a different letter.
		if accent := r >= 0x300 && r <= 0x36f; accent || invisible(r) {
			continue
		}
		b.WriteString(plain(unicode.ToLower(r)))
	}
	return b.String()
}

// plain transliterates the letters that Unicode does not decompose into a base and an accent.
func plain(r rune) string {
	const letters = "ß=ss ø=o ł=l đ=d ð=d þ=th æ=ae œ=oe ı=i ς=σ ’=' ʼ=' "
	if r >= utf8.RuneSelf {
		if _, after, found := strings.Cut(letters, string(r)+"="); found {
			spelling, _, _ := strings.Cut(after, " ")
			return spelling
		}
	}
	return string(r)
}

func invisible(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.Is(unicode.Cf, r) || r == 0xfe0f)
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// A class is a kind of character. A word ends where the class changes.
type class uint8

const (
	separator class = iota
	lower
	upper
	digit
	percent // starts a tmux pane id
	suffix  // stays with the letter before it: an accent, or the signs of "c++" and "c#"
)

func classify(r rune) class {
	switch {
	case r >= 'a' && r <= 'z':
		return lower
	case r >= '0' && r <= '9':
		return digit
	case r >= 'A' && r <= 'Z':
		return upper
	case r == '%':
		return percent
	case r == '+' || r == '#' || r == '\'':
		return suffix
	case r < utf8.RuneSelf:
		return separator
	case unicode.IsUpper(r):
		return upper
	case unicode.IsDigit(r):
		return digit
	case unicode.IsLetter(r) || unicode.Is(unicode.So, r):
		return lower
	case unicode.IsMark(r) || invisible(r) || r == '’':
		return suffix
	}
	return separator
}

// Split appends the words of a label to dst, normalized by [Fold]. It splits at punctuation, at
// camel case and between letters and digits, so "smokeTests", "smoke_tests" and "Smoke tests" give
// the same words, as do "lane2", "lane-2" and "lane two".
func Split(dst []string, label string) []string {
	start, last, simple := 0, separator, true
	for i, r := range label {
		c := classify(r)
		if c == suffix {
			if last == lower || last == upper {
				simple = false
				continue
			}
			c = separator
		}
		if parts(last, c, label[i:]) {
			if last != separator {
				dst = append(dst, word(label[start:i], simple))
			}
			start, simple = i, true
		}
		last, simple = c, simple && c != upper && r < utf8.RuneSelf
	}
	if last != separator {
		dst = append(dst, word(label[start:], simple))
	}
	return dst
}

// parts reports whether a new word begins at rest, whose first character is of class c.
func parts(last, c class, rest string) bool {
	if last == upper && c == upper { // "HTTPServer", but not "PRs"
		return len(rest) > 2 && classify(rune(rest[1])) == lower && classify(rune(rest[2])) == lower && isASCII(rest[:3])
	}
	return last != c && (last != upper || c != lower)
}

// word normalizes one word. Most are simple (lower-case ASCII) and need no copy.
func word(s string, simple bool) string {
	if !simple {
		s = strings.ReplaceAll(strings.TrimSuffix(Fold(s), "'s"), "'", "")
	}
	return digits(s)
}
