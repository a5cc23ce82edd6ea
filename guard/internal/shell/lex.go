package shell

import "strings"

// A lexer cuts a script into simple commands. It never fails: what a shell
// would reject is read as far as it goes.
type lexer struct {
	rest      string
	variables map[string]string
	commands  []simple
	depth     int
	loops     []loop
	repeated  int // bytes that loops may have read again
}

// A simple command is its words, and the text that the script gives it as input.
type simple struct {
	words      []string
	input      string
	piped      bool     // its input is the output of the command before it
	redirected bool     // its input is a file, or the script's own text
	writes     []string // the files that its output goes to
}

const longestValue = 1024 // so that A=$A$A, repeated, cannot fill memory

// list reads commands up to and including the byte that closes a substitution,
// or to the end if closer is 0.
func (l *lexer) list(closer byte) {
	var now simple
	open := 0
	end := func(piped bool) {
		if len(now.words) > 0 {
			l.openLoops(now.words)
			l.remember(now.words)
			l.commands = append(l.commands, now)
		}
		now = simple{piped: piped}
	}
	defer end(false)
	for l.rest != "" {
		switch c := l.rest[0]; {
		case c == closer && open == 0:
			l.rest = l.rest[1:]
			return
		case c == ' ' || c == '\t':
			l.rest = l.rest[1:]
		case strings.HasPrefix(l.rest, "\\\n"):
			l.rest = l.rest[2:]
		case c == '#':
			l.rest = l.rest[len(firstLine(l.rest)):]
		case l.atRedirection():
			l.redirection(&now, closer)
		case strings.IndexByte(";&|\n()", c) >= 0:
			if c == '(' {
				open++
			} else if c == ')' && open > 0 {
				open--
			}
			l.rest = l.rest[1:]
			end(c == '|' && len(now.words) > 0 && !strings.HasPrefix(l.rest, "|"))
		default:
			if now.words = append(now.words, l.word(closer)...); len(now.words) == 1 && now.words[0] == "done" {
				now.words = nil
				l.closeLoop()
			}
		}
	}
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

// remember notes what an assignment or a read does to variables. One that is
// given two values is unseen, since either may hold.
func (l *lexer) remember(words []string) {
	for len(words) > 1 && isKeyword(words[0]) {
		words = words[1:]
	}
	if words[0] == "read" {
		for _, name := range words[1:] {
			l.variables[name] = unseen
		}
	}
	for _, word := range words {
		name, value, ok := assignment(word)
		if !ok && word != "export" && word != "local" {
			return
		}
		if old, known := l.variables[name]; known && old != value {
			value = unseen
		}
		l.variables[name] = value
	}
}

func (l *lexer) atRedirection() bool {
	rest := strings.TrimPrefix(l.rest, "&")
	if len(rest) > 1 && '0' <= rest[0] && rest[0] <= '9' {
		rest = rest[1:]
	}
	return rest != "" && (rest[0] == '<' || rest[0] == '>')
}

// redirection reads one, and notes what it means for the command.
func (l *lexer) redirection(c *simple, closer byte) {
	start := strings.TrimLeft(l.rest, "&0123456789")
	l.rest = strings.TrimLeft(start, "<>&|-")
	operator := start[:len(start)-len(l.rest)]
	c.redirected = c.redirected || operator[0] == '<'
	if strings.HasPrefix(l.rest, "(") {
		return
	}
	l.rest = strings.TrimLeft(l.rest, " \t")
	operand := strings.Join(l.word(closer), " ")
	switch operator {
	case "<<<":
		c.input += operand + "\n"
	case "<<", "<<-":
		line, after, _ := strings.Cut(l.rest, "\n")
		body, after := hereDocument(after, operand, operator == "<<-")
		l.rest = line + "\n" + after
		c.input += body
	case ">", ">>", ">|":
		c.writes = append(c.writes, operand)
	}
}

// hereDocument cuts text at the line that ends a here-document, which tabs may
// stand before if it is indented.
func hereDocument(text, end string, indented bool) (body, rest string) {
	var lines strings.Builder
	for rest = text; rest != ""; {
		var line string
		if line, rest, _ = strings.Cut(rest, "\n"); indented {
			line = strings.TrimLeft(line, "\t")
		}
		if line == end {
			break
		}
		lines.WriteString(line + "\n")
	}
	return lines.String(), rest
}

// word reads one word, which an unquoted variable may split into several.
func (l *lexer) word(closer byte) []string {
	var done []string
	var word strings.Builder
	for l.rest != "" && l.rest[0] != closer && strings.IndexByte(" \t\n;&|()<>", l.rest[0]) < 0 {
		switch c := l.next(); c {
		case '\'':
			quoted, rest, _ := strings.Cut(l.rest, "'")
			word.WriteString(quoted)
			l.rest = rest
		case '"':
			word.WriteString(l.doubleQuoted())
		case '\\':
			if l.rest != "" {
				if c = l.next(); c != '\n' {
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

func (l *lexer) next() byte {
	c := l.rest[0]
	l.rest = l.rest[1:]
	return c
}

func (l *lexer) doubleQuoted() string {
	var text strings.Builder
	for l.rest != "" {
		switch c := l.next(); {
		case c == '"':
			return text.String()
		case c == '$' || c == '`':
			text.WriteString(l.expansion(c, true))
		case c == '\\' && l.rest != "" && strings.IndexByte("$`\"\\\n", l.rest[0]) >= 0:
			if c = l.next(); c != '\n' {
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
	case l.rest[0] == '(':
		l.next()
		return l.substitution(')')
	case l.rest[0] == '{':
		name, l.rest, _ = strings.Cut(l.rest[1:], "}")
	case l.rest[0] == '\'' && !quoted:
		text, _, _ := strings.Cut(l.rest[1:], "'")
		if strings.Contains(text, `\`) {
			return unseen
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
	return unseen
}

// substitution reads one, and returns its value if it only prints what it spells out.
func (l *lexer) substitution(closer byte) string {
	before := len(l.commands)
	if l.depth < maxDepth {
		l.depth++
		l.list(closer)
		l.depth--
	}
	if inside := l.commands[before:]; len(inside) == 1 && inside[0].writes == nil {
		if text := output(inside[0]); text != "" && len(text) <= longestValue && !strings.ContainsAny(text, "$`\\*?[{~") {
			return strings.TrimRight(text, "\n")
		}
	}
	return unseen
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
