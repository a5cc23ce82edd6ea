package hub

import (
	"fmt"
	"slices"
	"strings"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// A pass is the leave to send one message.
type pass struct {
	note     string       // for the sender, if its priority was lowered
	use      func() error // spends a person's grant, if it rests on one
	giveBack func()
}

// ruling gathers the facts for a message from one agent to another.
func (h *Hub) ruling(from, to *record) rules.Case {
	host := h.hostOf(from)
	return rules.Case{
		From: h.senderSide(from), To: h.side(to), Granted: h.grants(from).covering(to).Max,
		Attests: can(from, CanTurns) || can(host, CanTurns),
		Asked:   h.activity(from).AskedBy != "" || h.isDeferred(from, to) || (host != from && h.activity(host).AskedBy != ""),
	}
}

// admit applies rules, consent and rates, and settles the header's priority and hops.
func (s *sending) admit(to *record, header *mail.Header, answer bool) (pass, error) {
	h := s.hub
	granted := pass{use: func() error { return nil }, giveBack: func() {}}
	if err := h.checkPin(s.from, to); err != nil && !s.spoken {
		return pass{}, err
	}
	if s.chartered {
		header.Hops = 0 // the charter's limit of legs bounds this chain
		return granted, nil
	}
	facts := h.ruling(s.from, to)
	header.Asked, header.Spoken = header.Asked || facts.Asked || s.spoken, s.spoken
	facts.Asked, facts.Answer, facts.Hops, facts.Priority = header.Asked, answer, header.Hops, header.Priority
	decision := h.rules().Decide(facts)
	if decision.Code != "" {
		return pass{}, h.refusal(decision, s.from, to)
	}
	if err := h.unasked(header, s.from, to); err != nil {
		return pass{}, err
	}
	if err := h.consent(s.from, to, !s.AskHere); err != nil {
		return pass{}, err
	}
	if limit := s.rate(to); limit.Code != "" {
		return pass{}, h.refusal(limit, s.from, to)
	}
	if decision.Free {
		header.Hops = 0
	}
	if decision.Grant {
		granted.use, granted.giveBack = h.spendGrant(s.from, to)
	}
	if !s.spoken {
		granted = h.spendDeferral(granted, s.from, to)
	}
	if !s.spoken && rules.Rank(header.Priority) < rules.Rank(decision.Max) {
		header.Priority = decision.Max
		granted.note = fmt.Sprintf("lowered from %s to %s, the most that the rules let you send", s.Priority, decision.Max)
	}
	if header.Priority == Interrupt && len(to.Can) > 0 && !can(to, CanInterrupt) {
		header.Priority = Steering
		granted.note = fmt.Sprintf("lowered from interrupt to steering: the host of %s cannot be interrupted", h.label(to))
	}
	return granted, nil
}

// refusal gives a decision in the rules' own words, with what can be done instead.
func (h *Hub) refusal(decision rules.Decision, from, to *record) *Error {
	message := fmt.Sprintf("nothing was sent to %s: %s", h.label(to), Inert(decision.Reason))
	if source := h.cite(decision.Source); source != "" {
		message += " (" + source + ")"
	}
	return failure(Refused, decision.Code, "%s\n%s", message, h.nextStep(decision, from, to))
}

func (h *Hub) nextStep(decision rules.Decision, from, to *record) string {
	switch decision.Code {
	case rules.CodeBroken:
		return "a person can see what is wrong with: panetalk rules check"
	case rules.CodeDenied:
		return "you may write to: " + strings.Join(h.reachable(from), ", ")
	case rules.CodeRate:
		return "wait, or say it all in one message"
	}
	return fmt.Sprintf("tell your person instead, who can let it through with: panetalk allow %s %s", from.Address, to.Address)
}

// reachable names the live agents whom no rule or person denies to a sender, and the human.
func (h *Hub) reachable(from *record) []string {
	const most = 12
	records, _ := h.records()
	var labels []string
	for _, r := range records {
		if r.Address != from.Address && r.Life() != place.Dead &&
			h.rules().Decide(h.ruling(from, r)).Code != rules.CodeDenied && h.binding(from, r) != pairDenied {
			label := h.label(r)
			if role, _ := h.role(r); role != "" && role != label {
				label += " (" + Inert(role) + ")"
			}
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	labels = slices.Compact(labels)
	if len(labels) > most {
		labels = append(labels[:most], "others in panetalk roster")
	}
	return append(labels, ident.Human)
}
