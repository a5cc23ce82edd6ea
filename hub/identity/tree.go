package identity

import (
	"panetalk/harness"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// NearestAgent returns the first agent in an ancestry. If a shared daemon comes first, it returns
// that instead, since the daemon's ancestors say nothing about the caller.
func NearestAgent(h *store.Store, ancestry []place.Process) (agent *directory.Record, shared place.Process) {
	more := h.Rules().Guard.Agents
	for i, process := range ancestry {
		if harness.IsSharedDaemon(process) {
			return nil, process
		}
		if r := h.Agents.ByProcess(process.ID); r != nil {
			return h.Agents.Follow(restrictIfRecordLost(r)), shared
		}
		if harness.Of(process, more...) == "" {
			continue
		}
		if harnesses := harness.Agents(ancestry[i:], more...); len(harnesses) > 0 && process.ID == harnesses[0].ID {
			if wrapper := WrapperOf(h, ancestry[i+1:], harnesses[1:]); wrapper != nil && wrapper.MovedTo == "" {
				return wrapper, shared
			}
			if r := recordedAs(h, process); r != nil { // seen from outside its container
				return h.Agents.Follow(r), shared
			}
			r := unjoined(h, process)
			InheritFromStarter(h, r, StarterOf(h, ancestry[i:]))
			return r, shared
		}
	}
	return nil, shared
}

// restrictIfRecordLost stops a conversation whose record is lost from sending outside a human turn, as an agent with no plugin may.
func restrictIfRecordLost(r *directory.Record) *directory.Record {
	if !r.Stored() && harness.Lookup(r.Harness).Plugin && r.Address != ProcessAddress(r.Harness, r.Process) {
		r.Can = []string{profile.CanTurns}
	}
	return r
}

// WrapperOf returns the record of the program that `run` started, if it is the
// nearest agent among a harness's ancestors.
func WrapperOf(h *store.Store, above, harnesses []place.Process) *directory.Record {
	for _, process := range above {
		if len(harnesses) > 0 && process.ID == harnesses[0].ID {
			break
		}
		if r := h.Agents.ByProcess(process.ID); r != nil {
			if r.StartedByRun {
				return r
			}
			break
		}
	}
	return nil
}

// unjoined returns the record of a harness that has not joined. It is stored once it sends or gets mail.
func unjoined(h *store.Store, process place.Process) *directory.Record {
	name := harness.Of(process, h.Rules().Guard.Agents...)
	return &directory.Record{
		Address: ProcessAddress(name, process.ID), Harness: name, Process: process.ID,
		Place: place.Place{Machine: h.Machine()},
	}
}

// AgentInPane returns the agent among a pane's processes, which come parents first.
// One in a container may have no address.
func AgentInPane(h *store.Store, processes []place.Process) (profile.Agent, bool) {
	if harnesses := harness.Agents(processes, h.Rules().Guard.Agents...); len(harnesses) > 0 {
		if r, _ := NearestAgent(h, place.Ancestry(harnesses[0].PID)); r != nil {
			return Describe(h, r), true
		}
	}
	for _, process := range processes {
		if r := recordedAs(h, process); r != nil {
			return Describe(h, h.Agents.Follow(r)), true
		}
	}
	return behindClient(h, processes)
}
