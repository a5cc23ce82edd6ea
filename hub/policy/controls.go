package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/roster"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/turns"
	"panetalk/place"
)

// A Control is one of the person's instructions to the hub.
type Control struct {
	// Verb is allow, pair, approve, deny, revoke, pause or resume.
	Verb string `json:"verb"`
	// Agents are named as for [mail.Letter.To]: FROM and perhaps TO for allow, one
	// for pause and resume (none with All), and else two.
	Agents   []string      `json:"agents"`
	All      bool          `json:"all,omitempty"`
	Count    int           `json:"count,omitempty"`    // allow: this many messages; 1 if For is not given either
	For      time.Duration `json:"for,omitempty"`      // allow, pair: this long
	Max      string        `json:"max,omitempty"`      // allow: up to this priority; Steering if empty
	Remember bool          `json:"remember,omitempty"` // approve: beyond the life of the two processes
	// ResetRate makes allow reset FROM's rate limits as well.
	ResetRate bool `json:"reset_rate,omitempty"`
	// Typing makes allow permit typing instead: for FROM's current or next turn, or with For that long.
	Typing bool `json:"-"`
}

// Prepare checks that a control is well formed and comes from a person, and returns the agents that it names.
func Prepare(c *identity.Caller, control Control) ([]*directory.Record, error) {
	if err := c.RequirePerson(control.Verb); err != nil {
		return nil, err
	}
	if err := CheckControl(&control); err != nil {
		return nil, err
	}
	var agents []*directory.Record
	for _, words := range control.Agents {
		r, err := roster.Recipient(c, words)
		if err != nil {
			return nil, err
		} else if !r.IsAgent() {
			return nil, errs.NotAnAgent.New("%s is for agents, and %s is not one: see panetalk roster", control.Verb, r.Address)
		}
		agents = append(agents, r)
	}
	if len(agents) == 2 && agents[0].Address == agents[1].Address {
		return nil, errs.Usage.New("%s takes two agents, and both names are %s: see panetalk roster",
			control.Verb, identity.Label(c.Store, agents[0]))
	}
	return agents, nil
}

// Apply carries out a control for the person at the address by, and describes the result.
func Apply(h *store.Store, control Control, agents []*directory.Record, by string) (string, error) {
	done, err := applyVerb(h, control, agents)
	if err != nil {
		return "", h.Wrap(err)
	}
	endStalls(h, control, agents)
	event := store.Event{Kind: control.Verb, From: by, Detail: done}
	if len(agents) > 0 {
		event.To, event.ToName = agents[0].Address, identity.Label(h, agents[0])
	}
	h.Log(event)
	return done, nil
}

// CheckControl returns what is wrong with a control, or nil.
func CheckControl(c *Control) *errs.Error {
	var valid bool
	var usage string
	switch n := len(c.Agents); c.Verb {
	case "allow":
		valid, usage = n == 1 || n == 2, "FROM [TO]"
		if c.Typing {
			valid, usage = n == 2, "FROM TO with --typing"
		}
	case "pair", "approve", "deny", "revoke":
		valid, usage = n == 2, "A B"
	case "pause", "resume":
		valid, usage = (n == 1 && !c.All) || (n == 0 && c.All), "AGENT, or --all"
	default:
		return errs.Usage.New("invalid control %.80q: use allow, pair, approve, deny, revoke, pause or resume", c.Verb)
	}
	switch {
	case !valid:
		return errs.Usage.New("%s takes %s; put a phrase of several words in quotes", c.Verb, usage)
	case c.Count < 0 || c.For < 0:
		return errs.Usage.New("a count or a time cannot be negative: write, say, --count 3 or --for 10m")
	case c.Max != "" && rules.Rank(c.Max) < 0:
		return InvalidPriority(c.Max)
	}
	return nil
}

func applyVerb(h *store.Store, control Control, agents []*directory.Record) (string, error) {
	switch verb := control.Verb; {
	case verb == "allow" && control.Typing:
		return allowTyping(h, agents[0], agents[1], control.For)
	case verb == "allow":
		return allow(h, control, agents)
	case verb == "pair":
		return pair(h, agents[0], agents[1], control.For)
	case verb == "pause" && control.All:
		return "every agent's mail is held until: panetalk resume --all", h.Pause(nil)
	case verb == "pause":
		return "the mail of " + identity.Label(h, agents[0]) + " is held until you resume it", h.Pause(agents[0])
	case verb == "resume" && control.All:
		return "every agent's mail is released", h.Resume(nil)
	case verb == "resume":
		return "the mail of " + identity.Label(h, agents[0]) + " is released", h.Resume(agents[0])
	}
	a, b := agents[0], agents[1]
	both := identity.Label(h, a) + " and " + identity.Label(h, b)
	switch {
	case control.Verb == "deny":
		return both + " may not talk", SetConsent(h, a, b, PairDenied, true)
	case control.Verb == "revoke":
		return "the approval and grants between " + both + " have ended; their history is kept",
			cmp.Or(SetConsent(h, a, b, "", false), dropGrants(h, a, b), dropGrants(h, b, a), turns.DropPendingInstruction(h, a, b),
				turns.DropPendingInstruction(h, b, a))
	case control.Remember, a.Life() == place.Dead && b.Life() == place.Dead: // there is no process for it to end with
		return both + " may talk from now on", SetConsent(h, a, b, PairApproved, true)
	}
	return both + " may talk until either ends", SetConsent(h, a, b, PairApproved, false)
}

func allow(h *store.Store, control Control, agents []*directory.Record) (string, error) {
	from, whom := agents[0], "any agent"
	g := Grant{Left: control.Count, For: control.For, Since: clock.Now(), Max: cmp.Or(control.Max, rules.Steering)}
	if g.Left == 0 && g.For == 0 {
		g.Left = 1
	}
	if len(agents) == 2 {
		g.To, whom = agents[1].Address, identity.Label(h, agents[1])
		warnOfDeny(h, from, agents[1])
	}
	if control.ResetRate {
		if err := resetRate(h, from); err != nil {
			return "", err
		}
	}
	done := fmt.Sprintf("%s may write to %s", identity.Label(h, from), whom)
	if g.Left == 1 {
		done += " once"
	} else if g.Left > 1 {
		done += fmt.Sprintf(" %d times", g.Left)
	}
	if g.For > 0 {
		done += " in the next " + g.For.String()
	}
	return done, changeGrants(h, from, func(all Grants) Grants {
		return append(slices.DeleteFunc(all, func(old Grant) bool { return old.To == g.To && old.isAllow() }), g)
	})
}

// dropGrants ends every grant under which from could write to to.
func dropGrants(h *store.Store, from, to *directory.Record) error {
	return changeGrants(h, from, func(all Grants) Grants {
		return slices.DeleteFunc(all, func(g Grant) bool { return g.To == "" || to.Owns(g.To) })
	})
}
