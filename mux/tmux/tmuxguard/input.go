package tmuxguard

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
)

// textLimit bounds what is read of one file, buffer or input.
const textLimit = 1 << 20

func withinLimit(size int) error {
	if size > textLimit {
		return errors.New("it is larger than the limit of 1 MiB")
	}
	return nil
}

func isInput(path string) bool {
	return path == "-" || path == "/dev/stdin" || path == "/dev/fd/0" || path == "/proc/self/fd/0"
}

// An input is a call's standard input, read at most once.
type input struct {
	from io.Reader
	head []byte
	read bool
	// wanted, if set, is asked before anything is read. An input that is not wanted counts as empty.
	wanted func() bool
}

// text returns the input, or just enough of it to show that it exceeds the limit.
func (in *input) text() (string, error) {
	var err error
	if !in.read && (in.wanted == nil || in.wanted()) {
		in.read = true
		in.head, err = io.ReadAll(io.LimitReader(in.from, textLimit+1))
	}
	return string(in.head), cmp.Or(err, withinLimit(len(in.head)))
}

func (in *input) replay() io.Reader {
	switch {
	case !in.read:
		return nil
	case len(in.head) <= textLimit: // it has ended; a terminal would wait for more
		return bytes.NewReader(in.head)
	}
	return io.MultiReader(bytes.NewReader(in.head), in.from)
}

// inputOf is an input whose text is known beforehand.
func inputOf(text string) *input { return &input{from: strings.NewReader(text)} }
