package hub

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// A Control is one of the person's orders to the hub.
type Control struct {
	// Verb is allow, approve, deny, revoke, pause or resume.
	Verb string `json:"verb"`
	// Agents are named as for [Letter.To]: FROM and perhaps TO for allow, one
	// for pause and resume (none with All), and else two.
	Agents   []string      `json:"agents"`
	All      bool          `json:"all,omitempty"`
	Count    int           `json:"count,omitempty"`    // allow: this many messages; 1 if For is not given either
	For      time.Duration `json:"for,omitempty"`      // allow: this long
	Max      string        `json:"max,omitempty"`      // allow: up to this priority; Steering if empty
	Remember bool          `json:"remember,omitempty"` // approve: beyond the life of the two processes
	// Typing makes allow lift the guard instead: for FROM's present or next turn, or with For that long.
	Typing bool `json:"-"`
}

// Steer carries out a control, and says what now holds. Only a person may.
func (c *Caller) Steer(control Control) (string, error) {
	if err := c.requirePerson(control.Verb); err != nil {
		return "", err
	}
	if err := control.check(); err != nil {
		return "", err
	}
	var agents []*record
	for _, words := range control.Agents {
		r, err := c.recipient(words)
		if err != nil {
			return "", err
		} else if !isAgent(r) {
			return "", failure(BadInput, "not-an-agent", "%s is for agents, and %s is none: see panetalk roster", control.Verb, r.Address)
		}
		agents = append(agents, r)
	}
	if len(agents) == 2 && agents[0].Address == agents[1].Address {
		return "", failure(BadInput, "usage", "%s takes two agents, and both names are %s: see panetalk roster", control.Verb, c.hub.label(agents[0]))
	}
	if control.Typing { // panes are on one machine, so no other is told
		return c.hub.carryOut(control, agents, c.self.Address)
	}
	// Other machines are told first, so that no mail that it lets through can overtake it.
	if err := c.hub.shareControl(control, agents); err != nil {
		return "", c.hub.fault(err)
	}
	return c.hub.carryOut(control, agents, c.self.Address)
}

func (h *Hub) carryOut(control Control, agents []*record, by string) (string, error) {
	done, err := h.apply(control, agents)
	if err != nil {
		return "", h.fault(err)
	}
	event := Event{Kind: control.Verb, From: by, Detail: done}
	if len(agents) > 0 {
		event.To, event.ToName = agents[0].Address, h.label(agents[0])
	}
	h.log(event)
	return done, nil
}

func (c *Control) check() *Error {
	var fits bool
	var usage string
	switch n := len(c.Agents); c.Verb {
	case "allow":
		fits, usage = n == 1 || n == 2, "FROM [TO]"
		if c.Typing {
			fits, usage = n == 2, "FROM TO with --typing"
		}
	case "approve", "deny", "revoke":
		fits, usage = n == 2, "A B"
	case "pause", "resume":
		fits, usage = (n == 1 && !c.All) || (n == 0 && c.All), "AGENT, or --all"
	default:
		return failure(BadInput, "usage", "%.80q is no control: use allow, approve, deny, revoke, pause or resume", c.Verb)
	}
	switch {
	case !fits:
		return failure(BadInput, "usage", "%s takes %s; put a phrase of several words in quotes", c.Verb, usage)
	case c.Count < 0 || c.For < 0:
		return failure(BadInput, "usage", "a count or a time cannot be negative: write, say, --count 3 or --for 10m")
	case c.Max != "" && rules.Rank(c.Max) < 0:
		return badPriority(c.Max)
	}
	return nil
}

func (h *Hub) apply(control Control, agents []*record) (string, error) {
	switch control.Verb {
	case "allow":
		if control.Typing {
			return h.allowTyping(agents[0], agents[1], control.For)
		}
		return h.allow(control, agents)
	case "pause":
		return h.pause(agents)
	case "resume":
		return h.resume(agents)
	}
	a, b := agents[0], agents[1]
	both := h.label(a) + " and " + h.label(b)
	switch {
	case control.Verb == "deny":
		return both + " may not talk", h.setStanding(a, b, pairDenied, true)
	case control.Verb == "revoke":
		return "the approval and grants between " + both + " have ended; their history is kept",
			cmp.Or(h.setStanding(a, b, "", false), h.dropGrants(a, b), h.dropGrants(b, a), h.dropDeferral(a, b), h.dropDeferral(b, a))
	case control.Remember, a.Life() == place.Dead && b.Life() == place.Dead: // there is no process for it to end with
		return both + " may talk from now on", h.setStanding(a, b, pairApproved, true)
	}
	return both + " may talk until either ends", h.setStanding(a, b, pairApproved, false)
}

func (h *Hub) allow(control Control, agents []*record) (string, error) {
	from, whom := agents[0], "any agent"
	g := grant{Left: control.Count, For: control.For, Since: clock.Now(), Max: cmp.Or(control.Max, Steering)}
	if g.Left == 0 && g.For == 0 {
		g.Left = 1
	}
	if len(agents) == 2 {
		g.To, whom = agents[1].Address, h.label(agents[1])
		if decision := h.rules().Decide(h.ruling(from, agents[1])); decision.Code == rules.CodeDenied {
			h.warnf("a deny beats an allow, and one forbids this: %s (%s)", Inert(decision.Reason), h.cite(decision.Source))
		}
	}
	done := fmt.Sprintf("%s may write to %s", h.label(from), whom)
	if g.Left == 1 {
		done += " once"
	} else if g.Left > 1 {
		done += fmt.Sprintf(" %d times", g.Left)
	}
	if g.For > 0 {
		done += " in the next " + g.For.String()
	}
	return done, h.changeGrants(from, func(all grants) grants {
		return append(slices.DeleteFunc(all, func(old grant) bool { return old.To == g.To && old.Typing == nil }), g)
	})
}

// dropGrants ends every grant under which from could write to to.
func (h *Hub) dropGrants(from, to *record) error {
	return h.changeGrants(from, func(all grants) grants {
		return slices.DeleteFunc(all, func(g grant) bool { return g.To == "" || owns(to, g.To) })
	})
}
