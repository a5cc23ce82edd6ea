package hub

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads up to limit bytes of text: UTF-8 with or without a byte-order mark, or UTF-16 with one.
func ReadText(r io.Reader, limit int64) (string, error) {
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, decoder), limit+1))
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return "", failure(BadInput, "not-utf8", "line %d is not UTF-8 text: save it as UTF-8", 1+bytes.Count(data, []byte("\n")))
	case err != nil:
		return "", failure(BadInput, "unreadable", "%v", err)
	case int64(len(data)) > limit:
		return "", tooLong("the text", limit)
	}
	return string(data), nil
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
