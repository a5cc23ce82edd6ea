package guard

import (
	"time"

	"panetalk/guard/typing"
	"panetalk/place"
)

// A Hub supplies what the guard cannot learn from the process tree. It is asked only about calls that can type. A broken hub
// returns zero values, and the guard then relies on the process tree alone.
type Hub interface {
	// Settings returns the guard's section of the rules. It is called first, and Caller second.
	Settings() Settings
	// Caller returns the agent that this ancestry belongs to, if any.
	Caller(ancestry []place.Process) (Caller, bool)
	// Occupant returns the agent among a pane's processes. If a sandbox hides
	// them there are none, and it returns the one recorded as being in that pane.
	Occupant(pane place.Place, processes []place.Process) (Agent, bool)
	// RecentInput returns what earlier calls have left in a pane.
	RecentInput(pane place.Place) RecentInput
	// MayType reports whether a person has allowed the caller to type at an agent.
	MayType(to Agent) bool
	// SendAdvice returns what the caller should do to reach an agent, ending in a
	// command that will work.
	SendAdvice(to Agent) string
	// Record stores a verdict. It returns before any key is sent.
	Record(Verdict) error
	// RecordStart attributes the programs that a call starts to the caller.
	RecordStart(typing.Start)
}

// Settings is the guard's configuration. The zero value is the default.
type Settings struct {
	Off                 bool     // check nothing
	Warn                bool     // record and report a refusal, but let the keys through
	Trusted             []string // paths of programs and scripts that may type anywhere
	Agents              []string // more process names that count as agents
	RefuseDialogAnswers bool     // refuse Enter and single letters at another agent's dialog
}

// An Agent holds what is known about an agent. Without a hub it has no address.
type Agent struct {
	Address, Name, Harness string
	Place                  place.Place // where it is recorded as being
	Waiting                bool        // it shows a dialog
}

// A Caller is the agent that is making the call.
type Caller struct {
	Agent
	Process place.ID
}

// RecentInput is what earlier calls have left in a pane: see [Verdict].
type RecentInput struct {
	Draft             typing.Keys
	Launch            string
	Drafted, Launched time.Time
	Refused           time.Time // when words were last refused
}

// A Verdict is the guard's decision on the keys for one pane, or on a program
// that a call would start.
type Verdict struct {
	To   Agent       // zero if the pane has no agent
	Pane place.Place // its Pane is empty if that is not known
	// Shell is the pid of the pane's first process, if the keys make a shell there run a line. That line is attributed to the caller.
	Shell int
	// Anywhere is whether the keys may land in any pane of the server.
	Anywhere bool
	// Draft is the pane's unfinished line once they are typed, and Launch the harness that they start there, if any.
	Draft, Launch string
	// Text is what the keys print, with a line feed for each Enter.
	Text     string
	HasWords bool // the keys are free text: see [typing.Words]
	Refused  bool // nothing was typed
	Reason   string
	// InitialPrompts are the arguments of agents that the call starts, each of which
	// may become a prompt. An empty one stands for text that the call does not show.
	InitialPrompts []string
}
