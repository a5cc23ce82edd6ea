package policy

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

// The consent states of a pair.
const (
	PairAsked    = "asked"
	PairApproved = "approved"
	PairDenied   = "denied"
)

// A Pair is the consent state between two agents, in either direction.
type Pair struct {
	From  string    `json:"from"`
	To    string    `json:"to"`
	State string    `json:"state"`
	At    time.Time `json:"at"`
	// While lists the processes that a temporary approval depends on. It ends when any of them does.
	While []place.ID `json:"while,omitempty"`
}

// An Approval is a first contact that waits for a person's answer.
type Approval struct {
	From profile.Agent `json:"from"`
	To   profile.Agent `json:"to"`
	At   time.Time     `json:"at"`
}

// PairName is the same for two addresses in either order.
func PairName(a, b string) string { return naming.HashID(min(a, b), max(a, b)) }

// Consent returns the current consent state of two agents, or "".
func Consent(h *store.Store, a, b *directory.Record) string {
	for _, one := range slices.Backward(a.Addresses()) {
		for _, other := range slices.Backward(b.Addresses()) {
			var p Pair
			if disk.ReadJSON(h.PairFile(PairName(one, other)), &p) == nil && !anyEnded(p.While) {
				return p.State
			}
		}
	}
	return ""
}

// EffectiveConsent is [Consent], except that an agent also inherits the denies of the
// agents that started it, until a person approves the agent itself.
func EffectiveConsent(h *store.Store, a, b *directory.Record) string {
	own := Consent(h, a, b)
	if own == PairApproved {
		return own
	}
	others := withStarters(h, b)
	for _, one := range withStarters(h, a) {
		for _, other := range others {
			if (one != a || other != b) && Consent(h, one, other) == PairDenied {
				return PairDenied
			}
		}
	}
	return own
}

func withStarters(h *store.Store, r *directory.Record) []*directory.Record {
	all := []*directory.Record{r}
	for _, address := range identity.Lineage(r) {
		if !r.Owns(address) {
			all = append(all, identity.LatestRecord(h, address))
		}
	}
	return all
}

// ErrAsked reports a pair that the person has been asked about already, or has decided.
var ErrAsked = errors.New("the person has been asked already")

// SetConsent records a person's decision on a pair, or that one was asked for; "" removes it.
// [PairAsked] never replaces an existing state: it fails with [ErrAsked].
func SetConsent(h *store.Store, from, to *directory.Record, state string, remember bool) error {
	lock, err := h.LockPairs()
	if err != nil {
		return err
	}
	defer lock.Release()
	if state == PairAsked && Consent(h, from, to) != "" {
		return ErrAsked
	}
	for _, one := range from.Addresses() {
		for _, other := range to.Addresses() {
			h.SetFlag(store.FlagApproval, PairName(one, other), false)
			if state != "" {
				continue
			}
			if err := disk.Remove(h.PairFile(PairName(one, other))); err != nil {
				return err
			}
		}
	}
	if state == "" {
		return nil
	}
	p := Pair{From: from.Address, To: to.Address, State: state, At: time.Now().UTC()}
	for _, r := range []*directory.Record{from, to} {
		if !remember && !r.IsRemote() && r.Life() == place.Alive { // each machine watches its own
			p.While = append(p.While, r.Process)
		}
	}
	name := PairName(from.Address, to.Address)
	err = disk.Write(h.PairFile(name), disk.JSON(p))
	h.SetFlag(store.FlagApproval, name, err == nil && state == PairAsked)
	return err
}

// InheritRestrictions applies to r the denies and pause that the person set on its predecessor.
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

// LacksConsent returns why two agents may not talk yet, or nil. A person's deny applies under any rules.
func LacksConsent(h *store.Store, from, to *directory.Record) *errs.Error {
	if !from.IsAgent() || !to.IsAgent() || from.Address == to.Address {
		return nil
	}
	approve := fmt.Sprintf("panetalk approve %s %s", from.Address, to.Address)
	switch standing := EffectiveConsent(h, from, to); {
	case standing == PairDenied:
		return errs.ApprovalDenied.New("nothing was sent: a person has refused contact between %s and %s, "+
			"and trying again will not change that\nonly they can, with: %s", identity.Label(h, from), identity.Label(h, to), approve)
	case standing == PairApproved || h.Rules().FirstContact != "ask":
		return nil
	}
	err := errs.ApprovalRequired.New("nothing was sent: a person must approve the first contact between %s and %s (%s)\n"+
		"send again once they have run: %s",
		identity.Label(h, from), identity.Label(h, to), h.Cite(rules.Source{Key: "first_contact"}), approve)
	err.Candidates = []profile.Agent{identity.Describe(h, to)}
	return err
}

// Approvals lists the first contacts that wait for a person, oldest first.
func Approvals(h *store.Store) []Approval {
	approvals := []Approval{}
	for _, name := range h.Flagged(store.FlagApproval) {
		var p Pair
		if disk.ReadJSON(h.PairFile(name), &p) == nil && p.State == PairAsked {
			if from, to := h.Agents.ByAddress(p.From), h.Agents.ByAddress(p.To); from != nil && to != nil {
				approvals = append(approvals, Approval{identity.Describe(h, from), identity.Describe(h, to), p.At})
				continue
			}
		}
		h.SetFlag(store.FlagApproval, name, false)
	}
	slices.SortFunc(approvals, func(a, b Approval) int { return a.At.Compare(b.At) })
	return approvals
}

// PrunePairs removes approvals and questions that have ended or whose agents are forgotten.
// A deny stays, since a forgotten conversation can be resumed under its address.
func PrunePairs(h *store.Store) {
	lock, err := h.LockPairs()
	if err != nil {
		return
	}
	defer lock.Release()
	paths, _ := h.PairFiles()
	for _, path := range paths {
		var p Pair
		if disk.ReadJSON(path, &p) != nil || p.State == PairDenied {
			continue
		}
		forgotten := time.Since(p.At) > store.KeepNameless && (h.Agents.ByAddress(p.From) == nil || h.Agents.ByAddress(p.To) == nil)
		if anyEnded(p.While) || forgotten {
			disk.Discard(path)
			h.SetFlag(store.FlagApproval, PairName(p.From, p.To), false)
		}
	}
}
