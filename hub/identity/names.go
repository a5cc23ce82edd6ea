package identity

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// MaxName is the length of the longest name or role.
const MaxName = 64

// NameHeld returns the error for a name that another agent has.
func NameHeld(name string, holder *directory.Record) *errs.Error {
	next := "choose another, or end that agent first"
	if holder.Life() == place.Unknown {
		next = "choose another. It cannot be checked from here; if it has ended, a person can run: panetalk takeover " + holder.Address
	}
	return errs.NameHeld.New("the name %q is held by %s at %s: %s",
		name, holder.Address, textutil.Escape(holder.Place.String()), next)
}

// LiveHolder returns whoever else on this machine has a name and is not known to be gone.
func LiveHolder(h *store.Store, name string, claimant *directory.Record) *directory.Record {
	if name == "" {
		return nil
	}
	for _, r := range h.Agents.ByName(name) {
		if r.Address != claimant.Address && !r.IsRemote() && r.Life() != place.Dead {
			return r
		}
	}
	return nil
}

// LastJoined returns the record that joined last, or nil.
func LastJoined(records []*directory.Record) *directory.Record {
	if len(records) == 0 {
		return nil
	}
	return slices.MaxFunc(records, func(a, b *directory.Record) int {
		if a.IsRemote() {
			return a.Joined.Wall.Compare(b.Joined.Wall) // by that machine's clock
		}
		return cmp.Compare(b.Joined.Age(), a.Joined.Age())
	})
}

// CheckName keeps names to what cannot be mistaken for an address, a flag or a part of a header.
func CheckName(what, name string) *errs.Error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.+/ ", r)
	}
	switch {
	case naming.Reserved(name):
		return errs.Reserved.New("the %s %q is reserved: choose another", what, name)
	case len([]rune(name)) > MaxName, strings.ContainsFunc(name, odd), strings.HasPrefix(name, "-"), name != strings.TrimSpace(name):
		return errs.BadName.New("%.80q is not a valid %s: use up to %d letters, digits and - _ . + /, "+
			"and start with a letter or digit", name, what, MaxName)
	}
	return nil
}
