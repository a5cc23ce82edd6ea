// Package typing holds what a grammar hands to the policy: these keys go to
// that pane. It has no verdicts, and knows no multiplexer.
package typing

import "panetalk/place"

// MaxDepth is how many levels of commands inside commands are followed.
const MaxDepth = 16

// A Plan is all that one call would type and start.
type Plan struct {
	Inputs []PaneInput
	// Launches are the programs that the call has a server start,
	// less those that the grammar has already followed itself.
	Launches []Launch
	// InitialPrompts may be first prompts for agents that the call starts.
	InitialPrompts []Keys
	// Starts are the panes, popups and jobs that it opens, which are to count as the calling agent.
	Starts []Start
}

// A Start is all that a call has a server run in one way.
type Start struct {
	Mux      string
	Commands [][]string // each that the call shows; a pane may have none
	Job      bool       // they run with no terminal
	Popup    bool       // they get a terminal, and not the caller's PATH
	Deferred bool       // they may start long after the call
}

// A Launch is a program that a server would start.
type Launch struct {
	Args []string
	// LooksLikeUser is whether it would pass for a person's: it gets a terminal, and no
	// person's answer fills in its arguments.
	LooksLikeUser bool
	// ByKey is whether a person's key starts it, and Guessed whether it is only named among another program's arguments.
	ByKey, Guessed bool
}

// Empty reports whether there is nothing in the plan to judge.
func (p Plan) Empty() bool {
	return len(p.Inputs)+len(p.Launches)+len(p.InitialPrompts)+len(p.Starts) == 0
}

// A PaneInput is some keys on their way to one pane. A target that does not exist
// gets no stroke, so that the multiplexer reports it in its own words.
type PaneInput struct {
	Keys Keys
	Pane Pane
	// UnresolvedReason says why the pane is not known. Pane then names only the server.
	UnresolvedReason string
	// IndirectReason says why the keys may land in this pane, if the call does not name it.
	IndirectReason string
	// Group sets apart keys that are not typed in the same go, such as those of
	// two bindings. The policy joins the keys of each pane within a group.
	Group int
	// Deferred is whether a hook or a key binding types them, and not the call itself.
	Deferred bool
	// ByKey is whether they are bound to a person's key, and go to a pane that depends on where that person is.
	ByKey bool
}

// A Pane is where keys land.
type Pane struct {
	// Place has at least Mux, Server (the socket) and Pane (the id of today).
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

// TooDeep is the doubt of a call that goes past [MaxDepth].
const TooDeep = "its commands are nested deeper than the limit of 16 levels"

// CombinedInputs joins the keys that go to one pane in one go.
func (p Plan) CombinedInputs() []PaneInput {
	type destination struct {
		server, pane string
		group        int
	}
	var combined []PaneInput
	var keys [][]byte
	seen := map[destination]int{}
	for _, stroke := range p.Inputs {
		to := destination{stroke.Pane.Server, stroke.Pane.Pane, stroke.Group}
		at, found := seen[to]
		if !found {
			at, seen[to] = len(combined), len(combined)
			combined, keys = append(combined, stroke), append(keys, nil)
		}
		keys[at] = append(keys[at], stroke.Keys...)
		if len(stroke.Pane.Starts) > 0 {
			combined[at].Pane = stroke.Pane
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
