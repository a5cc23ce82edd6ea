package demo

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"panetalk/internal/cli"
)

// The agents' colours, which the rest of the output does not use.
const (
	blue    cli.Style = "34"
	magenta cli.Style = "35"
	cyan    cli.Style = "36"
)

// The pace, for a person who reads along.
const (
	perKey     = 12 * time.Millisecond
	perLine    = 150 * time.Millisecond
	perVerdict = time.Second
)

// gutter is the width of the longest actor's name, and margin is the width of everything before a line's text.
const (
	gutter = len("billing-review")
	margin = gutter + 3
)

// A screen shows the story as one transcript, which stays in the scrollback
// and reads the same in a log.
type screen struct {
	ctx   context.Context
	paced bool
	last  *actor // whose command was shown last
}

func (s *screen) pause(d time.Duration) {
	if s.paced {
		select {
		case <-s.ctx.Done():
		case <-time.After(d):
		}
	}
}

func (s *screen) text(style cli.Style, text string) {
	for _, row := range wrap(text, room(0), "") {
		fmt.Println(cli.Paint(style, row))
	}
}

func (s *screen) heading(n int, text string) {
	s.pause(perVerdict)
	fmt.Printf("\n%s\n\n", cli.Paint(cli.Bold, fmt.Sprintf("%d. %s", n, text)))
	s.pause(3 * perLine)
}

func (a *actor) margin(name string) string {
	return cli.Paint(a.colour, fmt.Sprintf("%*s │", gutter, name)) + " "
}

func (s *screen) prompt(a *actor, line string) {
	s.last = a
	name := a.name
	for _, row := range wrap("$ "+line, room(margin), "  ") {
		fmt.Print(a.margin(name))
		s.typeOut(row)
		name = ""
	}
	s.pause(perLine)
}

func (s *screen) typeOut(row string) {
	keys := []string{row}
	if s.paced {
		keys = strings.Split(row, "")
	}
	for _, key := range keys {
		fmt.Print(cli.Paint(cli.Bold, key))
		s.pause(perKey)
	}
	fmt.Println()
}

func (s *screen) output(a *actor, text string, code int) {
	name := ""
	if s.last != a {
		name = a.name // other actors have printed since its command
	}
	for line := range strings.Lines(text) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))] + "  "
		for _, row := range wrap(strings.TrimSuffix(line, "\n"), room(margin), indent) {
			fmt.Println(a.margin(name) + row)
			name = ""
		}
	}
	if code != 0 {
		fmt.Println(a.margin("") + cli.Paint(cli.Red, fmt.Sprint("exit ", code)))
	}
	s.pause(perLine * time.Duration(1+strings.Count(text, "\n")))
}

func (s *screen) verdict(text string) {
	for _, row := range wrap("✓ "+text, room(gutter+1), "  ") {
		fmt.Printf("%*s %s\n", gutter, "", cli.Paint(cli.Green, row))
	}
	s.pause(perVerdict)
}

// room is how many terminal columns are left after those used, or 0 if lines should not be wrapped.
func room(used int) int {
	size, err := unix.IoctlGetWinsize(int(os.Stdout.Fd()), unix.TIOCGWINSZ)
	if err != nil || int(size.Col) < used+20 {
		return 0
	}
	return int(size.Col) - used
}

// wrap breaks a line between words, so that the terminal does not break it into the gutter.
func wrap(line string, width int, indent string) (rows []string) {
	for width > 0 && len([]rune(line)) > width {
		fits := string([]rune(line)[:width+1])
		cut := strings.LastIndex(fits, "  ") // between a table's columns, unless the row would be too short
		if cut < width/2 {
			cut = strings.LastIndexByte(fits, ' ')
		}
		if cut <= len(indent) {
			break
		}
		rows = append(rows, strings.TrimRight(line[:cut], " "))
		line = indent + strings.TrimLeft(line[cut:], " ")
	}
	return append(rows, line)
}
