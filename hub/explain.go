package hub

import (
	"os"

	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// An Explanation says whether one may write to another unasked, and which line of the rules decides.
type Explanation struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Allowed   bool   `json:"allowed"`
	WhenAsked bool   `json:"when_asked"` // it is allowed in a human turn
	Reason    string `json:"reason"`
	Max       string `json:"max"`     // the highest priority
	Source    string `json:"source"`  // the deciding line or default, as people read it
	Line      int    `json:"line"`    // 0 if no line of the file decides
	Consent   string `json:"consent"` // what a person must still do, if anything
}

// Explain applies the rules to two agents. Words that name no single agent are
// taken as a role that a person gave, so that rules can be tried before anyone runs.
func (c *Caller) Explain(from, to string) (Explanation, error) {
	h := c.hub
	sender, err := c.agentOrRole(from)
	if err != nil {
		return Explanation{}, err
	}
	recipient, err := c.agentOrRole(to)
	if err != nil {
		return Explanation{}, err
	}
	facts := h.ruling(sender, recipient)
	facts.Asked, facts.Priority = false, Interrupt
	decision := h.rules().Decide(facts)
	facts.Asked = true
	explanation := Explanation{
		From: h.label(sender), To: h.label(recipient), Allowed: decision.Code == "", WhenAsked: h.rules().Decide(facts).Code == "",
		Reason: decision.Reason, Max: decision.Max, Source: h.cite(decision.Source),
	}
	if decision.Source != (rules.Source{}) {
		explanation.Line = h.rules().Line(decision.Source)
	}
	if problem := h.lacksConsent(sender, recipient); problem != nil {
		explanation.Consent = problem.Code
	}
	return explanation, nil
}

func (c *Caller) agentOrRole(words string) (*record, error) {
	found, err := c.recipients(words, true)
	if len(found) == 1 && err == nil {
		return found[0], nil
	}
	if problem := asError(err); problem != nil && (problem.Kind != NotFound || checkName("role", words) != nil) {
		return nil, err
	}
	r := &record{Address: address("role", words), Role: words, GivenRole: words, Can: []string{CanTurns}}
	if len(found) == 0 {
		c.hub.warnf("no agent is called %q, so it is taken as a role", words)
		dir, _ := os.Getwd()
		r.Place.Project, _ = place.Project(dir)
		return r, nil
	}
	if !c.hub.hasRole(found[0], words) {
		_, err := c.recipient(words)
		return nil, err
	}
	r.Place.Project = found[0].Place.Project
	return r, nil
}
