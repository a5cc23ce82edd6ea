package guard

import (
	"panetalk/guard/internal/shell"
	"panetalk/guard/internal/tmux"
	"panetalk/guard/internal/typing"
	"panetalk/place"
)

// readNested hands a command that another call would start to the grammar of
// its multiplexer. The pane is where it would run, if that is known.
func (p *policy) readNested(command shell.Command, from typing.Pane) typing.Plan {
	switch command.Program() {
	case place.Tmux:
		if from.Mux != place.Tmux {
			from.Server = ""
		}
		if shellThere, err := place.Find(from.PID); err == nil {
			command.Dir = shell.Within(shellThere.Cwd(), command.Dir)
		}
		return tmux.Nested(command, from.Server)
	case place.Herdr:
		return p.readHerdr(command, from)
	}
	return typing.Plan{}
}
