package policy

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/profile"
	"panetalk/hub/roster"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// An Explanation says whether a sender may write to a recipient outside a human turn, and which line of the rules decides.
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
func Explain(c *identity.Caller, from, to string) (Explanation, error) {
	h := c.Store
	sender, err := agentOrRole(c, from)
	if err != nil {
		return Explanation{}, err
	}
	recipient, err := agentOrRole(c, to)
	if err != nil {
		return Explanation{}, err
	}
	facts := RuleInput(h, sender, recipient)
	facts.InHumanTurn, facts.Priority = false, rules.Interrupt
	decision := h.Rules().Decide(facts)
	facts.InHumanTurn = true
	explanation := Explanation{
		From: identity.Label(h, sender), To: identity.Label(h, recipient),
		Allowed: decision.Code == "", WhenAsked: h.Rules().Decide(facts).Code == "",
		Reason: decision.Reason, Max: decision.Max, Source: h.Cite(decision.Source), Line: h.Rules().Line(decision.Source),
	}
	if problem := LacksConsent(h, sender, recipient); problem != nil {
		explanation.Consent = problem.Code
	}
	return explanation, nil
}

func agentOrRole(c *identity.Caller, words string) (*directory.Record, error) {
	found, err := roster.Recipients(c, words, true)
	if len(found) == 1 && err == nil {
		return found[0], nil
	}
	if problem := errs.As(err); problem != nil && (problem.Kind != errs.NotFound || identity.CheckName("role", words) != nil) {
		return nil, err
	}
	r := &directory.Record{Address: identity.NewAddress("role", words), Role: words, GivenRole: words,
		Can: []string{profile.CanTurns}}
	if len(found) == 0 {
		c.Store.Warnf("no agent is called %q, so it is taken as a role", words)
		dir, _ := os.Getwd()
		r.Place.Project, _ = place.Project(dir)
		return r, nil
	}
	if !identity.HasRole(c.Store, found[0], words) {
		_, err := roster.Recipient(c, words)
		return nil, err
	}
	r.Place.Project = found[0].Place.Project
	return r, nil
}

// CheckRules returns the path of the rules file, whether there is one, and what is wrong with it.
// It warns of a rule that seems to cover nobody.
func CheckRules(h *store.Store) (path string, exists bool, err error) {
	_, _, err = store.ReadRules(h.RulesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return h.RulesFile, false, nil
	} else if err != nil {
		return h.RulesFile, true, errs.Named(errs.BadInput, rules.CodeBroken).New("%v", err)
	}
	// Rules also keeps it as the last good one
	if warning := h.Rules().Lint(func(word string) bool { return isNameAlone(h, word) }); warning != nil {
		h.Warnf("%s: %s", h.RulesFile, textutil.Escape(warning.Error()))
	}
	return h.RulesFile, true, nil
}

// isNameAlone reports whether a word is an agent's name, and no agent's role.
func isNameAlone(h *store.Store, word string) bool {
	if len(h.Agents.ByName(word)) == 0 {
		return false
	}
	records, _ := h.Records()
	return !slices.ContainsFunc(records, func(r *directory.Record) bool { return identity.HasRole(h, r, word) })
}
