// Package guard stops an agent from typing text into another agent's pane, where it would be mistaken for the user's input.
//
// The guard is a shim: a program that is first on an agent's PATH under a multiplexer's name, and calls [Run]. Run replaces the
// process with the real multiplexer, or returns a [*Refusal] that says what to run instead. One policy covers every multiplexer;
// each one's [Grammar] only works out which keys would go to which pane. This package names no specific multiplexer or harness.
//
// It is a guardrail for well-meaning agents, not a security boundary: the same user can run the real program by its path.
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

// A Grammar parses the command line of one multiplexer. It does not decide what is allowed. An unknown option or command must never
// make a call that may type look harmless.
type Grammar interface {
	// Driver returns the multiplexer's driver, whose name is the program's.
	Driver() mux.Driver
	// Harmless reports whether the arguments alone show that the call types and starts nothing. It does no I/O.
	Harmless(Call) bool
	// Plan works out everything the call would type and start. It may query the server, but changes nothing there.
	Plan(Call) typing.Plan
	// PrivateServer returns the start of a command line that uses a private server. Refusals suggest it.
	PrivateServer() string
}

// A StdinRunner is a [Grammar] for a multiplexer that can take keys or commands on standard input.
type StdinRunner interface {
	// Run handles each call that the agent makes directly and that is not harmless. It has the guard check its plans, and ends with
	// [Guard.Exec], or with [Guard.RunChild] if it has to read the input.
	Run(*Guard, Call) error
}

// A Call is one invocation of a multiplexer: the agent's own, or one made by a shell command nested in it.
type Call struct {
	shell.Command
	// Shell parses the shell commands nested in the call.
	Shell shell.Reader
	// From is the pane whose shell the call is typed into, if any.
	From typing.Pane
	// Ancestry is the process ancestry of the calling agent's command. It is empty for [Grammar.Harmless].
	Ancestry []place.Process
}

// Grammars lists the grammars of all multiplexers, since a call to one may contain a call to another.
type Grammars []Grammar

// Named returns the grammar of a program, or nil.
func (all Grammars) Named(program string) Grammar {
	if i := slices.IndexFunc(all, func(g Grammar) bool { return g.Driver().Spec().Name == program }); i >= 0 {
		return all[i]
	}
	return nil
}

// Shell returns a shell script reader that looks for calls to these multiplexers.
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

// ErrNoProgram is wrapped in the error returned when the guard cannot run the real program.
var ErrNoProgram = errors.New("the guard cannot pass the call on")

// A Refusal reports a call that was not run. Its text is for the agent that
// made the call, and says what to do instead.
type Refusal struct{ Text string }

func (r *Refusal) Error() string { return r.Text }

// A Guard checks one call made by an agent.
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

// Check applies the policy to a plan and records the verdicts. It returns a [*Refusal] if the call must not run.
func (g *Guard) Check(plan typing.Plan) error { return g.enforce(g.checkPlan(plan, 0)) }

// CheckWithRetry is like [Guard.Check], but before refusing it checks a more precise plan, which costs more to make.
func (g *Guard) CheckWithRetry(plan typing.Plan, precise func() typing.Plan) error {
	rulings := g.checkPlan(plan, 0)
	if anyRefused(rulings) {
		rulings = g.checkPlan(precise(), 0)
	}
	return g.enforce(rulings)
}

// Refuses reports whether a plan would be refused. It records nothing.
func (g *Guard) Refuses(plan typing.Plan) bool { return anyRefused(g.checkPlan(plan, 0)) }

// Exec replaces this process with the real program.
func (g *Guard) Exec() error { return cannotRun(place.Exec(g.program, g.argv)) }

func cannotRun(err error) error { return fmt.Errorf("%w: %w", ErrNoProgram, err) }
