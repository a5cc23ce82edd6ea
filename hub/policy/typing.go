package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// typingWithoutTurns is how long a grant to type lasts for an agent whose turns nobody reports.
const typingWithoutTurns = 10 * time.Minute

// typingTerms say what else ends a grant to type, besides its time.
type typingTerms struct {
	From place.ID `json:"from"` // the two processes
	To   place.ID `json:"to"`
	Turn string   `json:"turn,omitempty"` // it holds while this is the sender's [store.Activity.TypingGrant]
}

// allowTyping lets one agent type into another's pane despite the guard, for a time or else for one turn.
func allowTyping(h *store.Store, from, to *directory.Record, length time.Duration) (string, error) {
	for _, r := range []*directory.Record{from, to} {
		if r.IsRemote() {
			return "", errs.Usage.New("%s is on %s, and keys stay on one machine: run this there, for two of its agents",
				identity.Label(h, r), r.Peer)
		}
		if r.Life() == place.Dead {
			return "", errs.Usage.New("%s is offline: start it, then allow typing", identity.Label(h, r))
		}
	}
	if denies(h, from, to) {
		return "", errs.Denied.New("a deny overrides an allow, and one applies to %s and %s: "+
			"remove it from the rules, or if you gave it by command run: panetalk approve %s %s",
			identity.Label(h, from), identity.Label(h, to), from.Address, to.Address)
	}
	terms := &typingTerms{From: from.Process, To: to.Process}
	when := "in its current or next turn"
	if length > 0 || !from.HasAbility(profile.CanTurns) {
		length = cmp.Or(length, typingWithoutTurns)
		when = "in the next " + length.String()
	} else {
		token := naming.Random()
		err := h.UpdateActivity(from, func(a *store.Activity) {
			a.TypingGrant = cmp.Or(a.TypingGrant, token)
			terms.Turn = a.TypingGrant
		})
		if err != nil {
			return "", err
		}
	}
	done := fmt.Sprintf("%s may type into the pane of %s %s", identity.Label(h, from), identity.Label(h, to), when)
	return done, changeGrants(h, from, func(all Grants) Grants {
		all = slices.DeleteFunc(all, func(old Grant) bool { return old.Typing != nil && (to.Owns(old.To) || !isActive(h, from, old)) })
		return append(all, Grant{To: to.Address, For: length, Since: clock.Now(), Typing: terms})
	})
}

func isActive(h *store.Store, from *directory.Record, g Grant) bool {
	return g.Typing.From == from.Process && g.Typing.To.Liveness() != place.Dead &&
		(g.Typing.Turn == "" || g.Typing.Turn == h.Activity(from).TypingGrant)
}

// denies reports whether a rule or a person has forbidden all contact from one agent to another.
func denies(h *store.Store, from, to *directory.Record) bool {
	return h.Rules().Decide(RuleInput(h, from, to)).Code == rules.CodeDenied || EffectiveConsent(h, from, to) == PairDenied
}

// MayType reports whether a person has allowed the caller to type into an agent's pane.
func MayType(c *identity.Caller, agent profile.Agent) bool {
	h, from := c.Store, c.Current()
	all := slices.DeleteFunc(GrantsOf(h, from), func(g Grant) bool { return g.Typing == nil })
	if len(all) == 0 || agent.Address == "" {
		return false
	}
	to := paneRecord(h, agent)
	return slices.ContainsFunc(all, func(g Grant) bool { return to.Owns(g.To) && isActive(h, from, g) }) && !denies(h, from, to)
}
