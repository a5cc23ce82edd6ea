package directory

import (
	"slices"

	"panetalk/hub/clock"
	"panetalk/hub/naming"
	"panetalk/place"
)

// ScriptHarness is the harness of any program that is not a known one.
const ScriptHarness = "script"

// A Record is the persistent state of an agent.
type Record struct {
	Address      string       `json:"address"`
	Harness      string       `json:"harness"`
	Name         string       `json:"name,omitempty"`
	Role         string       `json:"role,omitempty"`
	GivenRole    string       `json:"given_role,omitempty"`   // the last one that a person gave
	Conversation string       `json:"conversation,omitempty"` // the harness's id; set once a plugin has joined
	Process      place.ID     `json:"process,omitzero"`       // zero once no process holds the address
	Place        place.Place  `json:"place"`
	Can          []string     `json:"can,omitempty"`
	Guarded      bool         `json:"guarded,omitempty"`
	Joined       clock.Moment `json:"joined"`
	StartedByRun bool         `json:"wraps,omitempty"`  // `run` started it, so a harness that it starts is this agent
	Parent       string       `json:"within,omitempty"` // the agent whose shell started it, and whose rules it is under
	Spawn        Spawn        `json:"spawn,omitzero"`
	Former       []string     `json:"former,omitempty"`   // addresses that it had before its plugin joined
	MovedTo      string       `json:"moved_to,omitempty"` // set on each of those
	Peer         string       `json:"peer,omitempty"`     // the linked machine that it is on; "" is this one
	Mirror       Mirror       `json:"mirror,omitzero"`    // in the place of a process, for one with a Peer

	// BoundRoles are roles whose denies always apply to it: the role that its starter gave it, and its starters' own.
	BoundRoles []string `json:"bound_roles,omitempty"`
	// Starters are the agents that started it, directly or not, by any means. A person's deny of any of them applies to it.
	Starters []string `json:"starters,omitempty"`
	// Flags are those that its harness was started with, as [harness.Spec.Flags] keeps them.
	Flags []string `json:"flags,omitempty"`
	// ReplacedBy is the conversation that replaced this one in its process, until this one is resumed.
	ReplacedBy string `json:"replaced_by,omitempty"`
	// Stopped says that `stop` ended it, until it is resumed.
	Stopped bool `json:"stopped,omitempty"`
	// AnswersQueries says, for an agent with a Peer, that its machine answers queries about it.
	AnswersQueries bool `json:"queries,omitempty"`

	directory Directory // that it was read from
}

// AnyRole in [Record.BoundRoles] stands for roles that have been lost, so every deny applies.
const AnyRole = "*"

// Addresses lists the addresses whose mail is this agent's, oldest first.
func (r *Record) Addresses() []string { return append(slices.Clone(r.Former), r.Address) }

// Life says whether a process holds the address.
func (r *Record) Life() place.Liveness {
	if r.Peer != "" {
		return r.Mirror.life()
	}
	if r.Process == (place.ID{}) {
		return place.Dead
	}
	return r.directory.Life(r.Process)
}

// IsAgent reports whether r is an agent.
func (r *Record) IsAgent() bool { return naming.Kind(r.Address) == naming.Agent }

// IsPerson reports whether r is the person.
func (r *Record) IsPerson() bool { return naming.Kind(r.Address) == naming.Human }

// HasAbility reports whether the agent's harness can do something.
func (r *Record) HasAbility(ability string) bool { return slices.Contains(r.Can, ability) }

// Owns reports whether an address's mail is r's.
func (r *Record) Owns(address string) bool {
	return naming.MailboxName(address) == naming.MailboxName(r.Address) || slices.Contains(r.Former, address)
}

// Stored reports whether the record has been saved.
func (r *Record) Stored() bool { return r.Joined != clock.Moment{} }

// IsRemote reports whether r is on a linked machine.
func (r *Record) IsRemote() bool { return r.Peer != "" }

// IsTester reports whether r is the tester.
func (r *Record) IsTester() bool { return naming.Kind(r.Address) == naming.Tester }

// Distinct returns the first record of each address, in order.
func Distinct(records []*Record) []*Record {
	seen := map[string]bool{}
	return slices.DeleteFunc(records, func(r *Record) bool {
		repeat := seen[r.Address]
		seen[r.Address] = true
		return repeat
	})
}

// A Spawn says how an agent was spawned. It is valid while that process lives.
type Spawn struct {
	Token   string       `json:"token"`
	Process place.ID     `json:"process,omitzero"`
	At      clock.Moment `json:"at,omitzero"`        // when it took its name
	Joined  bool         `json:"joined,omitempty"`   // the program has joined by itself
	ByAgent bool         `json:"by_agent,omitempty"` // it counts against the limit
	By      []string     `json:"by,omitempty"`       // the agents that started it, directly or not
	Roles   []string     `json:"roles,omitempty"`    // of those agents, whose denies apply to it too
	Prompts []string     `json:"prompts,omitempty"`  // a digest of each argument, since any may be a prompt

	// Lead is the agent that spawned it. They are a team while LeadProcess and Process live.
	Lead        string   `json:"lead,omitempty"`
	LeadProcess place.ID `json:"lead_process,omitzero"`
}
