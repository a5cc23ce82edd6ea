package policy

import (
	"slices"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
)

// A Grant is a person's permission for one agent to write outside a human turn, or to type into another's pane.
type Grant struct {
	To    string        `json:"to,omitempty"`   // "" is anyone
	Left  int           `json:"left,omitempty"` // messages; 0 is any number
	For   time.Duration `json:"for,omitempty"`  // 0 is until used
	Since clock.Moment  `json:"since"`
	Max   string        `json:"max"`
	// Typing is set on a grant to type, which allows no message.
	Typing *typingTerms `json:"typing,omitempty"`
	// Pair is set on each of the two grants that `pair` makes.
	Pair *pairTerms `json:"pair,omitempty"`
}

// isAllow reports whether the grant is a plain `allow`.
func (g Grant) isAllow() bool { return g.Typing == nil && g.Pair == nil }

// Grants are one sender's, oldest first. They change under that sender's lock.
type Grants []Grant

// GrantsOf returns a sender's grants that have not run out.
func GrantsOf(h *store.Store, from *directory.Record) Grants {
	var all Grants
	if disk.ReadJSON(h.GrantsFile(from), &all) != nil {
		return nil
	}
	return slices.DeleteFunc(all, func(g Grant) bool { return g.Since.OlderThan(g.For) || (g.Pair != nil && anyEnded(g.Pair.While)) })
}

// SaveGrants replaces a sender's grants.
func SaveGrants(h *store.Store, from *directory.Record, all Grants) error {
	if len(all) == 0 {
		return disk.Remove(h.GrantsFile(from))
	}
	return disk.Write(h.GrantsFile(from), disk.JSON(all))
}

func changeGrants(h *store.Store, from *directory.Record, change func(Grants) Grants) error {
	lock, err := h.LockSender(from)
	if err != nil {
		return err
	}
	defer lock.Release()
	return SaveGrants(h, from, change(GrantsOf(h, from)))
}

// index returns the position of the newest grant that covers a message to a recipient, or -1.
func (all Grants) index(to *directory.Record) int {
	for i, g := range slices.Backward(all) {
		if g.isAllow() && (g.To == "" || to.Owns(g.To)) {
			return i
		}
	}
	return -1
}

func (all Grants) covering(to *directory.Record) Grant {
	if i := all.index(to); i >= 0 {
		return all[i]
	}
	return Grant{}
}

// spendGrant returns functions that count one message against a grant, and undo that. The message
// is counted before the commit, so a crash never allows an extra one.
func spendGrant(h *store.Store, from, to *directory.Record) (use func() error, giveBack func()) {
	before := GrantsOf(h, from)
	i := before.index(to)
	if i < 0 || before[i].Left == 0 {
		return func() error { return nil }, func() {}
	}
	after := slices.Clone(before)
	if after[i].Left--; after[i].Left == 0 {
		after = slices.Delete(after, i, i+1)
	}
	return func() error { return SaveGrants(h, from, after) }, func() { _ = SaveGrants(h, from, before) }
}
