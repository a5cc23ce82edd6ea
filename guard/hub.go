package guard

import (
	"time"

	"panetalk/place"
)

// A Hub is what the guard needs to know beyond the process tree. It is asked
// only about calls that can type. One that is broken answers with zero values,
// and the guard goes by the process tree alone.
type Hub interface {
	// Settings returns the guard's table of the rules. It is asked first, and
	// Caller second.
	Settings() Settings
	// Caller returns the agent that this ancestry belongs to, if any.
	Caller(ancestry []place.Process) (Caller, bool)
	// Occupant returns the agent among a pane's processes. If a sandbox hides
	// them there are none, and it returns the one recorded as being in that pane.
	Occupant(pane place.Place, processes []place.Process) (Agent, bool)
	// LastRefusal returns when words were last refused for a pane.
	LastRefusal(pane place.Place) time.Time
	// MayType reports whether a person has allowed the caller to type at an agent.
	MayType(to Agent) bool
	// Instead returns what the caller should do to reach an agent, ending in a
	// command that will work.
	Instead(to Agent) string
	// Record notes a verdict. It returns before any key is sent.
	Record(Verdict)
}

// Settings is how a person has set the guard. The zero value is the default.
type Settings struct {
	Off       bool     // judge nothing
	Warn      bool     // record and report a refusal, but let the keys through
	Trusted   []string // paths of programs and scripts that may type anywhere
	Agents    []string // more process names that count as agents
	NoAnswers bool     // refuse Enter and single letters at another agent's dialog
}

// An Agent is as much as is known of one. Without a hub it has no address.
type Agent struct {
	Address, Name, Harness string
	Place                  place.Place // where it is recorded as being
	Waiting                bool        // it shows a dialog
}

// A Caller is the agent that is making the call.
type Caller struct {
	Agent
	// PID is its process. If that is none of the call's ancestors, the guard
	// goes by its recorded place.
	PID int
}

// A Verdict is the guard's decision on the keys for one pane, or on a program
// that a call would start.
type Verdict struct {
	To   Agent       // zero if the pane has no agent
	Pane place.Place // its Pane is empty if that is not known
	// Text is what the keys print, with a line feed for each Enter.
	Text    string
	Words   bool // the keys are more than a repair
	Refused bool // nothing was typed
	Reason  string
	// Openings are the arguments of agents that the call starts, each of which
	// may become a prompt. An empty one stands for text that the call does not show.
	Openings []string
}
