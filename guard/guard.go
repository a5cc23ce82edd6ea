// Package guard keeps an agent's words out of other agents' panes.
//
// A program that stands first on an agent's PATH under a multiplexer's name
// calls the function of that name, such as [Tmux]. That replaces the process
// with the real multiplexer, or returns a [*Refusal] that says what to run
// instead. One policy judges every multiplexer; a grammar for each only works
// out which keys would go to which pane.
//
// It is a guardrail for well-meaning agents, not a wall: the same user can call
// the real program by its path.
package guard

import (
	"errors"
	"fmt"

	"panetalk/place"
)

// ErrNoProgram is in the error of a guard that has no real program to run.
var ErrNoProgram = errors.New("the guard cannot pass the call on")

// A Refusal reports a call that was not run. Its text is for the agent that
// made the call, and says what to do instead.
type Refusal struct{ text string }

func (r *Refusal) Error() string { return r.text }

// become replaces this process with the real program.
func become(name string, argv []string) error { return cannotRun(place.Exec(name, argv)) }

func cannotRun(err error) error { return fmt.Errorf("%w: %w", ErrNoProgram, err) }
