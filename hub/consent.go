package hub

import (
	"fmt"
	"slices"
	"time"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// What a person has said of a pair.
const (
	pairAsked    = "asked"
	pairApproved = "approved"
	pairDenied   = "denied"
)

// A pair is the standing of two agents with each other, in either direction.
type pair struct {
	From  string    `json:"from"`
	To    string    `json:"to"`
	State string    `json:"state"`
	At    time.Time `json:"at"`
	// While holds the processes that an approval "for now" ends with.
	While []place.ID `json:"while,omitempty"`
}

// An Approval is a first contact that waits for a person's answer.
type Approval struct {
	From Agent     `json:"from"`
	To   Agent     `json:"to"`
	At   time.Time `json:"at"`
}

func pairName(a, b string) string { return ident.Derived(min(a, b), max(a, b)) }

func (h *Hub) pairFile(name string) string { return h.file("pairs", name+".json") }

// standing returns what holds for two agents now, or "".
func (h *Hub) standing(a, b *record) string {
	for _, one := range slices.Backward(a.Addresses()) {
		for _, other := range slices.Backward(b.Addresses()) {
			var p pair
			if disk.ReadJSON(h.pairFile(pairName(one, other)), &p) == nil &&
				!slices.ContainsFunc(p.While, func(id place.ID) bool { return id.Life() == place.Dead }) {
				return p.State
			}
		}
	}
	return ""
}

// binding is [Hub.standing], under which an agent also bears a "no" for those
// that started it, until a person approves it by its own name.
func (h *Hub) binding(a, b *record) string {
	own := h.standing(a, b)
	if own == pairApproved {
		return own
	}
	others := h.withStarters(b)
	for _, one := range h.withStarters(a) {
		for _, other := range others {
			if (one != a || other != b) && h.standing(one, other) == pairDenied {
				return pairDenied
			}
		}
	}
	return own
}

func (h *Hub) withStarters(r *record) []*record {
	all := []*record{r}
	for _, address := range lineage(r) {
		if !owns(r, address) {
			all = append(all, h.present(address))
		}
	}
	return all
}

// setStanding records a person's word on a pair, or that it was asked for; "" forgets it.
func (h *Hub) setStanding(from, to *record, state string, remember bool) error {
	for _, one := range from.Addresses() {
		for _, other := range to.Addresses() {
			h.flag(flagApproval, pairName(one, other), false)
			if state != "" {
				continue
			}
			if err := disk.Remove(h.pairFile(pairName(one, other))); err != nil {
				return err
			}
		}
	}
	if state == "" {
		return nil
	}
	p := pair{From: from.Address, To: to.Address, State: state, At: time.Now().UTC()}
	for _, r := range []*record{from, to} {
		if !remember && !isRemote(r) && r.Life() == place.Alive { // each machine watches its own
			p.While = append(p.While, r.Process)
		}
	}
	name := pairName(from.Address, to.Address)
	err := disk.Write(h.pairFile(name), disk.JSON(p))
	h.flag(flagApproval, name, err == nil && state == pairAsked)
	return err
}

// lacksConsent returns why two agents may not talk yet, or nil. A person's "no" holds under any rules.
func (h *Hub) lacksConsent(from, to *record) *Error {
	if !isAgent(from) || !isAgent(to) || from.Address == to.Address {
		return nil
	}
	approve := fmt.Sprintf("panetalk approve %s %s", from.Address, to.Address)
	switch standing := h.binding(from, to); {
	case standing == pairDenied:
		return failure(Refused, "approval-denied", "nothing was sent: a person has refused contact between %s and %s, and trying again will not change that\nonly they can, with: %s", h.label(from), h.label(to), approve)
	case standing == pairApproved || h.rules().FirstContact != "ask":
		return nil
	}
	err := failure(Refused, "approval-required", "nothing was sent: a person must approve the first contact between %s and %s (%s)\nsend again once they have run: %s",
		h.label(from), h.label(to), h.cite(rules.Source{Key: "first_contact"}), approve)
	err.Candidates = []Agent{h.agent(to)}
	return err
}

// consent is lacksConsent, and with ask also puts a new pair to the person, once.
func (h *Hub) consent(from, to *record, ask bool) error {
	problem := h.lacksConsent(from, to)
	if problem == nil {
		return nil
	}
	if ask && h.binding(from, to) == "" && h.setStanding(from, to, pairAsked, true) == nil {
		_ = h.tellAll(item{Question: &question{from.Address, to.Address}}) // else only the notice shows there
		both := from.Address + " " + to.Address
		h.notify(notice{
			to: h.nonAgent(ident.Human), cause: []string{ident.Random()}, priority: Steering, subject: "approval-required",
			text: fmt.Sprintf("%s asks to write to %s for the first time.\nApprove: panetalk approve %s [--remember]\nRefuse: panetalk deny %s", h.label(from), h.label(to), both, both),
		})
	}
	return problem
}

// Approvals lists the first contacts that wait for a person, oldest first.
func (h *Hub) Approvals() []Approval {
	approvals := []Approval{}
	for _, name := range h.flagged(flagApproval) {
		var p pair
		if disk.ReadJSON(h.pairFile(name), &p) == nil && p.State == pairAsked {
			if from, to := h.agents.ByAddress(p.From), h.agents.ByAddress(p.To); from != nil && to != nil {
				approvals = append(approvals, Approval{h.agent(from), h.agent(to), p.At})
				continue
			}
		}
		h.flag(flagApproval, name, false)
	}
	slices.SortFunc(approvals, func(a, b Approval) int { return a.At.Compare(b.At) })
	return approvals
}
