package hub

import "strings"

// These two parts of a header mark a message in a stored conversation. Receipts rest on them,
// also for mail that an earlier version handed over, so they never change. The rest is free wording.
const (
	headerStart = "[panetalk"
	idMarker    = " · id "
)

// HoldsMessage reports whether a text holds the message with an id, as [Message.Text] gives it.
// Nothing that a sender writes can pass for that: each line of a body is quoted, and no
// field of a header can hold the marker. A harness may have put tags before the header.
func HoldsMessage(text, id string) bool {
	for line := range strings.Lines(text) {
		for strings.HasPrefix(line, "<") {
			_, line, _ = strings.Cut(line, ">")
		}
		if _, rest, _ := strings.Cut(line, idMarker); strings.HasPrefix(line, headerStart) && strings.HasPrefix(rest, id) {
			return true
		}
	}
	return false
}
