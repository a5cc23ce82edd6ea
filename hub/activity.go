package hub

import (
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/place"
)

// chainMemory is how long mail counts as the cause of what its reader sends,
// where no plugin says that the reader has come to rest.
const chainMemory = 10 * time.Minute

// An activity is what an agent is doing now. It is never synced, and is void
// once its process is gone.
type activity struct {
	Process  place.ID     `json:"process"`
	State    string       `json:"state,omitempty"`
	AskedBy  string       `json:"asked_by,omitempty"` // set in a human turn
	Only     string       `json:"only,omitempty"`     // in a pinned turn, the addresses that it may write to
	Draft    bool         `json:"draft,omitempty"`    // in a pinned turn that may send nothing
	Hops     int          `json:"hops,omitempty"`     // of the mail that it last got
	HopsAt   clock.Moment `json:"hops_at,omitzero"`
	Tester   string       `json:"tester,omitempty"` // the tester's thread whose mail drives it
	TesterAt clock.Moment `json:"tester_at,omitzero"`
	// TypingGrant is the token of the grants to type that end with this turn, or at rest with the next.
	TypingGrant string `json:"typing_grant,omitempty"`
}

func (h *Hub) activityFile(r *record) string { return h.mail.BoxFile(ident.Box(r.Address), "activity") }

func (h *Hub) activity(r *record) activity {
	var now activity
	if !isAgent(r) || disk.ReadJSON(h.activityFile(r), &now) != nil || now.Process != r.Process {
		return activity{Process: r.Process}
	}
	return now
}

// chain returns how many hops led to what the agent does now.
func (a activity) chain() int {
	if a.AskedBy != "" || a.Hops == 0 || (a.State != Busy && a.HopsAt.Past(chainMemory)) {
		return 0
	}
	return a.Hops
}

// act changes an agent's activity, and writes nothing if that changes nothing.
func (h *Hub) act(r *record, change func(*activity)) error {
	changed := func() (before, after activity) {
		before = h.activity(r)
		after = before
		change(&after)
		return before, after
	}
	if before, after := changed(); before == after {
		return nil
	}
	lock, err := disk.Acquire(h.activityFile(r)+".lock", h.patience)
	if err == nil {
		defer lock.Release()
		before, after := changed()
		err = disk.Swap(h.activityFile(r), disk.JSON(after))
		h.flag(flagWaiting, ident.Box(r.Address), after.State == Waiting)
		if before.State != after.State {
			h.bell().Ring()
		}
	}
	if err != nil {
		disk.Discard(h.activityFile(r)) // a turn that cannot be ended in writing still ends
	}
	return h.fault(err)
}
