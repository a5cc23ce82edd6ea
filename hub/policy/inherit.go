package policy

import (
	"panetalk/hub/identity"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
)

// InheritRestrictions extends to r the person's denies and pause of the agent that it follows.
func InheritRestrictions(h *store.Store, r, before *directory.Record) error {
	if h.PausedByName(before) {
		if err := h.Pause(r); err != nil {
			return err
		}
	}
	paths, err := h.PairFiles()
	for _, path := range paths {
		var p Pair
		if disk.ReadJSON(path, &p) != nil || p.State != PairDenied {
			continue
		}
		if before.Owns(p.To) {
			p.From, p.To = p.To, p.From
		}
		other := identity.RecordAt(h, p.To)
		if !before.Owns(p.From) || r.Owns(p.To) || Consent(h, before, other) != PairDenied {
			continue
		}
		if err := SetConsent(h, r, other, PairDenied, true); err != nil {
			return err
		}
	}
	return err
}
