// Package typing describes what a multiplexer command would do: which keys go to which pane, and which
// programs start. Each multiplexer's parser produces a [Plan], and package guard checks it. This package has
// no policy, and knows no specific multiplexer.
package typing

import "panetalk/place"

// MaxDepth is how many levels of commands inside commands are followed.
const MaxDepth = 16

// A Plan is all that one call would type and start.
type Plan struct {
	Inputs []PaneInput
	// Launches are the programs that the call has a server start, except those that the grammar has already analysed itself.
	Launches []Launch
	// InitialPrompts are the possible initial prompts of agents that the call starts.
	InitialPrompts []Keys
	// Starts are the panes, popups and jobs that it opens, which are attributed to the calling agent.
	Starts []Start
}

// A Start groups the commands that a call has a server run in the same way: in a pane, in a popup or as a job.
type Start struct {
	Mux            string
	Commands       [][]string // those visible in the call; a pane may have none
	Job            bool       // they run with no terminal
	UsesServerPATH bool       // they get a terminal, and not the caller's PATH
	Deferred       bool       // they may start long after the call
}

// A Launch is a program that a server would start.
type Launch struct {
	Args []string
	// PassesForPerson is whether it would be mistaken for a person's command: it gets a terminal, and its arguments do not come from
	// a person's answer to a prompt.
	PassesForPerson bool
	// ByKey is whether a person's key starts it, and Guessed whether it is only named among another program's arguments.
	ByKey, Guessed bool
}

// Empty reports whether the plan has nothing to check.
func (p Plan) Empty() bool {
	return len(p.Inputs)+len(p.Launches)+len(p.InitialPrompts)+len(p.Starts) == 0
}

// A PaneInput is a sequence of keys for one pane. A target that does not exist gets no PaneInput, so that the
// multiplexer reports its own error.
type PaneInput struct {
	Keys Keys
	Pane Pane
	// UnresolvedReason says why the pane is not known. Pane then names only the server.
	UnresolvedReason string
	// IndirectReason says why the keys may land in this pane, if the call does not name it.
	IndirectReason string
	// Group separates keys that are not typed together, such as those of two key bindings. The policy joins
	// the keys for each pane within a group.
	Group int
	// Deferred is whether a hook or a key binding types them, and not the call itself.
	Deferred bool
	// ByKey is whether they are bound to a person's key, and go to a pane that depends on where that person is.
	ByKey bool
}

// A Pane is where keys land.
type Pane struct {
	// Place has at least Mux, Server (the socket) and Pane (its current id).
	place.Place
	// PID is the pane's first process: 0 if it has none yet, or if this process
	// cannot see it.
	PID int
	// RootPIDs are processes of which one is an ancestor of everything in the
	// server's panes: the server itself, or each pane's first process. It is
	// empty if they are not known.
	RootPIDs []int
	// Agent is the multiplexer's own name for an agent that it sees there.
	Agent string
	// Waiting is whether the multiplexer reports that the agent shows a dialog.
	Waiting bool
	// Starts lists, as argv, the programs that run there by the time the keys
	// arrive, where the process tree cannot show them.
	Starts [][]string
}

// TooDeep is the UnresolvedReason of a call that exceeds [MaxDepth].
const TooDeep = "its commands are nested deeper than the limit of 16 levels"

// CombinedInputs joins the keys that go to the same pane in the same group.
func (p Plan) CombinedInputs() []PaneInput {
	type destination struct {
		server, pane string
		group        int
	}
	var combined []PaneInput
	var keys [][]byte
	seen := map[destination]int{}
	for _, input := range p.Inputs {
		to := destination{input.Pane.Server, input.Pane.Pane, input.Group}
		at, found := seen[to]
		if !found {
			at, seen[to] = len(combined), len(combined)
			combined, keys = append(combined, input), append(keys, nil)
		}
		keys[at] = append(keys[at], input.Keys...)
		if len(input.Pane.Starts) > 0 {
			combined[at].Pane = input.Pane
		}
	}
	for i := range combined {
		combined[i].Keys = Keys(keys[i])
		// Keys that may land anywhere may land after those for any known pane.
		if at, found := seen[destination{combined[i].Pane.Server, "", combined[i].Group}]; found && at != i {
			combined[i].Keys += Keys(keys[at])
		}
	}
	return combined
}
