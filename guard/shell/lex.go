package shell

import "strings"

// A lexer splits a script into simple commands. It never fails: invalid syntax is read as far as possible.
type lexer struct {
	rest      string
	variables map[string]string
	commands  []simple
	depth     int
	tooDeep   bool // something was nested past the limit, and not read
	loops     []loop
	repeated  int // bytes that loops may have read again
}

// A simple is a shell "simple command": its words, and the text that the script gives it as input.
type simple struct {
	words  []string
	input  string
	piped  bool     // its input is the output of the command before it
	fed    bool     // it gets input, by any pipe or redirection
	writes []string // the files that its output goes to

	background, submitted bool // as in [Command]
	after                 string
}

// list reads commands up to and including the byte that closes a substitution,
// or to the end if closer is 0.
func (l *lexer) list(closer byte) {
	var now simple
	open := 0
	line, job := len(l.commands), len(l.commands) // the index of the first command of the current line and job
	end := func(piped bool) {
		if len(now.words) > 0 {
			l.openLoops(now.words)
			l.remember(now.words)
			l.commands = append(l.commands, now)
		}
		now = simple{piped: piped && len(now.words) > 0, fed: piped}
	}
	defer end(false)
	for l.rest != "" {
		switch c := l.rest[0]; {
		case c == closer && (open == 0 || closer != ')'):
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
		case strings.HasPrefix(l.rest, "||"), strings.HasPrefix(l.rest, "&&"), strings.HasPrefix(l.rest, "|&"):
			piped := l.rest[:2] == "|&"
			l.rest = l.rest[2:]
			end(piped)
		case strings.IndexByte(";&|\n()", c) >= 0:
			switch c {
			case '(':
				open++
			case ')':
				open--
			}
			l.rest = l.rest[1:]
			end(c == '|')
			line, job = l.separate(c, line, job)
		default:
			if now.words = append(now.words, l.word(closer)...); len(now.words) == 1 && now.words[0] == "done" {
				now.words = nil
				l.closeLoop()
			}
		}
	}
}

// separate applies a separator to the commands of the current line and job, and returns where the next line and job begin.
func (l *lexer) separate(separator byte, line, job int) (nextLine, nextJob int) {
	switch separator {
	case '&':
		for i := job; i < len(l.commands); i++ {
			l.commands[i].background = true
		}
	case '\n':
		for ; line < len(l.commands); line++ {
			l.commands[line].submitted, l.commands[line].after = true, l.rest
		}
	case '|', '(', ')':
		return line, job
	}
	return line, len(l.commands)
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

// remember records what an assignment or a read does to variables. A variable given two different values
// becomes unknown text, since either may apply.
func (l *lexer) remember(words []string) {
	for len(words) > 1 && isKeyword(words[0]) {
		words = words[1:]
	}
	if words[0] == "read" {
		for _, name := range words[1:] {
			l.variables[name] = unknownText
		}
	}
	for _, word := range words {
		name, value, ok := assignment(word)
		if !ok && word != "export" && word != "local" {
			return
		}
		if old, known := l.variables[name]; known && old != value {
			value = unknownText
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

// redirection reads a redirection and applies it to the command.
func (l *lexer) redirection(c *simple, closer byte) {
	start := strings.TrimLeft(l.rest, "&0123456789")
	l.rest = strings.TrimLeft(start, "<>&|-")
	operator := start[:len(start)-len(l.rest)]
	c.fed = c.fed || operator[0] == '<'
	if strings.HasPrefix(l.rest, "(") {
		return
	}
	l.rest = strings.TrimLeft(l.rest, " \t")
	spelling := l.rest
	operand := strings.Join(l.word(closer), " ")
	switch operator {
	case "<<<":
		c.input += operand + "\n"
	case "<<", "<<-":
		line, after, _ := strings.Cut(l.rest, "\n")
		body, after := hereDocument(after, operand, operator == "<<-")
		if strings.HasPrefix(spelling, operand) { // its delimiter is not quoted
			body = l.expanded(body)
		}
		l.rest = line + "\n" + after
		c.input += body
	case ">", ">>", ">|":
		c.writes = append(c.writes, operand)
	}
}

// hereDocument splits text at the line that ends a here-document. If indented is set (<<-), leading tabs are stripped.
func hereDocument(text, end string, indented bool) (body, rest string) {
	var lines strings.Builder
	for rest = text; rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if indented {
			line = strings.TrimLeft(line, "\t")
		}
		if line == end {
			break
		}
		lines.WriteString(line + "\n")
	}
	return lines.String(), rest
}
