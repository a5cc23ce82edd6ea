package herdrguard

import (
	"os"

	"panetalk/guard"
	"panetalk/guard/typing"
	"panetalk/mux"
	"panetalk/mux/herdr"
)

// Grammar is the guard's grammar for herdr.
type Grammar struct{}

// Driver implements [guard.Grammar].
func (Grammar) Driver() mux.Driver { return herdr.Driver{} }

// PrivateServer implements [guard.Grammar].
func (Grammar) PrivateServer() string { return "herdr --session NAME" }

// Harmless implements [guard.Grammar].
func (Grammar) Harmless(call guard.Call) bool {
	_, types := Parse(call.Args[1:])
	return !types
}

// Plan implements [guard.Grammar].
func (Grammar) Plan(call guard.Call) typing.Plan {
	parsed, types := Parse(call.Args[1:])
	if !types {
		return typing.Plan{}
	}
	if parsed.Streams {
		parsed.Keys = Input(call.Input)
	}
	return parsed.Plan(call)
}

// Run implements [guard.StdinRunner]. The keys of `terminal session control` come on standard input.
func (Grammar) Run(g *guard.Guard, call guard.Call) error {
	parsed, _ := Parse(call.Args[1:])
	plan := parsed.Plan(call)
	if parsed.Streams && !plan.Empty() && g.GuardsServer(plan.Inputs[0].Pane) {
		s := stream{guard: g, call: call, parsed: parsed.Pinned(plan.Inputs[0].Pane), lines: readLines(os.Stdin)}
		return s.run(g.Refuses(plan))
	}
	if err := g.Check(plan); err != nil {
		return err
	}
	return g.Exec()
}
