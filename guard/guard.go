// Package guard keeps an agent's words out of other agents' panes.
//
// A program that stands first on an agent's PATH under a multiplexer's name
// calls [Run]. That replaces the process with the real multiplexer, or returns
// a [*Refusal] that says what to run instead. One policy judges every
// multiplexer; a [Grammar] for each only works out which keys would go to
// which pane. This package names no multiplexer and no harness.
//
// It is a guardrail for well-meaning agents, not a wall: the same user can call
// the real program by its path.
package guard

import (
	"errors"
	"fmt"
	"slices"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/mux"
	"panetalk/place"
)

// A Grammar reads the command line of one multiplexer. It holds no verdicts.
// An option or a command that it does not know must never make a call that may type look harmless.
type Grammar interface {
	// Driver returns the multiplexer's driver, whose name is the program's.
	Driver() mux.Driver
	// Harmless reports whether the arguments alone show that the call types and starts nothing. It does no I/O.
	Harmless(Call) bool
	// Plan works out all that the call would type and start. It may ask the server, and changes nothing there.
	Plan(Call) typing.Plan
	// PrivateServer is how a command line for a server of the caller's own begins, for a refusal to advise.
	PrivateServer() string
}

// A StdinRunner is a [Grammar] for a multiplexer that can take keys or commands on standard input.
type StdinRunner interface {
	// Run is given each of an agent's own calls that is not harmless. It has the guard check its plans,
	// and ends with [Guard.Exec], or with [Guard.RunChild] if it has to read the input.
	Run(*Guard, Call) error
}

// A Call is one run of a multiplexer: the agent's own, or one that a shell command in that would make.
type Call struct {
	shell.Command
	// Shell reads the shell commands that the call holds.
	Shell shell.Reader
	// From is the pane at whose shell the call is typed, if it is.
	From typing.Pane
	// Ancestry is that of the calling agent's command. [Grammar.Harmless] is given none.
	Ancestry []place.Process
}

// Grammars are those of all multiplexers, since a call to one may hold a call to another.
type Grammars []Grammar

// Named returns the grammar of a program, or nil.
func (all Grammars) Named(program string) Grammar {
	if i := slices.IndexFunc(all, func(g Grammar) bool { return g.Driver().Spec().Name == program }); i >= 0 {
		return all[i]
	}
	return nil
}

// Shell returns the reader of shell commands that follows these multiplexers.
func (all Grammars) Shell() (reader shell.Reader) {
	for _, grammar := range all {
		spec := grammar.Driver().Spec()
		reader.Multiplexers = append(reader.Multiplexers, shell.Multiplexer{Name: spec.Name, Variables: spec.BinaryVars})
	}
	return reader
}

func (all Grammars) drivers() (drivers mux.List) {
	for _, grammar := range all {
		drivers = append(drivers, grammar.Driver())
	}
	return drivers
}

// ErrNoProgram is in the error of a guard that has no real program to run.
var ErrNoProgram = errors.New("the guard cannot pass the call on")

// A Refusal reports a call that was not run. Its text is for the agent that
// made the call, and says what to do instead.
type Refusal struct{ Text string }

func (r *Refusal) Error() string { return r.Text }

// A Guard judges one call of an agent.
type Guard struct {
	hub      Hub
	grammars Grammars
	program  string
	argv     []string

	settings Settings
	caller   caller
}

// Run stands in for one of the multiplexers, with argv as [os.Args] has it. It returns a [*Refusal] if the call must not
// run, and otherwise replaces this process with the real program.
//
// Where it has to read the call's input, it runs the program as a child instead, and returns nil or that child's
// [*os/exec.ExitError].
func Run(grammars Grammars, program string, argv []string, hub Hub) error {
	g := &Guard{hub: hub, grammars: grammars, program: program, argv: argv}
	grammar := grammars.Named(program)
	call := Call{Command: shell.Command{Args: argv, Input: string(typing.UnknownText)}, Shell: grammars.Shell()}
	if grammar.Harmless(call) || !g.identify() {
		return g.Exec()
	}
	call.Ancestry = g.caller.agentAncestry
	if runner, ok := grammar.(StdinRunner); ok {
		return runner.Run(g, call)
	}
	if err := g.Check(grammar.Plan(call)); err != nil {
		return err
	}
	return g.Exec()
}

// Check judges a plan and records the verdicts. It returns a [*Refusal] if the call must not run.
func (g *Guard) Check(plan typing.Plan) error { return g.enforce(g.judge(plan, 0)) }

// CheckWithRetry is [Guard.Check] with a second look before it refuses, at a plan that costs more to make.
func (g *Guard) CheckWithRetry(plan typing.Plan, closer func() typing.Plan) error {
	rulings := g.judge(plan, 0)
	if anyRefused(rulings) {
		rulings = g.judge(closer(), 0)
	}
	return g.enforce(rulings)
}

// Refuses reports whether a plan would be refused. It records nothing.
func (g *Guard) Refuses(plan typing.Plan) bool { return anyRefused(g.judge(plan, 0)) }

// Exec replaces this process with the real program.
func (g *Guard) Exec() error { return cannotRun(place.Exec(g.program, g.argv)) }

func cannotRun(err error) error { return fmt.Errorf("%w: %w", ErrNoProgram, err) }
