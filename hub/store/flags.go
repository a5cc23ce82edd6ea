package store

import "panetalk/hub/store/disk"

// Flags are entries in folders of their own, so that counting them reads nothing else.
const (
	FlagWaiting    = "waiting"  // an agent's mailbox, while it shows a dialog
	FlagStuck      = "stuck"    // a message's id
	FlagApproval   = "approval" // a pair that a person is asked about
	FlagStalled    = "stalled"  // an agent's mailbox, while it has a [Store.StallFile]
	FlagTurn       = "turn"     // an agent's mailbox, while it has a [Store.TurnFile]
	FlagUnrecorded = "unnoted"  // a message for which that file had no room
)

// SetFlag sets or clears a flag. Like every count, it may lag.
func (h *Store) SetFlag(kind, name string, up bool) {
	if up {
		_ = disk.WriteSymlink(h.file("flags", kind, name), name)
	} else {
		disk.Discard(h.file("flags", kind, name))
	}
}

// Flagged returns the names that have a flag of a kind.
func (h *Store) Flagged(kind string) []string {
	names, _ := disk.Names(h.file("flags", kind))
	return names
}

// FlagCount counts the names that [Store.Flagged] returns.
func (h *Store) FlagCount(kind string) int {
	dir := h.file("flags", kind)
	return h.countIn(dir, func() (int, error) {
		names, err := disk.Names(dir)
		return len(names), err
	})
}
