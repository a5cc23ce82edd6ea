// Package textfile reads text files in the encodings that editors save.
package textfile

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"panetalk/hub/errs"
)

// Read reads up to limit bytes of text: UTF-8 with or without a byte-order mark, or UTF-16 with one.
func Read(r io.Reader, limit int64) (string, error) {
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, decoder), limit+1))
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return "", errs.NotUTF8.New("line %d is not UTF-8 text: save it as UTF-8", 1+bytes.Count(data, []byte("\n")))
	case err != nil:
		return "", errs.Unreadable.New("%v", err)
	case int64(len(data)) > limit:
		return "", errs.OverLimit("the text", limit)
	}
	return string(data), nil
}
