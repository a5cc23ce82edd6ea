// Package tmux works out what a call to tmux would type, and where. It holds no
// verdicts.
//
// Commands are read from a table ([syntax]), and followed into the commands,
// files and shell jobs that they carry. tmux itself says where a target leads.
// Only where the call first changes that, or the keys come later or from another
// client, is it forecast ([layout]).
package tmux

import (
	"io"
	"os"
	"strings"

	"panetalk/guard/internal/shell"
	"panetalk/guard/internal/tmux/layout"
	"panetalk/guard/internal/tmux/syntax"
	"panetalk/guard/internal/typing"
)

const unseen = string(typing.Unseen)

// A Call is one run of tmux, or one line that is given to a control client.
type Call struct {
	line    syntax.Line
	text    string // a control client's line, in place of line's statements
	input   *input
	servers map[string]*server // by the flags that name them
	world   world
	control *Control
}

// NewCall reads the arguments that follow the program's name.
func NewCall(args []string, stdin io.Reader) *Call {
	call := &Call{line: syntax.ReadLine(args), input: &input{from: stdin}, world: machine{}}
	if call.Control() { // its input is commands, which nothing else can read
		call.input = &input{from: strings.NewReader("")}
	}
	return call
}

// Control reports whether the call goes on to read commands from its input.
func (c *Call) Control() bool { return c.line.Flags.Has("C") }

// Echoless reports whether it is a control client that needs a terminal.
func (c *Call) Echoless() bool { return c.line.Echoless }

// Harmless reports whether the arguments alone show that nothing is typed. It
// starts no process and reads no file.
func (c *Call) Harmless() bool {
	dry, outside := *c, &unasked{}
	dry.world, dry.servers, dry.control, dry.input = outside, nil, nil, &input{from: outside}
	return dry.Plan().Empty() && !outside.wanted && !c.Control()
}

// Plan works out all that the call would type and start.
func (c *Call) Plan() typing.Plan { return c.read(false) }

// CloserPlan is [Call.Plan] less what tmux would never reach, because it rejects
// the call or an earlier command fails. That takes more questions, so it is for
// calls that would otherwise be refused.
func (c *Call) CloserPlan() typing.Plan {
	var chain [][]string
	for _, statement := range c.line.Statements {
		chain = append(chain, syntax.Command{Args: statement.Words}.Texts())
	}
	if len(chain) > 0 && c.server(append(socketFlags(c.line.Flags), c.line.Unknown()...)).rejects(chain) {
		return typing.Plan{}
	}
	return c.read(true)
}

// Blind is the plan of a call whose typing cannot be seen, for the given reason.
func (c *Call) Blind(reason string) typing.Plan {
	r := c.reader(false)
	r.doubt(r.top(), typing.Unseen, reason)
	return r.plan
}

// Replay returns all of the call's input if some was read for the plan, or nil.
func (c *Call) Replay() io.Reader { return c.input.replay() }

func (c *Call) reader(closely bool) *reader {
	return &reader{call: c, closely: closely, states: map[string]*state{}, written: map[string]bool{}}
}

func (c *Call) read(closely bool) typing.Plan {
	r := c.reader(closely)
	if f := r.top(); c.text != "" {
		r.statements(f, r.parse(f, c.text))
	} else {
		r.line(f, c.line)
	}
	return r.plan
}

// Nested is the plan of a tmux command that a shell would run. socket is that
// of the server in whose pane the shell is, or "".
func Nested(command shell.Command, socket string) typing.Plan {
	c := &Call{world: machine{}}
	if socket != "" {
		c.line.Flags = syntax.Flags{'S': socket}
	}
	r := c.reader(false)
	r.client(r.top(), command)
	return r.plan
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
		c.servers[key] = c.world.server(flags)
	}
	return c.servers[key]
}

// line reads one run of tmux.
func (r *reader) line(f frame, line syntax.Line) {
	if line.Flags.Has("cVh") { // -c starts a shell below the caller, where the guard still stands
		return
	}
	if config := line.Flags['f']; config != "" && config != os.DevNull && f.server.itself().Server == notRunning {
		r.file(f.inner(), config)
	}
	if f.depth == 0 {
		r.lookAhead(f, line.Statements)
	}
	r.statements(f, line.Statements)
}

// lookAhead has tmux find the targets of a chain's first commands in one go.
func (r *reader) lookAhead(f frame, statements []syntax.Statement) {
	var targets []string
	seen := map[string]bool{}
	for _, statement := range statements {
		spec := syntax.Lookup(statement.Words[0].Text)
		if spec == nil || spec.Role == syntax.Moves || spec.Role == syntax.Spawns {
			break
		}
		if spec.Name != "send-keys" && spec.Name != "paste-buffer" {
			continue
		}
		if c := spec.Read(statement.Words[1:]); !seen[c.Flags['t']] && !c.Flags.Has("X") {
			targets, seen[c.Flags['t']] = append(targets, c.Flags['t']), true
		}
	}
	if len(targets) > 1 {
		f.server.resolve(targets...)
	}
}

// client follows a run of tmux that a job would make.
func (r *reader) client(f frame, command shell.Command) {
	line := syntax.ReadLine(command.Args[1:])
	f = f.inner()
	f.dir, f.terminal = shell.Within(f.dir, command.Dir), false
	if flags := socketFlags(line.Flags); flags != nil {
		if strings.Contains(strings.Join(flags, ""), unseen) {
			f.blind = "its server is not spelt out"
		} else {
			f.state = r.state(flags)
		}
	}
	f.input = &input{from: strings.NewReader(command.Input)}
	before := len(f.history)
	f.history = append(f.history, layout.Step{Turn: layout.OtherClient})
	r.line(f, line)
	if line.Flags.Has("c") {
		r.inTerminal(f, "", shell.Script(line.Flags['c']))
	} else if line.Flags.Has("C") {
		r.script(f, command.Input)
	}
	if len(f.history) == before+1 {
		f.history = f.history[:before]
	}
}
