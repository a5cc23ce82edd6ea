package herdrguard

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"panetalk/guard"
)

const (
	// Input that is piped in all at once is checked as a whole, before herdr starts. But a caller may be waiting for herdr's first
	// frame, so the wait for input is limited: to shortWait, or to longWait if words would be refused.
	shortWait = 50 * time.Millisecond
	longWait  = time.Second

	longestLine = 8 << 20
)

// A stream checks the input of `terminal session control` on its way to herdr.
type stream struct {
	guard  *guard.Guard
	call   guard.Call
	parsed Call
	lines  <-chan streamLine
}

// A streamLine is one line of input, including its newline if it had one.
type streamLine struct {
	text    string
	tooLong bool
}

// run passes on the call. A refusal ends herdr's input, and so the session.
func (s *stream) run(guarded bool) error {
	wait := shortWait
	if guarded {
		wait = longWait
	}
	first := s.gather(time.After(wait))
	if err := s.check(first); err != nil {
		return err
	}
	input, toHerdr := io.Pipe()
	refused := make(chan error, 1)
	go func() {
		defer toHerdr.Close()
		_, _ = io.WriteString(toHerdr, first.text) // herdr may stop reading at any time
		for line := range s.lines {
			if err := s.check(line); err != nil {
				refused <- err
				return
			}
			_, _ = io.WriteString(toHerdr, line.text)
		}
	}()
	err := s.guard.RunChild(input, os.Stdout)
	select {
	case err = <-refused:
	default:
	}
	return err
}

// gather joins the lines that come before the input ends or the time is up.
func (s *stream) gather(timeUp <-chan time.Time) streamLine {
	var text strings.Builder
	for text.Len() < longestLine {
		select {
		case line, open := <-s.lines:
			if text.WriteString(line.text); !open || line.tooLong {
				return streamLine{text.String(), line.tooLong}
			}
		case <-timeUp:
			return streamLine{text: text.String()}
		}
	}
	return streamLine{text: text.String()}
}

func (s *stream) check(line streamLine) error {
	if line.tooLong {
		return &guard.Refusal{Text: "refused: a line of herdr's input is over the limit of 8 MiB. Send it in shorter lines."}
	}
	keys := Input(line.text)
	if keys == "" {
		return nil
	}
	s.parsed.Keys = keys // the guard combines them with those of earlier lines
	return s.guard.Check(s.parsed.Plan(s.call))
}

func readLines(input io.Reader) <-chan streamLine {
	lines := make(chan streamLine)
	go func() {
		defer close(lines)
		for reader := bufio.NewReader(input); ; {
			line, err := guard.ReadLine(reader, longestLine)
			if lines <- (streamLine{string(line), errors.Is(err, bufio.ErrTooLong)}); err != nil {
				return
			}
		}
	}()
	return lines
}
