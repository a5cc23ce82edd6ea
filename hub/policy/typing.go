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
	"panetalk/internal/textutil"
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

// allowTyping lifts the guard from one agent to another, for a time or else for one turn.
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
		all = slices.DeleteFunc(all, func(old Grant) bool { return old.Typing != nil && (to.Owns(old.To) || !inForce(h, from, old)) })
		return append(all, Grant{To: to.Address, For: length, Since: clock.Now(), Typing: terms})
	})
}

func inForce(h *store.Store, from *directory.Record, g Grant) bool {
	return g.Typing.From == from.Process && g.Typing.To.Life() != place.Dead &&
		(g.Typing.Turn == "" || g.Typing.Turn == h.Activity(from).TypingGrant)
}

// denies reports whether a rule or a person has forbidden all contact from one agent to another.
func denies(h *store.Store, from, to *directory.Record) bool {
	return h.Rules().Decide(CaseOf(h, from, to)).Code == rules.CodeDenied || BindingConsent(h, from, to) == PairDenied
}

// MayType reports whether a person has allowed the caller to type into an agent's pane.
func MayType(c *identity.Caller, agent profile.Agent) bool {
	h, from := c.Store, c.Current()
	all := slices.DeleteFunc(GrantsOf(h, from), func(g Grant) bool { return g.Typing == nil })
	if len(all) == 0 || agent.Address == "" {
		return false
	}
	to := paneRecord(h, agent)
	return slices.ContainsFunc(all, func(g Grant) bool { return to.Owns(g.To) && inForce(h, from, g) }) && !denies(h, from, to)
}

// TypingAdvice returns what the caller should do in place of typing at an agent: how its person can allow that, and
// last a command that will work, which is its own or, where the rules forbid that, its person's.
func TypingAdvice(c *identity.Caller, to profile.Agent) string {
	r := paneRecord(c.Store, to)
	if !c.Self.IsAgent() || denies(c.Store, c.Self, r) {
		return sendAdvice(c, r)
	}
	return fmt.Sprintf("if your user wants it typed, they can run: panetalk allow --typing %s %s\n%s",
		c.Self.Address, r.Address, sendAdvice(c, r))
}

// paneRecord returns the record of an agent that was seen in a pane, and may not have joined.
func paneRecord(h *store.Store, agent profile.Agent) *directory.Record {
	if r := h.Agents.ByAddress(agent.Address); r != nil {
		return r
	}
	return &directory.Record{Address: agent.Address, Harness: agent.Harness, Place: agent.Place}
}

func sendAdvice(c *identity.Caller, r *directory.Record) string {
	h := c.Store
	send := fmt.Sprintf("panetalk send %s 'your message'", r.Address)
	facts := CaseOf(h, c.Self, r)
	facts.Hops = h.Activity(c.Self).ChainLength() + 1
	switch decision := h.Rules().Decide(facts); {
	case decision.Code == rules.CodeDenied, decision.Code == rules.CodeBroken:
		return fmt.Sprintf("the rules forbid a message too: %s; %s\nto tell your user: panetalk send human 'your message'",
			textutil.Escape(decision.Reason), nextStep(h, decision, c.Self, r))
	case decision.Code != "":
		return fmt.Sprintf("answer its mail with panetalk reply; a new message is not allowed now (%s)\n%s",
			decision.Reason, nextStep(h, decision, c.Self, r))
	case LacksConsent(h, c.Self, r) != nil:
		return fmt.Sprintf("a person must first run: panetalk approve %s %s\nthen send the words: %s",
			c.Self.Address, r.Address, send)
	}
	return "send them instead: " + send
}
