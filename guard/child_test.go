package guard

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestALineIsReadWholeOrPassedOver(t *testing.T) {
	const limit = 33
	fits := strings.Repeat("a", limit-1) + "\n"
	lines := bufio.NewReaderSize(strings.NewReader(fits+"a"+fits+strings.Repeat("a", 3*limit)+"\nend"), 16)
	for _, want := range []struct {
		line string
		err  error
	}{{fits, nil}, {"", bufio.ErrTooLong}, {"", bufio.ErrTooLong}, {"end", io.EOF}} {
		if line, err := ReadLine(lines, limit); string(line) != want.line || !errors.Is(err, want.err) {
			t.Errorf("got %q, %v; want %+v", line, err, want)
		}
	}
}
