// Package tmuxguard parses tmux's command lines for the guard: it works out what a call would type, and
// where. Package guard decides what is allowed.
//
// Commands are looked up in a table ([syntax]), and followed into the commands, files and shell jobs nested
// in them. tmux itself resolves each target. A target is predicted instead ([layout]) only if the call first
// changes the layout, or the keys come later or from another client.
package tmuxguard

import (
	"io"
	"slices"
	"strings"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/mux/tmux/syntax"
)

const unknownText = string(typing.UnknownText)

// A Call is one run of tmux, or one line that is given to a control client.
type Call struct {
	line     syntax.Line
	text     string // a control client's line, in place of line's statements
	input    *input
	servers  map[string]*server // by the flags that name them
	external externalState
	shell    shell.Reader
	control  *Control
}

// NewCall reads the arguments that follow the program's name.
func NewCall(args []string, reader shell.Reader, stdin io.Reader) *Call {
	call := &Call{line: syntax.ReadLine(args), input: &input{from: stdin}, external: machine{}, shell: reader}
	if call.Control() { // its input is commands, which nothing else can read
		call.input = inputOf("")
	}
	return call
}

// Control reports whether the call goes on to read commands from its input.
func (c *Call) Control() bool { return c.line.Flags.Has("C") }

// Harmless reports whether the arguments alone show that nothing is typed. It
// starts no process and reads no file.
func (c *Call) Harmless() bool {
	dry, outside := *c, &accessRecorder{}
	dry.external, dry.servers, dry.control, dry.input = outside, nil, nil, &input{from: outside}
	return dry.Plan().Empty() && !outside.wanted && !c.Control()
}

// Plan works out all that the call would type and start.
func (c *Call) Plan() typing.Plan { return c.read(false) }

// PrecisePlan is [Call.Plan] without what tmux would never reach, because it rejects the call or an earlier command fails. That
// takes more queries, so it is for calls that would otherwise be refused.
func (c *Call) PrecisePlan() typing.Plan {
	var chain [][]string
	for _, statement := range c.line.Statements {
		chain = append(chain, syntax.Command{Args: statement.Words}.Texts())
	}
	if len(chain) > 0 && c.server(append(socketFlags(c.line.Flags), c.line.Unknown()...)).rejects(chain) {
		return typing.Plan{}
	}
	return c.read(true)
}

// UnresolvedPlan is the plan of a call whose typing cannot be seen, for the given reason.
func (c *Call) UnresolvedPlan(reason string) typing.Plan {
	r := c.reader(false)
	r.addUnresolvedInput(r.top(), typing.UnknownText, reason)
	return r.plan
}

// Replay returns all of the call's input if some was read for the plan, or nil.
func (c *Call) Replay() io.Reader { return c.input.replay() }

func (c *Call) reader(precise bool) *reader {
	return &reader{call: c, precise: precise, states: map[string]*state{}, written: map[string]bool{}}
}

func (c *Call) read(precise bool) typing.Plan {
	return c.planAllBranches(precise, func(r *reader) {
		if f := r.top(); c.text != "" {
			r.statements(f, r.parse(f, c.text))
		} else {
			r.line(f, c.line)
		}
	})
}

// planAllBranches makes a plan. If a few if-shells leave a target unresolved, it joins the plans for every combination of branches.
func (c *Call) planAllBranches(precise bool, read func(*reader)) typing.Plan {
	const mostForks = 4
	first := c.reader(precise)
	read(first)
	unresolved := slices.ContainsFunc(first.plan.Inputs, func(s typing.PaneInput) bool { return s.UnresolvedReason != "" })
	if !unresolved || first.forks == 0 || first.forks > mostForks {
		return first.plan
	}
	plan, groups := first.plan, 0
	plan.Inputs = nil
	for way := range 1 << first.forks {
		r := c.reader(precise)
		r.way = &way
		read(r)
		for _, paneInput := range r.plan.Inputs {
			paneInput.Group += groups
			plan.Inputs = append(plan.Inputs, paneInput)
		}
		groups += r.groups + 1
	}
	return plan
}

// socketFlags are those of a call's flags that pick its server.
func socketFlags(flags syntax.Flags) []string {
	var kept []string
	for _, letter := range []byte("LS") {
		if value, given := flags[letter]; given {
			kept = append(kept, "-"+string(letter), value)
		}
	}
	return kept
}

func (c *Call) server(flags []string) *server {
	key := strings.Join(flags, "\x00")
	if c.servers[key] != nil {
		return c.servers[key]
	}
	if c.servers == nil {
		c.servers = map[string]*server{}
	}
	if c.control != nil && key == strings.Join(socketFlags(c.line.Flags), "\x00") {
		c.servers[key] = newServer(c.control.send)
	} else {
		c.servers[key] = c.external.server(flags)
	}
	return c.servers[key]
}
