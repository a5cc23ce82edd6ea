package directory

import (
	"slices"

	"panetalk/hub/clock"
	"panetalk/hub/naming"
)

// ScriptHarness is the harness of any program that is not a known one.
const ScriptHarness = "script"

func (r *Record) IsAgent() bool { return naming.Kind(r.Address) == naming.Agent }

func (r *Record) IsPerson() bool { return naming.Kind(r.Address) == naming.Human }

func (r *Record) Able(ability string) bool { return slices.Contains(r.Can, ability) }

// Owns reports whether an address's mail is r's.
func (r *Record) Owns(address string) bool {
	return naming.Box(address) == naming.Box(r.Address) || slices.Contains(r.Former, address)
}

func (r *Record) Stored() bool { return r.Joined != clock.Moment{} }

func (r *Record) IsRemote() bool { return r.Peer != "" }

func (r *Record) IsTester() bool { return naming.Kind(r.Address) == naming.Tester }
