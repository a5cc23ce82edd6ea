package store

import (
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

// ChainMemory is how long mail counts as the cause of what its reader sends, if no plugin reports the end of the reader's turn.
const ChainMemory = 10 * time.Minute

// An Activity is what an agent is doing now. It is never synced to disk, and is ignored once its process is gone.
type Activity struct {
	Process        place.ID     `json:"process"`
	Since          time.Time    `json:"since,omitzero"` // when State last changed; kept by UpdateActivity
	DialogQuestion string       `json:"asks,omitempty"` // what its dialog asks, while it waits. It is private
	State          string       `json:"state,omitempty"`
	AskedBy        string       `json:"asked_by,omitempty"` // set in a human turn
	PinnedTo       string       `json:"only,omitempty"`     // in a pinned turn (limited to the named recipients), their addresses
	Draft          bool         `json:"draft,omitempty"`    // in a pinned turn that may send nothing
	Hops           int          `json:"hops,omitempty"`     // of the mail that it last got
	HopsAt         clock.Moment `json:"hops_at,omitzero"`
	Tester         string       `json:"tester,omitempty"` // the tester's thread whose mail drives it
	TesterAt       clock.Moment `json:"tester_at,omitzero"`
	// Unprompted says that no prompt has come since the last turn definitely ended, so
	// this turn's last answer may be sent as an automatic reply.
	Unprompted bool `json:"unprompted,omitempty"`
	// Asking says that this turn is pinned by a sentence that asks, so automatic replies to its mail wake this agent.
	Asking bool `json:"asking,omitempty"`
	// FromWorker says that this turn has had mail from an agent that this one spawned.
	FromWorker bool `json:"from_worker,omitempty"`
	// TypingGrant is the token of the typing grants that end with this turn or, if the agent is idle, with the next.
	TypingGrant string `json:"typing_grant,omitempty"`
	// CommandOnly says that the last prompt was a command that the model never saw. Its turn does not use up TypingGrant.
	CommandOnly bool `json:"command_only,omitempty"`
}

// Activity returns what an agent is doing now.
func (h *Store) Activity(r *directory.Record) Activity {
	var now Activity
	if !r.IsAgent() || disk.ReadJSON(h.agentFile(r, "activity"), &now) != nil || now.Process != r.Process {
		return Activity{Process: r.Process}
	}
	return now
}

// ChainLength returns how many hops led to what the agent does now.
func (a Activity) ChainLength() int {
	if a.AskedBy != "" || a.Hops == 0 || (a.State != profile.Busy && a.HopsAt.OlderThan(ChainMemory)) {
		return 0
	}
	return a.Hops
}

// UpdateActivity changes an agent's activity, and writes nothing if that changes nothing.
func (h *Store) UpdateActivity(r *directory.Record, change func(*Activity)) error {
	changed := func() (before, after Activity) {
		before = h.Activity(r)
		after = before
		change(&after)
		after.Since = before.Since
		if after.State != before.State {
			after.Since = time.Now().UTC()
		}
		if after.State != profile.Waiting {
			after.DialogQuestion = ""
		}
		return before, after
	}
	if before, after := changed(); before == after {
		return nil
	}
	lock, err := disk.Acquire(h.agentFile(r, "activity.lock"), h.Timeout)
	if err == nil {
		defer lock.Release()
		before, after := changed()
		err = disk.Swap(h.agentFile(r, "activity"), disk.JSON(after))
		h.SetFlag(FlagWaiting, naming.MailboxName(r.Address), after.State == profile.Waiting)
		if before.State != after.State || before.DialogQuestion != after.DialogQuestion {
			h.Notifier().Notify()
		}
	}
	if err != nil {
		disk.Discard(h.agentFile(r, "activity")) // the turn must end even if that cannot be written
	}
	return h.Wrap(err)
}

// Working reports whether the agent is in a turn.
func (a Activity) Working() bool { return a.State == profile.Busy || a.State == profile.Waiting }
