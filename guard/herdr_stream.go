package guard

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"panetalk/guard/typing"
	"panetalk/mux/herdr"
	"panetalk/mux/herdr/herdrguard"
)

const (
	// Input that is piped in whole is judged whole, before herdr starts. A caller
	// may also wait for herdr's first frame, so the wait for input ends: soon,
	// unless words would be refused.
	shortWait = 50 * time.Millisecond
	longWait  = time.Second

	longestLine = 8 << 20
	longestSum  = 4 << 10 // of the keys that are carried over from line to line
)

// A herdrStream judges the input of `terminal session control` on its way to herdr.
type herdrStream struct {
	policy *policy
	call   herdrguard.Call
	lines  <-chan inputLine
	// draft is what was typed since the last Enter. It is judged again with each
	// line, so that words cannot pass a letter at a time.
	draft typing.Keys
}

// An inputLine has its line end, if it had one.
type inputLine struct {
	text    string
	tooLong bool
}

// run relays the call. A refusal ends herdr's input, and so the session.
func (s *herdrStream) run(argv []string, guarded bool) error {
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
	err := relay(herdr.Name, argv, input, os.Stdout)
	select {
	case err = <-refused:
	default:
	}
	return err
}

// gather joins the lines that come before the input ends or the time is up.
func (s *herdrStream) gather(timeUp <-chan time.Time) inputLine {
	var text strings.Builder
	for text.Len() < longestLine {
		select {
		case line, open := <-s.lines:
			if text.WriteString(line.text); !open || line.tooLong {
				return inputLine{text.String(), line.tooLong}
			}
		case <-timeUp:
			return inputLine{text: text.String()}
		}
	}
	return inputLine{text: text.String()}
}

func (s *herdrStream) check(line inputLine) error {
	if line.tooLong {
		return &Refusal{"refused: a line of herdr's input is over the limit of 8 MiB. Send it in shorter lines."}
	}
	keys := herdrguard.Input(line.text)
	if keys == "" {
		return nil
	}
	s.call.Keys = s.draft + keys
	s.draft = s.call.Keys[strings.LastIndexAny(string(s.call.Keys), "\r\n")+1:]
	if s.draft.Kind() == typing.Control {
		s.draft = ""
	}
	s.draft = s.draft[max(0, len(s.draft)-longestSum):]
	return s.policy.check(s.call.Plan(s.policy.ancestry, typing.Pane{}))
}

func readLines(input io.Reader) <-chan inputLine {
	lines := make(chan inputLine)
	go func() {
		defer close(lines)
		for reader := bufio.NewReader(input); ; {
			line, err := readLine(reader, longestLine)
			if lines <- (inputLine{string(line), errors.Is(err, bufio.ErrTooLong)}); err != nil {
				return
			}
		}
	}()
	return lines
}
