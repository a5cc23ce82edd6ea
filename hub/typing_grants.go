package hub

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// typingWithoutTurns is how long a grant to type lasts for an agent whose turns nobody reports.
const typingWithoutTurns = 10 * time.Minute

// typingTerms say what else ends a grant to type, besides its time.
type typingTerms struct {
	From place.ID `json:"from"` // the two processes
	To   place.ID `json:"to"`
	Turn string   `json:"turn,omitempty"` // it holds while this is the sender's [activity.TypingGrant]
}

// allowTyping lifts the guard from one agent to another, for a time or else for one turn.
func (h *Hub) allowTyping(from, to *record, length time.Duration) (string, error) {
	for _, r := range []*record{from, to} {
		if isRemote(r) {
			return "", failure(BadInput, "usage", "%s is on %s, and keys stay on one machine: run this there, for two of its agents",
				h.label(r), r.Peer)
		}
		if r.Life() == place.Dead {
			return "", failure(BadInput, "usage", "%s is offline: start it, then allow typing", h.label(r))
		}
	}
	if h.denies(from, to) {
		return "", failure(Refused, "denied", "a deny beats an allow, and one stands between %s and %s: "+
			"remove it from the rules, or if you gave it by command run: panetalk approve %s %s",
			h.label(from), h.label(to), from.Address, to.Address)
	}
	terms := &typingTerms{From: from.Process, To: to.Process}
	when := "in its present or next turn"
	if length > 0 || !can(from, CanTurns) {
		length = cmp.Or(length, typingWithoutTurns)
		when = "in the next " + length.String()
	} else {
		token := ident.Random()
		err := h.act(from, func(a *activity) {
			a.TypingGrant = cmp.Or(a.TypingGrant, token)
			terms.Turn = a.TypingGrant
		})
		if err != nil {
			return "", err
		}
	}
	done := fmt.Sprintf("%s may type into the pane of %s %s", h.label(from), h.label(to), when)
	return done, h.changeGrants(from, func(all grants) grants {
		all = slices.DeleteFunc(all, func(old grant) bool { return old.Typing != nil && (owns(to, old.To) || !h.inForce(from, old)) })
		return append(all, grant{To: to.Address, For: length, Since: clock.Now(), Typing: terms})
	})
}

func (h *Hub) inForce(from *record, g grant) bool {
	return g.Typing.From == from.Process && g.Typing.To.Life() != place.Dead &&
		(g.Typing.Turn == "" || g.Typing.Turn == h.activity(from).TypingGrant)
}

// denies reports whether a rule or a person has forbidden all contact from one agent to another.
func (h *Hub) denies(from, to *record) bool {
	return h.rules().Decide(h.ruling(from, to)).Code == rules.CodeDenied || h.binding(from, to) == pairDenied
}

// MayType reports whether a person has allowed the caller to type into an agent's pane.
func (c *Caller) MayType(agent Agent) bool {
	h, from := c.hub, c.current()
	all := slices.DeleteFunc(h.grants(from), func(g grant) bool { return g.Typing == nil })
	if len(all) == 0 || agent.Address == "" {
		return false
	}
	to := h.paneRecord(agent)
	return slices.ContainsFunc(all, func(g grant) bool { return owns(to, g.To) && h.inForce(from, g) }) && !h.denies(from, to)
}
