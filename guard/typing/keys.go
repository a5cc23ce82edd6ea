package typing

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Keys is what a pane receives: text, control bytes and escape sequences.
// Append with +.
type Keys string

const (
	// Enter submits a prompt. A line feed counts as one too.
	Enter Keys = "\r"
	// NonPrinting stands for any other named key that prints nothing: an arrow, ctrl+a, alt+b.
	NonPrinting Keys = "\x00"
	// Clear stands for ctrl+c and ctrl+u, which print nothing either, and empty the line.
	Clear Keys = "\x15"
	// UnknownText stands for text that cannot be known beforehand, such as a command's output. It counts as [Words]. U+FDD0 is a
	// noncharacter, reserved for internal use.
	UnknownText Keys = "\ufdd0"
)

// A Kind classifies a sequence of keys.
type Kind string

// The kinds, worded for the log.
const (
	Control   Kind = "keys that print nothing"
	Character Kind = "one letter or digit"
	Slash     Kind = "a slash command"
	File      Kind = "a lone @file"
	Words     Kind = "words"
)

// Kind classifies the keys. A slash command or a file counts only if it is one unbroken run of text, since a control key in the
// middle could edit it into anything.
func (k Keys) Kind() Kind {
	runs := k.runs()
	switch {
	case len(runs) == 0:
		return Control
	case len(runs) > 1 || strings.Contains(runs[0], string(UnknownText)):
		return Words
	case oneCharacter(runs[0]):
		return Character
	case slashCommand(runs[0]):
		return Slash
	case runs[0][0] == '@' && len(strings.Fields(runs[0])) == 1 && strings.TrimSpace(runs[0]) != "@":
		return File
	}
	return Words
}

// Submits reports whether the keys hold an Enter.
func (k Keys) Submits() bool { return strings.ContainsAny(k.plain(), "\r\n") }

// SubmitsDraft reports whether an Enter comes before any text, and so submits
// only what was already in the prompt.
func (k Keys) SubmitsDraft() bool {
	plain := k.plain()
	at := strings.IndexAny(plain, "\r\n")
	return at >= 0 && Keys(plain[:at]).Kind() == Control
}

// Text is what the keys print, with a line feed for each Enter.
func (k Keys) Text() string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\n':
			return '\n'
		case r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, k.plain())
}

// Lines is the text as a shell might take it: any control key may have cleared
// the line, so each starts a new one.
func (k Keys) Lines() string { return strings.Join(k.runs(), "\n") }

// Script is [Keys.Lines], plus a final newline if an Enter follows the text.
func (k Keys) Script() string {
	if plain := k.plain(); Keys(plain[len(strings.TrimRightFunc(plain, unicode.IsControl)):]).Submits() {
		return k.Lines() + "\n"
	}
	return k.Lines()
}

// Unsubmitted is the text that is left in a prompt: what follows the last key that submits or clears it.
func (k Keys) Unsubmitted() Keys {
	plain := k.plain()
	return Keys(Keys(plain[strings.LastIndexAny(plain, "\r\n\x03"+string(Clear))+1:]).Text())
}

// After returns the keys appended to a draft typed before them. The draft is dropped if the keys begin by submitting or clearing it.
func (k Keys) After(draft Keys) Keys {
	plain := k.plain()
	leading := Keys(plain[:len(plain)-len(strings.TrimLeftFunc(plain, unicode.IsControl))])
	return (draft + leading).Unsubmitted() + k
}

// LastRun is the text that follows the last control key of any kind.
func (k Keys) LastRun() Keys {
	plain := k.plain()
	return Keys(plain[len(strings.TrimRightFunc(plain, func(r rune) bool { return !unicode.IsControl(r) })):])
}

// HasNonPrinting reports whether the keys hold one that prints nothing, other than Enter and Tab.
func (k Keys) HasNonPrinting() bool {
	return strings.ContainsFunc(k.plain(), func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

func (k Keys) runs() []string { return strings.FieldsFunc(k.plain(), unicode.IsControl) }

// plain replaces the escape sequence of each non-printing key with [NonPrinting], or with [Enter].
func (k Keys) plain() string {
	var out strings.Builder
	for rest := string(k); ; {
		before, after, found := strings.Cut(rest, "\x1b")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		key, length := keySequence(after)
		out.WriteString(string(key))
		rest = after[length:]
	}
}

// keySequence parses the key sequence at the start of s, the text after an ESC. For a sequence that encodes a printing character
// the length is 0, so it counts as text.
func keySequence(s string) (key Keys, length int) {
	if len(s) >= 2 && s[0] == 'O' && strings.IndexByte("ABCDFHPQRS", s[1]) >= 0 {
		return NonPrinting, 2
	}
	body, isCSI := strings.CutPrefix(s, "[")
	final := strings.TrimLeft(body, "0123456789;")
	parameters := body[:len(body)-len(final)]
	if !isCSI || final == "" || len(parameters) > len("27;16;127") || strings.IndexByte("ABCDFHPQRSZ~u", final[0]) < 0 {
		return NonPrinting, 0
	}
	length = len(parameters) + 2
	code, _, _ := strings.Cut(parameters, ";")
	if code == "27" && final[0] == '~' { // xterm's modified keys have the character last
		code = parameters[strings.LastIndexByte(parameters, ';')+1:]
	} else if final[0] != 'u' {
		return NonPrinting, length
	}
	switch code {
	case "13":
		return Enter, length
	case "9", "27", "127":
		return NonPrinting, length
	}
	return NonPrinting, 0
}

// oneCharacter reports whether text is one digit, or one letter with its accents. Any other character may
// change what a prompt means, as ! does.
func oneCharacter(text string) bool {
	const mostMarks = 3
	first, size := utf8.DecodeRuneInString(text)
	marks := text[size:]
	return (unicode.IsLetter(first) || unicode.IsDigit(first)) && utf8.RuneCountInString(marks) <= mostMarks &&
		!strings.ContainsFunc(marks, func(r rune) bool { return !unicode.Is(unicode.Mn, r) })
}

func slashCommand(text string) bool {
	const mostArguments = 2
	name, found := strings.CutPrefix(text, "/")
	if !found || name == "" || name[0] == ' ' {
		return false
	}
	words := strings.Fields(name)
	if len(words) == 0 || len(words) > 1+mostArguments || IsTalk(words[0]) {
		return false
	}
	return !strings.ContainsFunc(words[0], func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_:", r)
	})
}

// IsTalk reports whether a slash command's name is talk, with whatever prefix or number its harness adds: panetalk:talk,
// mcp__panetalk__talk, talk:2.
func IsTalk(name string) bool {
	for part := range strings.SplitSeq(strings.ToLower(name), ":") {
		if part[strings.LastIndexAny(part, "-_")+1:] == "talk" {
			return true
		}
	}
	return false
}
