package tmuxguard

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"panetalk/guard"
	"panetalk/guard/typing"
	"panetalk/mux"
	"panetalk/mux/tmux"
	"panetalk/mux/tmux/syntax"
)

// refusedLine takes the place of a control client's line that is refused. tmux answers
// it with an error block, so the caller still gets one answer for each line.
const refusedLine = "panetalk-refused-this-line\n"

// Grammar is the guard's grammar for tmux.
type Grammar struct{}

// Driver implements [guard.Grammar].
func (Grammar) Driver() mux.Driver { return tmux.Driver{} }

// PrivateServer implements [guard.Grammar].
func (Grammar) PrivateServer() string { return "tmux -L NAME" }

// Harmless implements [guard.Grammar].
func (Grammar) Harmless(call guard.Call) bool {
	return NewCall(call.Args[1:], call.Shell, nil).Harmless()
}

// Plan implements [guard.Grammar]. A call that is typed in a pane of tmux goes to that pane's server.
func (Grammar) Plan(call guard.Call) typing.Plan {
	c := &Call{external: machine{}, shell: call.Shell}
	if call.From.Mux == tmux.Name && call.From.Server != "" {
		c.line.Flags = syntax.Flags{'S': call.From.Server}
	}
	return c.planAllBranches(false, func(r *reader) { r.clients(r.top(), call.Command) })
}

// Run implements [guard.StdinRunner]. On a server that is not guarded it reads no input, and so always execs.
func (Grammar) Run(g *guard.Guard, from guard.Call) error {
	call := NewCall(from.Args[1:], from.Shell, os.Stdin)
	guarded := sync.OnceValue(func() bool {
		server := call.server(socketFlags(call.line.Flags))
		itself := server.inView(server.itself())
		return itself.Server != notRunning && g.GuardsServer(itself)
	})
	call.input.wanted = guarded
	// A call that tmux would give up on before it types gets tmux's own error.
	if err := g.CheckWithRetry(call.Plan(), call.PrecisePlan); err != nil {
		return err
	}
	switch input, why := call.Replay(), unreadable(call); {
	case input != nil && !call.Control():
		return g.RunChild(input, os.Stdout)
	case !call.Control() || !guarded():
	case why == "":
		return runControlClient(g, call)
	default:
		if err := g.Check(call.UnresolvedPlan(why)); err != nil {
			return err
		}
	}
	return g.Exec()
}

// unreadable says why a control client's lines cannot be checked, or is "".
func unreadable(call *Call) string {
	switch {
	case call.line.Echoless && isDevice(os.Stdin):
		return "the guard cannot read what -CC takes from a terminal; use -C"
	case call.Control() && call.line.Flags.Has("c"):
		return "with -C and -c, both tmux and the shell command may take the input; leave out -C"
	}
	return ""
}

// isDevice reports whether a file may be a terminal.
func isDevice(file *os.File) bool {
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}

// runControlClient checks a control client's input a line at a time.
func runControlClient(g *guard.Guard, call *Call) error {
	allowed, commands := io.Pipe()
	client := call.Attach(commands, os.Stdout)
	var refused atomic.Int64
	go func() {
		defer commands.Close()
		lines := bufio.NewReader(os.Stdin)
		for {
			line, err := guard.ReadLine(lines, textLimit)
			switch {
			case errors.Is(err, bufio.ErrTooLong):
				line, err = []byte(refusedLine), g.Check(client.Line("").UnresolvedPlan("the line is longer than the limit of 1 MiB"))
			case err != nil:
				return // tmux also ignores a last line with no newline
			default:
				if next := client.Line(string(bytes.TrimSuffix(line, []byte("\n")))); !next.Harmless() {
					err = g.Refreshed().Check(next.Plan())
				}
			}
			if err != nil {
				refused.Add(1)
				fmt.Fprintln(os.Stderr, "panetalk: one line was", err)
				line = []byte(refusedLine)
			}
			if _, err := commands.Write(line); err != nil {
				return
			}
		}
	}()
	err := g.RunChild(allowed, client)
	_ = client.Flush() // the caller may have stopped reading
	if count := refused.Load(); count > 0 {
		return &guard.Refusal{Text: fmt.Sprintf("%d of the control client's lines did not run", count)}
	}
	return err
}
