package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Side is what the rules know of a sender or a recipient.
type Side struct {
	Person       bool
	Agent        bool     // neither this nor Person: a script
	Roles        []string // every role that it has or had: each counts for a deny
	VerifiedRole string   // the role that a person or the role map gave: only it counts for an allow
	Project      string
}

// An Input describes one message that is about to be sent.
type Input struct {
	From, To         Side
	Priority         string // as asked for
	ReportsTurns     bool   // the sender's harness can detect a human turn
	InHumanTurn      bool   // this is one
	Reply            bool   // it is a reply in an exchange that is open, or the first to a request
	UnrequestedReply bool   // it is any other reply
	Team             bool   // one of the two spawned the other
	AllowedByPair    bool   // a person's `pair` covers it
	Granted          string // a person's `allow` covers it, up to this priority
	Hops             int    // its position in a chain of messages with no person in it
}

// A Decision says whether a message may go, and what decided.
type Decision struct {
	Code           string // why not; "" if it may
	Reason         string
	Source         Source // zero if no key of the file decided
	Max            string // the highest priority
	ExemptFromHops bool   // it counts as no hop
	Grant          bool   // it uses the person's `allow`
}

// The codes of a refusal.
const (
	CodeBroken  = "rules-broken"
	CodeDenied  = "denied"
	CodeUnasked = "not-asked"
	CodeHops    = "hop-limit"
)

// Decide checks a message against the rules. The hub checks rate limits and consent separately.
func (r *Rules) Decide(c Input) Decision {
	switch {
	case c.From.Person:
		return Decision{Reason: "a person may send anything anywhere", Max: Interrupt, ExemptFromHops: true}
	case r.Locked:
		return Decision{Code: CodeBroken, Reason: "the rules file is invalid and no earlier valid one is stored, so only people may send"}
	case c.To.Person:
		return Decision{Reason: "anyone may report to the human", Max: Steering, ExemptFromHops: true}
	}
	for i, deny := range r.Deny {
		if deny.covers(c, c.From.Roles) {
			reason := cmp.Or(deny.Reason, fmt.Sprintf("%s may not write to %s", deny.From, deny.To))
			return Decision{Code: CodeDenied, Reason: reason, Source: Source{"deny", i}}
		}
	}
	decision := r.byDefault(c)
	if allow, found := r.allowed(c); found {
		if decision.Code == "" && Rank(decision.Max) < Rank(allow.Max) {
			allow.Max = decision.Max // an allow never takes anything away
		}
		decision = allow
	}
	// A grant is spent only where it makes a difference.
	if c.Granted != "" && (decision.Code != "" || max(Rank(c.Granted), Rank(c.Priority)) < Rank(decision.Max)) {
		return Decision{Reason: "a person allowed it", Max: c.Granted, ExemptFromHops: true, Grant: true}
	}
	return decision
}

// allowed returns the most generous [[allow]] that covers the message.
func (r *Rules) allowed(c Input) (best Decision, found bool) {
	for i, allow := range r.Allow {
		most := cmp.Or(allow.Max, Steering)
		if allow.covers(c, []string{c.From.VerifiedRole}) && (!found || Rank(most) < Rank(best.Max)) {
			reason := fmt.Sprintf("%s may write to %s unasked", allow.From, allow.To)
			best, found = Decision{Reason: reason, Source: Source{"allow", i}, Max: most, ExemptFromHops: true}, true
		}
	}
	return best, found
}

func (r *Rules) byDefault(c Input) Decision {
	decision := Decision{Source: Source{Key: "agent_send"}, Max: Steering, ExemptFromHops: !c.From.Agent || !c.To.Agent}
	switch {
	case !c.From.Agent:
		decision.Reason, decision.Source = "a script may send, within the limits", Source{}
	case c.AllowedByPair:
		decision.Reason, decision.Source, decision.ExemptFromHops = "a person paired them", Source{}, true
	case r.AgentSend == Never:
		decision.Code, decision.Reason = CodeUnasked, "agents may write only to the human"
	case c.Team:
		decision.Reason, decision.ExemptFromHops = "a lead and an agent that it spawned are a team", true
	case c.InHumanTurn:
		decision.Reason = "its user asked in this turn"
	case r.AgentSend == Always:
		decision.Reason = "agents may always send"
	case c.Reply:
		decision.Reason = "an exchange stays open until one side reports it complete"
	case !c.ReportsTurns:
		decision.Reason = "its harness cannot tell who started a turn, so only the limits apply"
	case c.UnrequestedReply:
		decision.Code, decision.Reason = CodeUnasked, "that exchange has been reported complete"
	default:
		decision.Code = CodeUnasked
		decision.Reason = "an agent sends a new message only in a turn that its user started, or to its team or pair"
	}
	if decision.Code == "" && !decision.ExemptFromHops && r.Limits.Hops > 0 && c.Hops > r.Limits.Hops {
		reason := fmt.Sprintf("agents have passed %d messages in a row with no person in the chain", r.Limits.Hops)
		return Decision{Code: CodeHops, Reason: reason, Source: Source{Key: "limits.hops"}}
	}
	return decision
}

func (p Pair) covers(c Input, fromRoles []string) bool {
	inProject := p.Project == "" || p.Project == "*" ||
		(strings.EqualFold(p.Project, c.From.Project) && strings.EqualFold(p.Project, c.To.Project))
	return inProject && holds(fromRoles, p.From) && holds(c.To.Roles, p.To)
}

func holds(roles []string, role string) bool {
	return role == "*" || slices.ContainsFunc(roles, func(held string) bool { return strings.EqualFold(held, role) })
}
