package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"panetalk/guard/typing"
)

// nonPrintingKeys are the named keys that print nothing.
const nonPrintingKeys = " f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 ic insert dc delete home end npage pagedown pgdn " +
	"ppage pageup pgup btab bspace up down left right "

// Key is what send-keys types for one argument without -l: the key that it
// names, or else its text. Where versions of tmux differ, a key that prints in
// one of them is taken to print.
func Key(word string) typing.Keys {
	if digits, found := strings.CutPrefix(word, "0x"); found {
		if r, err := strconv.ParseUint(digits, 16, 31); err == nil && utf8.ValidRune(rune(r)) {
			return typing.Keys(rune(r))
		}
		return typing.Keys(word)
	}
	name, control, meta := word, false, false
	if len(name) > 1 && name[0] == '^' {
		name, control = name[1:], true
	}
	for len(name) > 1 && name[1] == '-' && strings.IndexByte("cCmMsS", name[0]) >= 0 {
		control, meta = control || name[0]|0x20 == 'c', meta || name[0]|0x20 == 'm'
		name = name[2:]
	}
	key := named(name)
	switch {
	case key == "":
		return typing.Keys(word)
	case key == typing.Enter || control && len(key) == 1 && strings.IndexByte("mMjJ", key[0]) >= 0:
		return typing.Enter
	case control && !meta && len(key) == 1 && strings.IndexByte("cCuU", key[0]) >= 0:
		return typing.Clear
	case meta || control && hasControlCode(key):
		return typing.NonPrinting
	}
	return key
}

// named is the key that a name without modifiers stands for, or "".
func named(name string) typing.Keys {
	if utf8.RuneCountInString(name) == 1 {
		return typing.Keys(name)
	}
	if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return ""
	}
	name = strings.ToLower(name)
	switch {
	case name == "enter" || name == "kpenter":
		return typing.Enter
	case name == "space":
		return " "
	case name == "tab":
		return "\t"
	case name == "escape":
		return "\x1b"
	case len(name) == len("kp0") && name[:2] == "kp" && strings.IndexByte("0123456789/*-+.", name[2]) >= 0:
		return typing.Keys(name[2:])
	case strings.Contains(nonPrintingKeys, " "+name+" "):
		return typing.NonPrinting
	}
	return ""
}

// hasControlCode reports whether ctrl turns the key into a control byte. With
// any other, such as 1 or a comma, a terminal sends the character itself.
func hasControlCode(key typing.Keys) bool {
	return len(key) == 1 && (key[0] >= '?' || key[0] <= ' ' || strings.IndexByte("-/2345678", key[0]) >= 0)
}

// Hex is what send-keys -H types for one argument: a byte, or nothing.
func Hex(word string) typing.Keys {
	if strings.Contains(word, unknownText) {
		return typing.UnknownText
	}
	digits := strings.TrimPrefix(strings.TrimLeft(word, " \t\n\v\f\r"), "+")
	if c, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(digits), "0x"), 16, 8); err == nil {
		return typing.Keys([]byte{byte(c)})
	}
	return ""
}
