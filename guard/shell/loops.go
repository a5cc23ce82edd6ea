package shell

import (
	"slices"
	"strings"
)

// A loop is a shell loop whose "done" has not been passed yet. A for loop over literal words is read once for
// each word; any other loop is read once.
type loop struct {
	variable string
	values   []string // those that are still to come
	body     string   // the script from the start of the body on
}

// openLoops records the loops that a command begins.
func (l *lexer) openLoops(words []string) {
	for ; len(words) > 0 && isKeyword(words[0]); words = words[1:] {
		if words[0] == "while" || words[0] == "until" {
			l.loops = append(l.loops, loop{})
		}
	}
	if len(words) < 2 || words[0] != "for" {
		return
	}
	const mostRepeated = 256 << 10 // bytes; loops in loops multiply
	opened, values := loop{variable: words[1], body: l.rest}, words[min(3, len(words)):]
	expands := func(word string) bool { return strings.ContainsAny(word, "*?[{~"+unknownText) }
	l.variables[opened.variable] = unknownText
	if cost := len(values) * len(l.rest); cost > 0 && l.repeated+cost <= mostRepeated && !slices.ContainsFunc(values, expands) {
		l.repeated += cost
		l.variables[opened.variable], opened.values = values[0], values[1:]
	}
	l.loops = append(l.loops, opened)
}

// closeLoop goes back for the innermost loop's next value, or leaves the loop.
func (l *lexer) closeLoop() {
	if len(l.loops) == 0 {
		return
	}
	last := &l.loops[len(l.loops)-1]
	if len(last.values) > 0 {
		l.variables[last.variable], last.values, l.rest = last.values[0], last.values[1:], last.body
		return
	}
	l.variables[last.variable] = unknownText // a break may have left any of the values
	l.loops = l.loops[:len(l.loops)-1]
}
