package hub

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// ReadText reads text as people save it: UTF-8 with or without a byte-order
// mark, or UTF-16 with one. It stops as soon as the text is over limit bytes.
func ReadText(r io.Reader, limit int64) (string, error) {
	source, most := bufio.NewReader(r), limit
	var order binary.ByteOrder
	switch mark, _ := source.Peek(3); {
	case bytes.HasPrefix(mark, []byte("\xef\xbb\xbf")):
		_, _ = source.Discard(3)
	case bytes.HasPrefix(mark, []byte("\xff\xfe")):
		order, most = binary.LittleEndian, 2+2*limit
	case bytes.HasPrefix(mark, []byte("\xfe\xff")):
		order, most = binary.BigEndian, 2+2*limit
	}
	data, err := io.ReadAll(io.LimitReader(source, most+1))
	whole := true
	if order != nil && int64(len(data)) <= most && err == nil {
		data, whole = fromUTF16(data[2:], order)
	}
	switch {
	case err != nil:
		return "", failure(BadInput, "unreadable", "%v", err)
	case int64(len(data)) > limit:
		return "", tooLong("the text", limit)
	case !whole:
		return "", failure(BadInput, "not-utf8", "line %d has half a UTF-16 character (cut short, or binary?): save it as UTF-8", lastLine(data))
	case !utf8.Valid(data):
		return "", failure(BadInput, "not-utf8", "line %d is not UTF-8 text (Latin-1, Windows-1252 or binary?): save it as UTF-8", lastLine(data[:firstInvalid(data)]))
	case bytes.Count(data, []byte{0}) > len(data)/3 && len(data) > 3:
		return "", failure(BadInput, "not-utf8", "it is full of NUL bytes (UTF-32, or UTF-16 with no byte-order mark?): save it as UTF-8")
	}
	return string(data), nil
}

// fromUTF16 stops at half a character, where a decoder would put a replacement and say nothing.
func fromUTF16(data []byte, order binary.ByteOrder) (text []byte, whole bool) {
	for ; len(data) >= 2; data = data[2:] {
		char := rune(order.Uint16(data))
		if utf16.IsSurrogate(char) {
			if data = data[2:]; len(data) < 2 {
				return text, false
			}
			if char = utf16.DecodeRune(char, rune(order.Uint16(data))); char == utf8.RuneError {
				return text, false
			}
		}
		text = utf8.AppendRune(text, char)
	}
	return text, len(data) == 0
}

func lastLine(text []byte) int { return 1 + bytes.Count(text, []byte{'\n'}) }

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
	return failure(BadInput, "too-long", "%s is over the limit of %s: shorten it", what, size)
}
