package turns

import (
	"slices"
	"strings"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

// InstructionLifetime is how long a message that a person asked for may wait for its condition.
const InstructionLifetime = 48 * time.Hour

// A Pin limits a model to the recipients that its user named in a /talk sentence.
type Pin struct {
	To []string // addresses; with none the turn is an ordinary one
	// Draft means that nothing may be sent in the turn.
	Draft bool
	// SendRequested means that the person definitely asked for a message. If it has to wait past
	// the turn's end, the model may still send it: once to each recipient.
	SendRequested bool
	// Asks means that the sentence asks them, so their automatic replies wake this agent.
	Asks bool
}

// SetPin limits an agent to the named recipients. Until its turn ends or its user types again, neither
// it nor a program that it runs can write to any other agent, or start one.
func SetPin(h *store.Store, r *directory.Record, pin Pin) error {
	err := h.UpdateActivity(r, func(a *store.Activity) {
		a.PinnedTo, a.Draft, a.Asking = strings.Join(pin.To, " "), pin.Draft, pin.Asks
	})
	if err != nil {
		return err
	}
	// What the person says last about a recipient replaces what they said before.
	return ChangePendingInstructions(h, r, func(all []PendingInstruction) []PendingInstruction {
		all = slices.DeleteFunc(all, func(d PendingInstruction) bool { return slices.Contains(pin.To, d.To) })
		for _, address := range pin.To {
			if pin.SendRequested && !pin.Draft {
				all = append(all, PendingInstruction{To: address, Since: clock.Now(), Process: r.Process, Asks: pin.Asks})
			}
		}
		return all
	})
}

// CheckNamedRecipient returns why a pin forbids a sender to write to a recipient, or nil. It applies to
// replies too, and to the programs that the pinned agent has started.
func CheckNamedRecipient(h *store.Store, from, to *directory.Record) *errs.Error {
	for _, r := range []*directory.Record{from, identity.ParentOrSelf(h, from)} {
		now := h.Activity(r)
		pinned := slices.ContainsFunc(strings.Fields(now.PinnedTo), func(address string) bool { return to.Owns(address) })
		switch {
		case now.Draft:
			return errs.DraftOnly.New(
				"nothing was sent: your user asked to see a draft first, so show it in your answer and wait for their approval")
		case now.PinnedTo != "" && !pinned && !to.IsPerson():
			return errs.OtherRecipient.New(
				"nothing was sent: in this turn you may write only to %s, whom your user named. If %s should hear something, "+
					"tell your user",
				now.PinnedTo, identity.Label(h, to))
		}
	}
	return nil
}

// A PendingInstruction permits one message that a person asked for, and that the model has not sent yet.
// It outlasts the turn, so that the model can wait for a job or for mail, but not a restart.
type PendingInstruction struct {
	To      string       `json:"to"`
	Since   clock.Moment `json:"since"`
	Process place.ID     `json:"process"`
	Asks    bool         `json:"asks,omitempty"`
}

func pendingInstructions(h *store.Store, from *directory.Record) (all []PendingInstruction) {
	if !from.HasAbility(profile.CanTurns) || disk.ReadJSON(h.PendingInstructionsFile(from), &all) != nil {
		return nil
	}
	return slices.DeleteFunc(all, func(d PendingInstruction) bool {
		return d.Process != from.Process || d.Since.OlderThan(InstructionLifetime)
	})
}

// HasPendingInstruction reports whether a person's instruction to write to a recipient is still open.
func HasPendingInstruction(h *store.Store, from, to *directory.Record) bool {
	return slices.ContainsFunc(pendingInstructions(h, from), func(d PendingInstruction) bool { return to.Owns(d.To) })
}

// IsAsking reports whether a person's sentence has told an agent to ask a recipient, in this turn or for a later one.
func IsAsking(h *store.Store, from, to *directory.Record) bool {
	return h.Activity(from).Asking || slices.ContainsFunc(pendingInstructions(h, from), func(d PendingInstruction) bool { return d.Asks && to.Owns(d.To) })
}

// ChangePendingInstructions changes a sender's pending instructions under its lock.
func ChangePendingInstructions(h *store.Store, from *directory.Record, change func([]PendingInstruction) []PendingInstruction) error {
	lock, err := h.LockSender(from)
	if err != nil {
		return h.Wrap(err)
	}
	defer lock.Release()
	before := pendingInstructions(h, from)
	after := change(slices.Clone(before))
	if len(before)+len(after) == 0 {
		return nil
	}
	return h.Wrap(disk.Write(h.PendingInstructionsFile(from), disk.JSON(after)))
}

// DropPendingInstruction withdraws a person's instruction to write to a recipient.
func DropPendingInstruction(h *store.Store, from, to *directory.Record) error {
	return ChangePendingInstructions(h, from, func(all []PendingInstruction) []PendingInstruction {
		return slices.DeleteFunc(all, func(d PendingInstruction) bool { return to.Owns(d.To) })
	})
}

// UsePendingInstruction returns functions that use up the pending instruction for a recipient, and undo that. The sender's lock must be held.
func UsePendingInstruction(h *store.Store, from, to *directory.Record) (use func() error, refund func()) {
	before := pendingInstructions(h, from)
	after := slices.DeleteFunc(slices.Clone(before), func(d PendingInstruction) bool { return to.Owns(d.To) })
	if len(after) == len(before) {
		return func() error { return nil }, func() {}
	}
	return func() error { return disk.Write(h.PendingInstructionsFile(from), disk.JSON(after)) },
		func() { _ = disk.Write(h.PendingInstructionsFile(from), disk.JSON(before)) } // without it the person is asked again
}
