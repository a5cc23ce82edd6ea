// Package policy decides whether a sender may write to a recipient. It goes by the rules, the rate limits, and what the person
// has allowed: a grant lets an agent write to another, and consent is the approval of a first contact between two agents.
//
// [Sender.Admit] checks a message. The person's controls, which change the result, go through [Prepare] and [Apply].
package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// A Sender is who sends a message, and on what terms.
type Sender struct {
	Store       *store.Store
	From        *directory.Record
	TypedByUser bool          // its person typed the message
	Auto        bool          // the message is its automatic reply, of which a request has at most one
	PreApproved bool          // the message is one step of a relay, whose plan a person has approved
	Age         time.Duration // how long ago it was sent, if it came from another machine
	Lock        *disk.Lock    // the sender's; it guards keys, rates, grants and answers
}

// A Permit allows one message to be sent. It may depend on things that sending uses up, such as a person's grant.
type Permit struct {
	To      *directory.Record
	Note    string // for the sender, if its priority was lowered
	uses    []func() error
	refunds []func()
}

func (p *Permit) dependOn(use func() error, refund func()) {
	p.uses, p.refunds = append(p.uses, use), append(p.refunds, refund)
}

// Use consumes what the permit depends on. Call it before the commit.
func (p *Permit) Use() error {
	for _, use := range p.uses {
		if err := use(); err != nil {
			return err
		}
	}
	return nil
}

// Refund undoes Use, for a message that could not be stored.
func (p *Permit) Refund() {
	for _, refund := range p.refunds {
		refund()
	}
}

// RuleInput gathers the facts for a message from one agent to another. A human turn is one that a person's prompt started.
func RuleInput(h *store.Store, from, to *directory.Record) rules.Input {
	parent, grants := identity.ParentOrSelf(h, from), GrantsOf(h, from)
	return rules.Input{
		From: identity.SenderSide(h, from), To: identity.RuleSide(h, to),
		Granted: grants.covering(to).Max, AllowedByPair: grants.pairs(to), Team: sameTeam(from, to),
		ReportsTurns: identity.TurnReportingAgent(h, from) != nil,
		InHumanTurn:  h.Activity(from).AskedBy != "" || turns.HasPendingInstruction(h, from, to) || (parent != from && h.Activity(parent).AskedBy != ""),
	}
}

// Admit applies rules, consent and rate limits, and sets the header's priority and hops.
func (s *Sender) Admit(to *directory.Record, header *mailbox.Header, reply Reply) (Permit, error) {
	h := s.Store
	granted := Permit{To: to}
	if naming.Kind(s.From.Address) == naming.Hub {
		return granted, nil
	}
	// A /talk sentence limits its turn to the recipients that it names. An automatic reply belongs to an earlier turn.
	if err := turns.CheckNamedRecipient(h, s.From, to); err != nil && !s.TypedByUser && !s.Auto {
		return Permit{}, err
	}
	if s.PreApproved {
		header.Hops = 0 // the relay's own limit on its steps bounds this chain
		return granted, nil
	}
	facts := RuleInput(h, s.From, to)
	header.InHumanTurn, header.TypedByUser = !s.Auto && (header.InHumanTurn || facts.InHumanTurn || s.TypedByUser), s.TypedByUser
	facts.InHumanTurn, facts.Hops, facts.Priority = header.InHumanTurn, header.Hops, header.Priority
	facts.Reply, facts.UnrequestedReply = reply.FirstReply || reply.ExchangeOpen, reply.Unrequested
	if s.Auto { // an automatic reply uses no grant, and cannot cause a loop, since it asks for nothing
		facts.Granted, facts.Hops = "", 0
	}
	decision := h.Rules().Decide(facts)
	if decision.Code != "" {
		s.recordStall(to, header, decision) // shows the person that this agent is blocked
		return Permit{}, refusal(h, decision, s.From, to)
	}
	if err := checkConsent(h, header, s.From, to); err != nil {
		return Permit{}, err
	}
	if limit := s.rate(to); limit.Code != "" {
		s.recordStall(to, header, limit)
		return Permit{}, refusal(h, limit, s.From, to)
	}
	if decision.ExemptFromHops {
		header.Hops = 0
	}
	if decision.Grant {
		granted.dependOn(spendGrant(h, s.From, to))
	}
	if !s.TypedByUser && !s.Auto {
		granted.dependOn(turns.UsePendingInstruction(h, s.From, to))
	}
	granted.Note = s.limitPriority(to, header, decision.Max)
	return granted, nil
}

// limitPriority lowers a message's priority to what the rules and its reader's harness allow, and returns a note if it did.
func (s *Sender) limitPriority(to *directory.Record, header *mailbox.Header, most string) (note string) {
	if !s.TypedByUser && rules.Rank(header.Priority) < rules.Rank(most) {
		note = fmt.Sprintf("lowered from %s to %s, the most that the rules let you send", header.Priority, most)
		header.Priority = most
	}
	if header.Priority == rules.Interrupt && len(to.Can) > 0 && !to.HasAbility(profile.CanInterrupt) {
		note = fmt.Sprintf("lowered from interrupt to steering: the harness of %s cannot be interrupted", identity.Label(s.Store, to))
		header.Priority = rules.Steering
	}
	return note
}

// refusal turns a decision into an error that gives the rules' reason, and what can be done instead.
func refusal(h *store.Store, decision rules.Decision, from, to *directory.Record) *errs.Error {
	message := fmt.Sprintf("nothing was sent to %s: %s", identity.Label(h, to), textutil.Escape(decision.Reason))
	if source := h.Cite(decision.Source); source != "" {
		message += " (" + source + ")"
	}
	return errs.Named(errs.Refused, decision.Code).New("%s\n%s", message, nextStep(h, decision, from, to))
}

func nextStep(h *store.Store, decision rules.Decision, from, to *directory.Record) string {
	switch decision.Code {
	case rules.CodeBroken:
		return "a person can see what is wrong with: panetalk rules check"
	case rules.CodeDenied:
		return "you may write to: " + strings.Join(reachable(h, from), ", ")
	case rules.CodeRate:
		return "wait, or say it all in one message"
	}
	return fmt.Sprintf("tell your user instead, who can let it through with: panetalk allow %s %s", from.Address, to.Address)
}

// reachable lists the human, and the live agents that no rule or person forbids a sender to write to.
func reachable(h *store.Store, from *directory.Record) []string {
	const most = 12
	records, _ := h.Records()
	var labels []string
	for _, r := range records {
		if r.Address != from.Address && r.Life() != place.Dead &&
			h.Rules().Decide(RuleInput(h, from, r)).Code != rules.CodeDenied && EffectiveConsent(h, from, r) != PairDenied {
			label := identity.Label(h, r)
			if role, _ := identity.RoleOf(h, r); role != "" && role != label {
				label += " (" + textutil.Escape(role) + ")"
			}
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	labels = slices.Compact(labels)
	if len(labels) > most {
		labels = append(labels[:most], "others in panetalk roster")
	}
	return append(labels, naming.Human)
}

// InvalidPriority returns the error for a word that is not a priority.
func InvalidPriority(word string) *errs.Error {
	return errs.BadPriority.New("invalid priority %.80q: use one of %s", word, strings.Join(rules.Priorities(), ", "))
}

// checkConsent is [LacksConsent], but refuses a first contact in a test script's thread (--tester),
// from which the person may not be asked.
func checkConsent(h *store.Store, header *mailbox.Header, from, to *directory.Record) *errs.Error {
	problem := LacksConsent(h, from, to)
	if header.Tester && errs.ApprovalRequired.Matches(problem) {
		return errs.TesterThreadHuman.New("nothing was sent: the first contact between %s and %s needs a person's approval, "+
			"which cannot be asked for from the tester's thread %s: tell the tester",
			identity.Label(h, from), identity.Label(h, to), textutil.Escape(header.Thread))
	}
	return problem
}
