// Package profile describes an agent as users see it: its entry in the roster, its states and its abilities.
package profile

import (
	"cmp"
	"time"

	"panetalk/internal/textutil"
	"panetalk/resolve"
)

// An Agent is an entry of the roster. [identity.Caller.Where] uses it for people and scripts too.
type Agent struct {
	resolve.Agent
	Where   string   `json:"place"`   // the place, as people read it
	Guarded bool     `json:"guarded"` // the guards are first on its PATH
	Can     []string `json:"can"`     // what its harness can do: see [plugin.Attachment]
	Paused  bool     `json:"paused"`
	Mail    int      `json:"mail"` // messages waiting for it; counted by the roster alone
	PID     int      `json:"pid"`  // 0 if it has no process on this machine
	// Since is when it entered its state. It is zero for an agent that is offline, or if that is not known.
	Since time.Time `json:"since,omitzero"`
	// Files are the real paths of the files that it last edited, the latest first. The roster alone lists them.
	Files []string `json:"files"`
}

// The states of an agent.
const (
	Idle    = "idle"
	Busy    = "busy"
	Waiting = "waiting" // at a dialog
	Offline = "offline"
	Unknown = "unknown" // its process cannot be checked, or no plugin reports what it does
)

// What a harness can do.
const (
	CanWake      = "wake"
	CanSteer     = "steer"
	CanInterrupt = "interrupt"
	CanRead      = "read"  // it can prove that a model call completed with a message
	CanTurns     = "turns" // it can tell a person's prompt from any other
)

// Label returns the agent's short display name, safe to show.
func (a Agent) Label() string {
	return textutil.Escape(cmp.Or(a.Name, a.Role, a.WindowName, a.Address))
}
