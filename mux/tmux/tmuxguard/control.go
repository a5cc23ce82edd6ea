package tmuxguard

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"

	"panetalk/mux/tmux/syntax"
)

// A Control is a proxy between a control-mode client (tmux -C) and its caller.
//
// The caller's earlier lines may still be queued when the next is checked, and only the client knows its own current session. So
// the guard's queries go through the same client, in order, and their answers are removed from its output.
type Control struct {
	call     *Call
	commands io.Writer // the client's input
	out      io.Writer // the caller's output
	started  chan struct{}

	mutex   sync.Mutex
	partial []byte
	block   string // the time and number of the %begin that is open
	held    []byte // a %begin that may be the guard's own
	blocks  int
	asking  *question
}

// A question is a query by the guard. Its output blocks lie between two blocks that print its marker.
type question struct {
	marker       string
	markers      int
	lines        []string // of the open block
	text, failed string
	done         chan struct{}
}

// Attach returns the Control for a call in control mode. Give it the client's
// output, which it passes on to out.
func (c *Call) Attach(commands, out io.Writer) *Control {
	return &Control{call: c, commands: commands, out: out, started: make(chan struct{})}
}

// Line returns the call that one line of the caller's input makes. It waits for
// the client's own command: tmux may run earlier input first, with no session.
func (c *Control) Line(text string) *Call {
	<-c.started
	line := *c.call
	line.line, line.text, line.servers, line.control = syntax.ReadLine(socketFlags(c.call.line.Flags)), text, nil, c
	return &line
}

// send has no time limit: the caller's line would wait in the same queue.
func (c *Control) send(_ string, commands ...[]string) (string, error) {
	q := &question{marker: nonce(), done: make(chan struct{})}
	c.mutex.Lock()
	c.asking = q
	c.mutex.Unlock()
	marker := "display-message -p -- " + q.marker + "\n"
	if _, err := io.WriteString(c.commands, marker+syntax.Quote(commands...)+"\n"+marker); err != nil {
		return "", err
	}
	if <-q.done; q.failed != "" {
		return q.text, errors.New(strings.TrimSpace(q.failed))
	}
	return q.text, nil
}

// Write takes the client's output.
func (c *Control) Write(data []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var passed []byte
	c.partial = append(c.partial, data...)
	for {
		end := bytes.IndexByte(c.partial, '\n') + 1
		if end == 0 {
			break
		}
		passed, c.partial = append(passed, c.sort(c.partial[:end])...), c.partial[end:]
	}
	_, err := c.out.Write(passed)
	return len(data), err
}

// Flush passes on what is held back, once the client has ended.
func (c *Control) Flush() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	_, err := c.out.Write(append(c.held, c.partial...))
	return err
}

// sort takes one line of output, and returns what the caller is to see.
func (c *Control) sort(line []byte) []byte {
	text := strings.TrimSuffix(string(line), "\n")
	word, rest, _ := strings.Cut(text, " ")
	q := c.asking
	ours := q != nil && q.markers > 0
	switch {
	case c.block == "" && word != "%begin": // a notification
		return line
	case c.block == "":
		c.block = rest
		if q == nil {
			return line
		} else if !ours {
			c.held = bytes.Clone(line)
		}
		return nil
	case rest == c.block && (word == "%end" || word == "%error"):
		c.block, c.blocks = "", c.blocks+1
		if c.blocks == 1 {
			close(c.started)
		}
		if ours {
			c.endBlock(word == "%error")
			return nil
		}
	case q != nil && text == q.marker:
		q.markers, c.held = q.markers+1, nil
		return nil
	case ours:
		q.lines = append(q.lines, string(line))
		return nil
	}
	line, c.held = append(c.held, line...), nil
	return line
}

func (c *Control) endBlock(failed bool) {
	q := c.asking
	if failed {
		q.failed += strings.Join(q.lines, "")
	} else {
		q.text += strings.Join(q.lines, "")
	}
	q.lines = nil
	if q.markers == 2 {
		c.asking = nil
		close(q.done)
	}
}
