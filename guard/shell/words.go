package shell

import "strings"

const longestValue = 1024 // so that A=$A$A, repeated, cannot fill memory

// word reads one word, which an unquoted variable may split into several.
func (l *lexer) word(closer byte) []string {
	// A shell expands a lone * or ~.
	if alone := len(l.rest) == 1 || len(l.rest) > 1 && endsWord(l.rest[1]); alone && among(l.rest[:1], "* ~") {
		if l.next() == '~' {
			return []string{"~/"}
		}
		return []string{unknownText}
	}
	var done []string
	var word strings.Builder
	for l.rest != "" && l.rest[0] != closer && !endsWord(l.rest[0]) {
		switch c := l.next(); c {
		case '\'':
			quoted, rest, _ := strings.Cut(l.rest, "'")
			word.WriteString(quoted)
			l.rest = rest
		case '"':
			word.WriteString(l.upToQuote(`"`))
		case '\\':
			if l.rest != "" {
				c = l.next()
				if c != '\n' {
					word.WriteByte(c)
				}
			}
		case '$', '`':
			for i, field := range strings.Split(l.expansion(c, false), " ") {
				if i > 0 {
					done = append(done, word.String())
					word.Reset()
				}
				word.WriteString(field)
			}
		default:
			word.WriteByte(c)
		}
	}
	return append(done, word.String())
}

func endsWord(c byte) bool { return strings.IndexByte(" \t\n;&|()<>", c) >= 0 }

func (l *lexer) next() byte {
	c := l.rest[0]
	l.rest = l.rest[1:]
	return c
}

// expanded expands text taken from the script, such as a here-document, in which quotes are not special.
func (l *lexer) expanded(text string) string {
	if l.depth >= maxDepth {
		l.tooDeep = true
		return unknownText
	}
	rest := l.rest
	l.rest, l.depth = text, l.depth+1
	text = l.upToQuote("")
	l.rest, l.depth = rest, l.depth-1
	return text
}

// upToQuote reads as a shell does within double quotes.
func (l *lexer) upToQuote(quote string) string {
	var text strings.Builder
	for l.rest != "" {
		switch c := l.next(); {
		case string(rune(c)) == quote:
			return text.String()
		case c == '$' || c == '`':
			text.WriteString(l.expansion(c, true))
		case c == '\\' && l.rest != "" && strings.IndexByte("$`\\\n"+quote, l.rest[0]) >= 0:
			c = l.next()
			if c != '\n' {
				text.WriteByte(c)
			}
		default:
			text.WriteByte(c)
		}
	}
	return text.String()
}

// expansion reads what follows a $ or a backquote, and returns its value.
func (l *lexer) expansion(opener byte, quoted bool) string {
	name := l.rest[:NameLength(l.rest)]
	switch {
	case opener == '`':
		return l.substitution('`')
	case name != "":
		l.rest = l.rest[len(name):]
	case l.rest == "":
		return "$"
	case strings.HasPrefix(l.rest, "(("): // arithmetic, in which << begins no here-document
		name, l.rest, _ = strings.Cut(l.rest, "))")
		l.expanded(name)
	case l.rest[0] == '(':
		l.next()
		return l.substitution(')')
	case l.rest[0] == '{':
		name, l.rest, _ = strings.Cut(l.rest[1:], "}")
		l.expanded(name) // a default may run commands
	case l.rest[0] == '\'' && !quoted:
		text, _, _ := strings.Cut(l.rest[1:], "'")
		if strings.Contains(text, `\`) {
			return unknownText
		}
		return ""
	case strings.IndexByte("0123456789@*#?$!-", l.rest[0]) >= 0:
		name = string(l.next())
	default:
		return "$"
	}
	if value, known := l.variables[name]; known && len(value) <= longestValue {
		return value
	}
	return unknownText
}

// substitution reads a command substitution, and returns its value if it only prints literal text.
func (l *lexer) substitution(closer byte) string {
	before := len(l.commands)
	if l.depth < maxDepth {
		l.depth++
		l.list(closer)
		l.depth--
	} else {
		l.tooDeep = true
	}
	if inside := l.commands[before:]; len(inside) == 1 && inside[0].writes == nil {
		if text := output(inside[0]); text != "" && len(text) <= longestValue && !strings.ContainsAny(text, "$`\\*?[{~") {
			return strings.TrimRight(text, "\n")
		}
	}
	return unknownText
}

// NameLength is the length of the variable's name with which s starts.
func NameLength(s string) int {
	for i := range len(s) {
		c := s[i]
		if letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(s)
}

func assignment(word string) (name, value string, ok bool) {
	if n := NameLength(word); n > 0 && n < len(word) && word[n] == '=' {
		return word[:n], word[n+1:], true
	}
	return "", "", false
}
