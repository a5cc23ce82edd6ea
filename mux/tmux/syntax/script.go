package syntax

import (
	"errors"
	"strconv"
	"strings"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
)

const unknownText = string(typing.UnknownText)

// An Environment holds the variables of the server's global environment.
type Environment interface {
	Get(name string) string
	// Set records an assignment. maybe is true if the assignment may not happen.
	Set(name, value string, maybe bool)
}

// Parse reads text in tmux's command language. Every branch of a %if is kept. It fails only if a limit is exceeded.
func Parse(text string, env Environment) ([]Statement, error) {
	p := parser{rest: joinLines(text), env: env}
	statements := p.block(0)
	return statements, p.err
}

type parser struct {
	rest       string
	env        Environment
	conditions int // how many %if are open
	expanded   int // bytes that variables have added
	err        error
}

// joinLines drops each line end that follows an odd number of backslashes.
// tmux does that before anything else, so also in quotes and comments.
func joinLines(text string) string {
	if !strings.Contains(text, "\\\n") {
		return text
	}
	var joined strings.Builder
	for line := range strings.Lines(text) {
		body, ended := strings.CutSuffix(line, "\n")
		if ended && (len(body)-len(strings.TrimRight(body, `\`)))%2 == 1 {
			line = body[:len(body)-1]
		}
		joined.WriteString(line)
	}
	return joined.String()
}

func (p *parser) fail(why string) { p.rest, p.err = "", errors.New(why) }

func (p *parser) next() byte {
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

// upTo takes the text before the first of these bytes, or all that is left.
func (p *parser) upTo(stops string) string {
	end := strings.IndexAny(p.rest, stops)
	if end < 0 {
		end = len(p.rest)
	}
	taken := p.rest[:end]
	p.rest = p.rest[end:]
	return taken
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// block reads statements up to the closing brace, or to the end.
func (p *parser) block(depth int) []Statement {
	if depth > typing.MaxDepth {
		p.fail(typing.TooDeep)
	}
	var statements []Statement
	var now []Word
	end := func() {
		if len(now) > 0 {
			statements, now = append(statements, Statement{now, p.conditions > 0}), nil
		}
	}
	for p.rest != "" {
		switch {
		case p.skip(" ") || p.skip("\t"):
		case p.skip("\n") || p.skip("\r\n") || p.skip(";"):
			end()
		case p.skip("#"):
			p.upTo("\n")
		case p.skip("{"):
			now = append(now, Word{Block: p.block(depth + 1)})
		case p.skip("}"):
			if end(); depth > 0 {
				return statements
			}
		case p.rest[0] == '%':
			if word := p.upTo(" \t\n"); strings.Trim(word, "%0123456789") == "" {
				now = append(now, Word{Text: word})
			} else {
				end()
				p.directive(word)
			}
		default:
			word := p.token()
			if name, value, found := strings.Cut(word, "="); found && len(now) == 0 && name != "" && shell.NameLength(name) == len(name) {
				p.env.Set(name, value, p.conditions > 0)
			} else {
				now = append(now, Word{Text: word})
			}
		}
	}
	end()
	return statements
}

func (p *parser) directive(word string) {
	switch word {
	case "%if":
		p.conditions++
	case "%endif":
		p.conditions = max(p.conditions-1, 0)
	}
	if word != "%if" && word != "%elif" {
		return
	}
	p.rest = strings.TrimLeft(p.rest, " \t")
	if strings.HasPrefix(p.rest, "#{") {
		p.rest = p.rest[FormatLength(p.rest):]
	} else {
		p.token()
	}
}

// FormatLength is the length of the #{…} with which s starts, or of s if that
// is never closed.
func FormatLength(s string) int {
	open := 0
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '#' && i+1 < len(s):
			if i++; s[i] == '{' {
				open++
			}
		case s[i] == '}':
			if open--; open == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

func (p *parser) token() string {
	var word strings.Builder
	var quote byte
	const start = 1
	last := byte(start) // the quote that the previous byte was in; ~ expands only where that changes
	for p.rest != "" {
		if quote == 0 && (strings.IndexByte(" \t\n;}", p.rest[0]) >= 0 || strings.HasPrefix(p.rest, "\r\n")) {
			break
		}
		switch c := p.next(); {
		case c == '\n':
			word.WriteByte(c)
			p.skipQuotedComment()
			continue
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
			continue
		case c == quote && c != 0:
			quote = 0
			continue
		case quote == '\'':
			word.WriteByte(c)
		case c == '\\':
			word.WriteString(p.escape())
		case c == '$':
			word.WriteString(p.variable())
		case c == '~' && last != quote:
			word.WriteString(p.home())
		default:
			word.WriteByte(c)
		}
		last = quote
	}
	text, _, _ := strings.Cut(word.String(), "\x00") // tmux holds it as a C string
	return text
}

// skipQuotedComment drops the indent and any comment after a line end in quotes.
func (p *parser) skipQuotedComment() {
	p.rest = strings.TrimLeft(p.rest, " \t")
	if len(p.rest) > 1 && p.rest[0] == '#' && strings.IndexByte(",#{}:", p.rest[1]) < 0 {
		p.next()
		p.next()
		p.upTo("\n")
	}
}

func (p *parser) escape() string {
	if p.rest == "" {
		return ""
	}
	if c, err := strconv.ParseUint(p.rest[:min(3, len(p.rest))], 8, 8); err == nil && len(p.rest) >= 3 {
		p.rest = p.rest[3:]
		return string([]byte{byte(c)})
	}
	c := p.next()
	if at := strings.IndexByte("abefsvrnt", c); at >= 0 {
		return "\a\b\x1b\f \v\r\n\t"[at : at+1]
	}
	if c != 'u' && c != 'U' {
		return string([]byte{c})
	}
	digits := min(4, len(p.rest))
	if c == 'U' {
		digits = min(8, len(p.rest))
	}
	r, err := strconv.ParseUint(p.rest[:digits], 16, 31)
	if err != nil {
		return unknownText
	}
	p.rest = p.rest[digits:]
	return string(rune(r))
}

func (p *parser) variable() string {
	const mostExpanded = 1 << 20
	name := p.rest[:shell.NameLength(p.rest)]
	switch {
	case p.skip("{"):
		name = p.upTo("}")
		p.skip("}")
	case !p.skip(name) || name == "":
		return "$"
	}
	value := p.env.Get(name)
	p.expanded += len(value)
	if p.expanded > mostExpanded {
		p.fail("its variables expand past the limit of 1 MiB")
	}
	return value
}

func (p *parser) home() string {
	if user := p.upTo("/ \t\n\"'"); user != "" {
		return unknownText
	}
	return p.env.Get("HOME")
}
