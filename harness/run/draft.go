package run

import (
	"bytes"
	"strings"
)

const (
	endOfInput = 0x04
	ctrlZ      = 0x1a
	escape     = 0x1b
)

// A draft follows the keyboard to tell whether the person has typed anything
// since their last Enter. Input that it cannot parse counts as typing.
type draft struct {
	begun   bool
	pasting bool
	piped   bool // there is no keyboard, and lines end in a line feed
}

// read follows some keys, and reports whether they submit a line.
func (d *draft) read(keys []byte) (entered bool) {
	for len(keys) > 0 {
		key := keys[:keyLength(keys)]
		keys = keys[len(key):]
		switch text := string(key); {
		case text == "\x1b[200~", text == "\x1b[201~":
			d.begun, d.pasting = true, text == "\x1b[200~"
		case d.pasting:
		case text == "\r", text == "\x1b[13u", text == "\n" && d.piped:
			d.begun, entered = false, true
		case key[0] != ctrlZ && !isReport(text):
			d.begun = true
		}
	}
	return entered
}

// keyLength returns how many of the bytes belong to the first key or report.
func keyLength(keys []byte) int {
	if keys[0] != escape || len(keys) == 1 {
		return 1
	}
	switch keys[1] {
	case '[':
		if end := bytes.IndexFunc(keys[2:], func(r rune) bool { return r >= '@' && r <= '~' }); end >= 0 {
			return end + 3
		}
	case ']', 'P', '_':
		if end := bytes.IndexAny(keys[2:], "\a\x1b"); end >= 0 && keys[2+end] == '\a' {
			return end + 3
		} else if end >= 0 {
			return min(len(keys), end+4)
		}
	}
	return 2
}

// isReport reports whether input comes from the terminal itself (focus, mouse, answers to the
// program's queries). Unlike keys, these put nothing in a prompt.
func isReport(key string) bool {
	if len(key) < 3 {
		return false
	}
	return key[1] != '[' || strings.ContainsRune("?<>", rune(key[2])) || strings.ContainsRune("IORcnty", rune(key[len(key)-1]))
}
