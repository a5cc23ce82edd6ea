package herdrguard

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"panetalk/guard/typing"
)

// printing lists the names of keys that print a character.
var printing = []struct {
	name string
	char rune
}{
	{"space", ' '}, {"minus", '-'}, {"comma", ','}, {"period", '.'}, {"slash", '/'}, {"backslash", '\\'},
	{"quote", '\''}, {"double_quote", '"'}, {"double-quote", '"'}, {"semicolon", ';'}, {"colon", ':'},
	{"percent", '%'}, {"ampersand", '&'}, {"backtick", '`'}, {"plus", '+'},
}

// key returns what one argument of send-keys sends, such as "shift+a".
//
// herdr sends nothing at all if it does not know a name. Here such a name only counts as non-printing, so that the other keys are
// still checked if a later herdr accepts it.
func key(spelling string) typing.Keys {
	if hasUnknownText(spelling) {
		return typing.UnknownText
	}
	if strings.TrimSpace(spelling) == "+" {
		return "+"
	}
	var names []string
	var ctrl, shift, alt bool
	for part := range strings.SplitSeq(spelling, "+") {
		part = strings.TrimSpace(part)
		switch strings.ToLower(part) {
		case "ctrl", "control":
			ctrl = true
		case "shift":
			shift = true
		case "alt", "option", "meta":
			alt = true
		case "cmd", "command", "super", "hyper": // a plain terminal gets the bare key
		default:
			names = append(names, part)
		}
	}
	if len(names) != 1 {
		return typing.NonPrinting
	}
	char := character(names[0])
	if ctrl {
		char = withControl(char)
	}
	switch {
	case char == '\r' || char == '\n':
		return typing.Enter
	case !alt && (char == 'c'&0x1f || char == 'u'&0x1f || strings.EqualFold(names[0], "C-c")):
		return typing.Clear
	case alt || unicode.IsControl(char):
		return typing.NonPrinting
	case shift:
		return typing.Keys(unicode.ToUpper(char))
	default:
		return typing.Keys(char)
	}
}

// character gives a key's character, or 0 if it has none.
func character(name string) rune {
	if char, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) {
		return char
	}
	name = strings.ToLower(name)
	if name == "enter" || name == "return" {
		return '\r'
	}
	for _, key := range printing {
		if key.name == name {
			return key.char
		}
	}
	return 0
}

// withControl follows herdr: a character that has no control code is sent as
// it is, cut to its low byte. So ctrl+1 prints "1".
func withControl(char rune) rune {
	const controlBits = 0x1f
	switch {
	case char < utf8.RuneSelf && unicode.IsLetter(char):
		return char & controlBits
	case strings.ContainsRune(` @2[3\4]5^6_/7-`, char):
		return 0
	case byte(char) >= utf8.RuneSelf:
		return utf8.RuneError // part of a character, which later keys can complete
	default:
		return rune(byte(char))
	}
}
