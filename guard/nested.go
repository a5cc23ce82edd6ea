package guard

import (
	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/mux/herdr"
	"panetalk/mux/herdr/herdrguard"
	"panetalk/mux/tmux"
	"panetalk/mux/tmux/tmuxguard"
	"panetalk/place"
)

// follow judges a call to a multiplexer that would be made from a pane.
func (p *policy) follow(command shell.Command, from typing.Pane, depth int) []ruling {
	plan := p.readNested(command, from)
	if !plan.Empty() && depth >= typing.MaxDepth {
		plan = typing.Plan{Strokes: []typing.Stroke{{Keys: typing.Unseen, Doubt: typing.TooDeep}}}
	}
	return p.judge(plan, depth+1)
}

// readNested hands a command that another call would start to the grammar of
// its multiplexer. The pane is where it would run, if that is known.
func (p *policy) readNested(command shell.Command, from typing.Pane) typing.Plan {
	switch command.Program() {
	case tmux.Name:
		if from.Mux != tmux.Name {
			from.Server = ""
		}
		if shellThere, err := place.Find(from.PID); err == nil {
			command.Dir = shell.Within(shellThere.Cwd(), command.Dir)
		}
		return tmuxguard.Nested(command, from.Server)
	case herdr.Name:
		return p.readHerdr(command, from)
	}
	return typing.Plan{}
}

// readHerdr is the grammar for a call of herdr that another call would start.
func (p *policy) readHerdr(command shell.Command, from typing.Pane) typing.Plan {
	call, types := herdrguard.Parse(command.Args[1:])
	if !types {
		return typing.Plan{}
	}
	if call.Streams {
		call.Keys = herdrguard.Input(command.Input)
	}
	return call.Plan(p.ancestry, from)
}
