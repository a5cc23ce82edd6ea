package hub

import (
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/place"
)

// Flags are entries in folders of their own, so that counting them reads nothing else.
const (
	flagWaiting  = "waiting"  // an agent's mailbox, while it shows a dialog
	flagStuck    = "stuck"    // a message's id
	flagApproval = "approval" // a pair that a person is asked about
)

// A Status counts what needs the person.
type Status struct {
	Unread    int `json:"unread"`    // messages for the human
	Stuck     int `json:"stuck"`     // messages that agents should have read by now
	Waiting   int `json:"waiting"`   // agents at a dialog
	Approvals int `json:"approvals"` // first contacts to decide
}

// Status is cheap enough for a status bar: it asks no multiplexer, and checks
// the life only of agents that are recorded as waiting.
func (h *Hub) Status() Status {
	h.glance()
	status := Status{
		Unread: h.waitingCount(&record{Address: ident.Human + "://"}),
		Stuck:  len(h.flagged(flagStuck)), Approvals: len(h.flagged(flagApproval)),
	}
	for _, box := range h.flagged(flagWaiting) {
		if r, err := h.agents.Read(box); err == nil && r.Life() != place.Dead && (h.activity(r).State == Waiting || h.state(r) == Waiting) {
			status.Waiting++
		} else if err != nil || r.Life() == place.Dead {
			h.flag(flagWaiting, box, false)
		}
	}
	return status
}

// flag raises or lowers a flag. Like every count, it may lag.
func (h *Hub) flag(kind, name string, up bool) {
	if up {
		_ = disk.Point(h.file("flags", kind, name), name)
	} else {
		disk.Discard(h.file("flags", kind, name))
	}
}

func (h *Hub) flagged(kind string) []string {
	names, _ := disk.Names(h.file("flags", kind))
	return names
}
