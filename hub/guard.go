package hub

import (
	"fmt"

	"panetalk/harness"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// GuardRules is the [guard] table of the rules.
type GuardRules struct {
	Mode    string // "refuse", "warn" or "off"
	Trusted []string
	Agents  []string
	Answers bool
}

// GuardRules returns the settings in force for the guards.
func (h *Hub) GuardRules() GuardRules { return GuardRules(h.rules().Guard) }

// Occupant returns the agent among a pane's processes, which come parents first.
// One in a container may have no address.
func (h *Hub) Occupant(processes []place.Process) (Agent, bool) {
	if harnesses := harness.Agents(processes, h.rules().Guard.Agents...); len(harnesses) > 0 {
		if r, _ := h.nearest(place.Ancestry(harnesses[0].PID)); r != nil {
			return h.agent(r), true
		}
	}
	for _, process := range processes {
		if r := h.recordedAs(process); r != nil {
			return h.agent(h.agents.Follow(r)), true
		}
	}
	return h.behindClient(processes)
}

// Instead returns what the caller should do in place of typing at an agent: how its person can allow that, and
// last a command that will work, which is its own or, where the rules forbid that, its person's.
func (c *Caller) Instead(to Agent) string {
	r := c.hub.paneRecord(to)
	if !isAgent(c.self) || c.hub.denies(c.self, r) {
		return c.sendAdvice(r)
	}
	return fmt.Sprintf("if your user wants it typed, they can run: panetalk allow --typing %s %s\n%s",
		c.self.Address, r.Address, c.sendAdvice(r))
}

// paneRecord returns the record of an agent that was seen in a pane, and may not have joined.
func (h *Hub) paneRecord(agent Agent) *record {
	if r := h.agents.ByAddress(agent.Address); r != nil {
		return r
	}
	return &record{Address: agent.Address, Harness: agent.Harness, Place: agent.Place}
}

func (c *Caller) sendAdvice(r *record) string {
	h := c.hub
	send := fmt.Sprintf("panetalk send %s 'your message'", r.Address)
	facts := h.ruling(c.self, r)
	facts.Hops = h.activity(c.self).chain() + 1
	switch decision := h.rules().Decide(facts); {
	case decision.Code == rules.CodeDenied, decision.Code == rules.CodeBroken:
		return fmt.Sprintf("the rules forbid a message too: %s; %s\nto tell your person: panetalk send human 'your message'",
			Inert(decision.Reason), h.nextStep(decision, c.self, r))
	case decision.Code != "":
		return fmt.Sprintf("answer its mail with panetalk reply; a new message is not allowed now (%s)\n%s",
			decision.Reason, h.nextStep(decision, c.self, r))
	case h.lacksConsent(c.self, r) != nil:
		return fmt.Sprintf("a person must first run: panetalk approve %s %s\nthen send the words: %s", c.self.Address, r.Address, send)
	}
	return "send them instead: " + send
}

// Process returns the process of the calling agent. It is zero for anyone else.
func (c *Caller) Process() place.ID { return c.current().Process }
