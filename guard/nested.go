package guard

import (
	"panetalk/guard/internal/shell"
	"panetalk/guard/internal/typing"
)

// readNested hands a command that another call would start to the grammar of
// its multiplexer. The pane is where it would run, if that is known.
func readNested(command shell.Command, from typing.Pane) typing.Plan {
	switch command.Program() {
	case from.Mux:
	}
	return typing.Plan{}
}
