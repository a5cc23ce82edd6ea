package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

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
	perKey     = 14 * time.Millisecond
	perLine    = 180 * time.Millisecond
	perVerdict = 1100 * time.Millisecond
)

// gutter is the width of the longest actor's name.
const gutter = 14

// A screen shows the story as one transcript, which stays in the scrollback
// and reads the same in a log.
type screen struct {
	paced bool
	ctx   context.Context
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

func (s *screen) title(text string) { fmt.Println(cli.Paint(cli.Bold, text)) }

func (s *screen) note(text string) { fmt.Println(cli.Paint(cli.Dim, text)) }

func (s *screen) heading(n int, text string) {
	s.pause(perVerdict)
	fmt.Printf("\n%s\n\n", cli.Paint(cli.Bold, fmt.Sprintf("%d. %s", n, text)))
	s.pause(3 * perLine)
}

func (s *screen) margin(a *actor, name string) string {
	return cli.Paint(a.colour, fmt.Sprintf("%*s │", gutter, name)) + " "
}

func (s *screen) command(a *actor, line string) {
	s.last = a
	fmt.Print(s.margin(a, a.name), cli.Paint(a.colour, "$ "))
	if !s.paced {
		fmt.Println(cli.Paint(cli.Bold, line))
		return
	}
	for _, key := range line {
		fmt.Print(cli.Paint(cli.Bold, string(key)))
		s.pause(perKey)
	}
	s.pause(perLine)
	fmt.Println()
}

func (s *screen) output(a *actor, text string, code int) {
	name := ""
	if s.last != a {
		name = a.name // others have spoken since its command
	}
	for line := range strings.Lines(text) {
		fmt.Println(s.margin(a, name) + strings.TrimSuffix(line, "\n"))
		name = ""
	}
	if code != 0 {
		fmt.Println(s.margin(a, "") + cli.Paint(cli.Red, fmt.Sprint("exit ", code)))
	}
	s.pause(perLine * time.Duration(1+strings.Count(text, "\n")))
}

func (s *screen) verdict(text string) {
	fmt.Printf("%*s %s\n", gutter, "", cli.Paint(cli.Green, "✓ "+text))
	s.pause(perVerdict)
}
