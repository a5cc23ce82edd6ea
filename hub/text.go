package hub

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads text as people save it: UTF-8 with or without a byte-order
// mark, or UTF-16 with one. It stops as soon as the text is over limit bytes.
func ReadText(r io.Reader, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, textunicode.BOMOverride(transform.Nop)), limit+1))
	switch {
	case err != nil:
		return "", failure(BadInput, "unreadable", "%v", err)
	case int64(len(data)) > limit:
		return "", tooLong("the text", limit)
	case !utf8.Valid(data):
		line := 1 + bytes.Count(data[:firstInvalid(data)], []byte{'\n'})
		return "", failure(BadInput, "not-utf8", "line %d is not UTF-8 text (Latin-1, Windows-1252 or binary?): save it as UTF-8", line)
	case bytes.Count(data, []byte{0}) > len(data)/3 && len(data) > 3:
		return "", failure(BadInput, "not-utf8", "it is full of NUL bytes (UTF-16 with no byte-order mark?): save it as UTF-8")
	}
	return string(data), nil
}

func firstInvalid(data []byte) (at int) {
	for at < len(data) {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	return at
}

func tooLong(what string, limit int64) *Error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	} else if limit%(1<<10) == 0 {
		size = fmt.Sprintf("%d KiB", limit>>10)
	}
	return failure(BadInput, "too-long", "%s is over the limit of %s: shorten it, or put it in a file and send the path", what, size)
}

// Inert makes untrusted text safe to show on one line: whatever could break the
// line, drive a terminal or reorder what is around it is spelt out.
func Inert(text string) string {
	if !strings.ContainsFunc(text, active) {
		return text
	}
	var shown strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\ufffd") {
		switch {
		case !active(r) || r == utf8.RuneError:
			shown.WriteRune(r)
		case r < 0x100:
			fmt.Fprintf(&shown, `\x%02x`, r)
		default:
			fmt.Fprintf(&shown, `\u%04x`, r)
		}
	}
	return shown.String()
}

func active(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == utf8.RuneError ||
		(r >= '\u202a' && r <= '\u202e') || (r >= '\u2066' && r <= '\u2069')
}
