package policy

import (
	"fmt"
	"slices"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// Leads reports whether lead spawned worker, and both still run in the processes that they had then.
func Leads(lead, worker *directory.Record) bool {
	spawn := worker.Spawn
	return spawn.Lead != "" && lead.Owns(spawn.Lead) && lead.Life() != place.Dead && worker.Life() != place.Dead &&
		!anyEnded([]place.ID{spawn.LeadProcess, spawn.Process})
}

// sameTeam reports whether either of two agents [Leads] the other. Two workers of one lead are not a team.
func sameTeam(a, b *directory.Record) bool { return Leads(a, b) || Leads(b, a) }

// WorksWith reports whether b is in a's team or pair, and no rule or person denies a contact with it.
func WorksWith(h *store.Store, a, b *directory.Record) bool {
	return (sameTeam(a, b) || GrantsOf(h, a).pairs(b)) && !denies(h, a, b)
}

func anyEnded(processes []place.ID) bool {
	return slices.ContainsFunc(processes, func(id place.ID) bool { return id.Liveness() == place.Dead })
}

// pairTerms say what else ends a pair, besides its time.
type pairTerms struct {
	While []place.ID `json:"while,omitempty"` // this machine's processes; a linked machine watches its own
}

func (all Grants) pairs(to *directory.Record) bool {
	return slices.ContainsFunc(all, func(g Grant) bool { return g.Pair != nil && to.Owns(g.To) })
}

// pair gives each of two agents a grant to write to the other.
func pair(h *store.Store, a, b *directory.Record, length time.Duration) (string, error) {
	terms := &pairTerms{}
	for _, r := range []*directory.Record{a, b} {
		switch {
		case r.IsRemote():
		case r.Life() == place.Dead:
			return "", errs.Usage.New("%s is offline, and a pair lasts only while both run: start it, then pair them",
				identity.Label(h, r))
		default:
			terms.While = append(terms.While, r.Process)
		}
	}
	for _, way := range [][2]*directory.Record{{a, b}, {b, a}} {
		from, to := way[0], way[1]
		warnOfDeny(h, from, to)
		err := changeGrants(h, from, func(all Grants) Grants {
			all = slices.DeleteFunc(all, func(old Grant) bool { return old.Pair != nil && to.Owns(old.To) })
			return append(all, Grant{To: to.Address, For: length, Since: clock.Now(), Max: rules.Steering, Pair: terms})
		})
		if err != nil {
			return "", err
		}
	}
	if LacksConsent(h, a, b) != nil {
		h.Warnf("they also need your approval: panetalk approve %s %s", a.Address, b.Address)
	}
	until := "until either ends"
	if length > 0 {
		until = "in the next " + length.String()
	}
	return fmt.Sprintf("%s and %s may write to each other %s", identity.Label(h, a), identity.Label(h, b), until), nil
}

func warnOfDeny(h *store.Store, from, to *directory.Record) {
	if decision := h.Rules().Decide(RuleInput(h, from, to)); decision.Code == rules.CodeDenied {
		h.Warnf("a deny overrides an allow, and one forbids this: %s (%s)", textutil.Escape(decision.Reason), h.Cite(decision.Source))
	}
}

// WokenByWorker reports whether mail from an agent that lead spawned has come in its current turn.
func WokenByWorker(h *store.Store, lead *directory.Record) bool { return h.Activity(lead).FromWorker }
