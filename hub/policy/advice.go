package policy

import (
	"fmt"

	"panetalk/hub/identity"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
)

// TypingAdvice returns what the caller should do instead of typing into an agent's pane. It says how its user can allow typing,
// and ends with a command that will work: one for the caller or, where the rules forbid that, one for its user.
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
	facts := RuleInput(h, c.Self, r)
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
