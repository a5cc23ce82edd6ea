package directory

import (
	"slices"

	"panetalk/hub/clock"
	"panetalk/hub/naming"
)

// ScriptHarness is the harness of any program that is not a known one.
const ScriptHarness = "script"

// IsAgent reports whether r is an agent.
func (r *Record) IsAgent() bool { return naming.Kind(r.Address) == naming.Agent }

// IsPerson reports whether r is the person.
func (r *Record) IsPerson() bool { return naming.Kind(r.Address) == naming.Human }

// HasAbility reports whether the agent's harness can do something.
func (r *Record) HasAbility(ability string) bool { return slices.Contains(r.Can, ability) }

// Owns reports whether an address's mail is r's.
func (r *Record) Owns(address string) bool {
	return naming.Box(address) == naming.Box(r.Address) || slices.Contains(r.Former, address)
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
