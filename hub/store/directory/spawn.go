package directory

import (
	"panetalk/hub/clock"
	"panetalk/place"
)

// A Spawn says how an agent came to be started. It holds while that process lives.
type Spawn struct {
	Token   string       `json:"token"`
	Process place.ID     `json:"process,omitzero"`
	At      clock.Moment `json:"at,omitzero"`        // when it took its name
	Joined  bool         `json:"joined,omitempty"`   // the program has joined by itself
	ByAgent bool         `json:"by_agent,omitempty"` // it counts against the limit
	By      []string     `json:"by,omitempty"`       // the agents that led to it
	Roles   []string     `json:"roles,omitempty"`    // of the agents that led to it, whose denies bind it too
	Prompts []string     `json:"prompts,omitempty"`  // a digest of each argument, since any may be a prompt

	// Lead is the agent that spawned it. They are a team while LeadProcess and Process live.
	Lead        string   `json:"lead,omitempty"`
	LeadProcess place.ID `json:"lead_process,omitzero"`
}
