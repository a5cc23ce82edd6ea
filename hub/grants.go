package hub

import (
	"slices"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
)

// A grant is a person's permission for one agent to write unasked, or to type into another's pane.
type grant struct {
	To    string        `json:"to,omitempty"`   // "" is anyone
	Left  int           `json:"left,omitempty"` // messages; 0 is any number
	For   time.Duration `json:"for,omitempty"`  // 0 is until used
	Since clock.Moment  `json:"since"`
	Max   string        `json:"max"`
	// Typing is set on a grant to type, which allows no message.
	Typing *typingTerms `json:"typing,omitempty"`
}

// grants are one sender's, oldest first. They change under that sender's lock.
type grants []grant

func (h *Hub) grantsFile(from *record) string {
	return h.mail.BoxFile(ident.Box(from.Address), "grants.json")
}

func (h *Hub) grants(from *record) grants {
	var all grants
	if disk.ReadJSON(h.grantsFile(from), &all) != nil {
		return nil
	}
	return slices.DeleteFunc(all, func(g grant) bool { return g.Since.Past(g.For) })
}

func (h *Hub) saveGrants(from *record, all grants) error {
	if len(all) == 0 {
		return disk.Remove(h.grantsFile(from))
	}
	return disk.Write(h.grantsFile(from), disk.JSON(all))
}

func (h *Hub) changeGrants(from *record, change func(grants) grants) error {
	lock, err := h.lockSender(from)
	if err != nil {
		return err
	}
	defer lock.Release()
	return h.saveGrants(from, change(h.grants(from)))
}

// index returns the position of the newest grant that covers a message to a recipient, or -1.
func (all grants) index(to *record) int {
	for i, g := range slices.Backward(all) {
		if g.Typing == nil && (g.To == "" || owns(to, g.To)) {
			return i
		}
	}
	return -1
}

func (all grants) covering(to *record) grant {
	if i := all.index(to); i >= 0 {
		return all[i]
	}
	return grant{}
}

// spendGrant returns how to count one message against a grant, and how to undo
// that. It is counted before the commit, so a crash never gives a message more.
func (h *Hub) spendGrant(from, to *record) (use func() error, giveBack func()) {
	before := h.grants(from)
	i := before.index(to)
	if i < 0 || before[i].Left == 0 {
		return func() error { return nil }, func() {}
	}
	after := slices.Clone(before)
	if after[i].Left--; after[i].Left == 0 {
		after = slices.Delete(after, i, i+1)
	}
	return func() error { return h.saveGrants(from, after) }, func() { _ = h.saveGrants(from, before) }
}
