package identity

import (
	"cmp"

	"panetalk/hub/clock"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// Update changes an agent's record under the agent list's lock, and stores it if it was only seen in a pane.
func Update(h *store.Store, r *directory.Record, change func(*directory.Record)) (*directory.Record, error) {
	lock, err := h.Agents.Lock(h.Timeout)
	if err != nil {
		return nil, h.Wrap(err)
	}
	defer lock.Release()
	amended := *cmp.Or(Local(h, r.Address), joinedSince(h, r), r)
	first := !amended.Stored()
	if first {
		amended.Joined = clock.Now()
	}
	change(&amended)
	claim := first && amended.Life() == place.Alive && !IsSharedDaemon(amended.Process) && h.Agents.ByProcess(amended.Process) == nil
	return &amended, h.Wrap(h.Agents.Save(&amended, claim))
}

// joinedSince returns the record of an agent that has joined since it was seen in a pane as r. Nothing would read r's own mailbox.
func joinedSince(h *store.Store, r *directory.Record) *directory.Record {
	if r.Address != ProcessAddress(r.Harness, r.Process) {
		return nil
	}
	if joined := h.Agents.ByProcess(r.Process); joined != nil && joined.Stored() {
		return joined
	}
	return nil
}

// EnsureRecord stores an agent that was only seen in a pane, so that mail and rules have a record to go by.
func EnsureRecord(h *store.Store, r *directory.Record) (*directory.Record, error) {
	if !r.IsAgent() || r.Stored() || r.IsRemote() {
		return r, nil
	}
	where := r.Place
	if where.Cwd == "" && r.Life() == place.Alive && !IsSharedDaemon(r.Process) {
		where = Locate(h, place.Ancestry(r.Process.PID))
	}
	return Update(h, r, func(current *directory.Record) {
		if current.Address == r.Address {
			current.Place = where
		}
	})
}

// Locate returns the place of the first process of an ancestry.
func Locate(h *store.Store, ancestry []place.Process) place.Place {
	where := muxes.All.Locate(ancestry)
	where.Machine = h.Machine()
	return where
}
