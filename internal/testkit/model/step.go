package model

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"
)

// A Step is the model's answer to one call.
type Step struct {
	text   string
	calls  []call
	status int
	cut    bool
	tokens int
	gate   *Gate
	stalls int // how many calls it has waited for its tool
}

// A call is a use of a tool. One with a command is for the harness's own shell tool.
type call struct {
	tool
	id      string
	args    object
	command string
}

// Say answers with text, which ends the agent's turn.
func Say(text string) Step { return Step{text: text} }

// Shell runs a command with the harness's own shell tool.
func Shell(command string) Step { return Step{calls: []call{{command: command}}} }

// Tool calls a tool that the harness offers. An MCP tool may be named without the
// harness's prefix: "send" finds "mcp__panetalk__send". The test fails if no such tool comes.
func Tool(name string, args map[string]any) Step {
	if args == nil {
		args = object{}
	}
	return Step{calls: []call{{tool: tool{name: name}, args: args}}}
}

// Together gives the text and calls of several steps in one answer.
func Together(steps ...Step) Step {
	var all Step
	for _, step := range steps {
		all.text += step.text
		all.calls = append(all.calls, step.calls...)
	}
	return all
}

// Fail answers with an HTTP error whose message is "scripted failure STATUS".
// Harnesses retry some; give it to [Always] for a failure that lasts.
func Fail(status int) Step { return Step{status: status} }

// Cut streams the text and then drops the connection.
func Cut(text string) Step { return Step{text: text, cut: true} }

// Using makes the step report that its prompt took so many tokens, which can force a compaction.
func (s Step) Using(tokens int) Step {
	s.tokens = tokens
	return s
}

// After holds the step back until the gate is released.
func (s Step) After(gate *Gate) Step {
	s.gate = gate
	return s
}

// A Gate keeps a model call open, so that a test can act while the agent is busy.
type Gate struct {
	// Release lets held steps go on, and later ones too. It may be called again.
	Release func()

	open    chan struct{}
	reached atomic.Bool
}

// NewGate returns a closed gate.
func NewGate() *Gate {
	open := make(chan struct{})
	return &Gate{open: open, Release: sync.OnceFunc(func() { close(open) })}
}

// Reached reports whether a call has come to the gate.
func (g *Gate) Reached() bool { return g.reached.Load() }

// pass waits for the release, and reports false if the caller hung up first.
func (g *Gate) pass(ctx context.Context) bool {
	g.reached.Store(true)
	select {
	case <-g.open:
		return true
	case <-ctx.Done():
		return false
	}
}

// A reply is a step made concrete for one request.
type reply struct {
	Step
	id       string
	model    string
	streamed bool
}

func (s Step) reply(a api, request Request) (reply, error) {
	s.tokens = max(s.tokens, 1)
	s.calls = slices.Clone(s.calls)
	for i, c := range s.calls {
		if c.command != "" {
			if slices.Contains(request.Tools, geminiShell) {
				a = gemini{}
			}
			c = a.shell(c.command)
		}
		offered, err := request.find(c.name)
		if err != nil {
			return reply{}, err
		}
		s.calls[i] = call{tool: offered, id: "call_" + rand.Text(), args: c.args}
	}
	return reply{Step: s, id: "msg_" + rand.Text(), model: request.model, streamed: request.streamed}, nil
}
