package guard

import (
	"panetalk/guard/internal/shell"
	"panetalk/guard/internal/tmux"
	"panetalk/guard/internal/typing"
	"panetalk/place"
)

// readNested hands a command that another call would start to the grammar of
// its multiplexer. The pane is where it would run, if that is known.
func readNested(command shell.Command, from typing.Pane) typing.Plan {
	socket := ""
	if from.Mux == command.Program() {
		socket = from.Server
	}
	switch command.Program() {
	case place.Tmux:
		return tmux.Nested(command, socket)
	}
	return typing.Plan{}
}
