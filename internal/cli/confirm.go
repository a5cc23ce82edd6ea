package cli

import (
	"fmt"
	"io"
)

// Confirm asks a question to which anything but a yes is a no. It reads no
// further than the line's end, which leaves the next answer for the next question.
func Confirm(in io.Reader, out io.Writer, question string) bool {
	fmt.Fprintf(out, "%s [y/N] ", question)
	var answer []byte
	for key := []byte{0}; ; answer = append(answer, key[0]) {
		if _, err := io.ReadFull(in, key); err != nil || key[0] == '\n' {
			return yes(string(answer))
		}
	}
}
