package run

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/hinshun/vt10x"
)

// keptOutput is how much of the latest output the screen is rebuilt from.
const keptOutput = 128 << 10

// Patterns, compiled on use since every command links this package.
const (
	// promptSign is an input prompt: a sign such as ">", perhaps after the program's or a mode's name.
	promptSign = `^([\pL][\pL\d_.-]* ?)?(>|>>>|❯|›|»)$`
	// openQuestion matches a question that a prompt below it is waiting to have answered.
	openQuestion = `(?i)\by(es)? ?(/|\||or) ?no?\b|\bno? ?/ ?y(es)?\b|\(y\)es|^\W*1[.)] +(yes|allow|approve)|` +
		`\b(type|enter|press|answer)\W+(y|yes|enter)\b`
	// anyQuestion counts too, unless a horizontal rule is drawn below it: a model's answer often ends with a question.
	anyQuestion = `(?i)\?\W*$|\bconfirm\b`
	rule        = "────────────────────"
	borders     = " │┃║|▌"
)

// A screen keeps a program's output, to tell whether it shows its ordinary prompt.
type screen struct {
	mu       sync.Mutex
	output   []byte
	answered int    // how much of the output came before the last Enter
	used     bool   // there has been an Enter
	given    string // the prompt, if the person has said what it is
	first    string // the first prompt at which the program was idle
	size     func() (columns, rows int)
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output = append(s.output, data...)
	if extra := len(s.output) - keptOutput; extra > keptOutput {
		s.output, s.answered = slices.Clone(s.output[extra:]), max(0, s.answered-extra)
	}
	return len(data), nil
}

// entered records that a line was submitted, which answers any question asked so far.
func (s *screen) entered() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answered, s.used = len(s.output), true
}

// fresh reports whether no line has been submitted yet.
func (s *screen) fresh() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.used
}

// atPrompt reports whether the cursor stands at the program's ordinary prompt, with nothing
// typed. Anything else, an empty line too, could be a dialog that the next keys would answer.
func (s *screen) atPrompt() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.render(s.output)
	if s.given != "" {
		return now.before == strings.Trim(s.given, borders) && !s.asks()
	}
	sign := regexp.MustCompile(promptSign).FindStringSubmatch(now.before)
	if sign == nil || now.after != "" || s.asks() {
		return false
	}
	if s.first == "" && !s.used {
		s.first = now.before
	}
	return now.before == s.first || s.first == "" && sign[1] == "" // any other, such as a later "confirm>", may be a dialog's
}

// asks reports whether a question was drawn since the last Enter, just above the cursor.
func (s *screen) asks() bool {
	const reach = 8
	above := slices.DeleteFunc(s.render(s.output[s.answered:]).above, func(line string) bool { return line == "" })
	above = above[max(0, len(above)-reach):]
	belowRule := above
	for i, line := range above {
		if strings.HasPrefix(line, rule) {
			belowRule = above[i+1:]
		}
	}
	return slices.ContainsFunc(above, regexp.MustCompile(openQuestion).MatchString) ||
		slices.ContainsFunc(belowRule, regexp.MustCompile(anyQuestion).MatchString)
}

// echoes reports whether the text just before the cursor is line, however it was wrapped.
func (s *screen) echoes(line string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	now := s.render(s.output)
	return strings.HasSuffix(letters(strings.Join(now.above, "")+now.before), letters(line))
}

// A view is the text around the cursor, without borders.
type view struct {
	above         []string
	before, after string
}

// render replays output on an empty terminal. The view is empty if there is no cursor.
func (s *screen) render(output []byte) (v view) {
	defer func() { _ = recover() }() // output that the emulator cannot follow shows no prompt
	columns, rows := s.size()
	terminal := vt10x.New(vt10x.WithSize(columns, rows))
	_, _ = terminal.Write(output)
	cursor, drawn := terminal.Cursor(), !terminal.CursorVisible()
	if drawn {
		var found bool
		if cursor, found = drawnCursor(terminal); !found {
			return view{}
		}
	}
	text := func(y, from, to int) string {
		var line []rune
		for x := from; x < to; x++ {
			line = append(line, terminal.Cell(x, y).Char)
		}
		return strings.Trim(string(line), borders)
	}
	for y := range cursor.Y {
		v.above = append(v.above, text(y, 0, columns))
	}
	v.before = text(cursor.Y, 0, cursor.X)
	if !drawn { // the text after a drawn cursor is a placeholder
		v.after = text(cursor.Y, cursor.X, columns)
	}
	return v
}

// drawnCursor finds the cursor of a program that hides the terminal's: the only cell in reverse video.
func drawnCursor(terminal vt10x.View) (cursor vt10x.Cursor, found bool) {
	const reverse = 1 // in Glyph.Mode
	count := 0
	columns, rows := terminal.Size()
	for cell := range columns * rows {
		if terminal.Cell(cell%columns, cell/columns).Mode&reverse != 0 {
			cursor.X, cursor.Y, count = cell%columns, cell/columns, count+1
		}
	}
	return cursor, count == 1
}
