package resolve

import (
	"cmp"
	"slices"
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/sentence"
	"panetalk/resolve/internal/words"
)

// A reading is a parse with its recipient resolved.
type reading struct {
	sentence.Parse
	decision
}

// read resolves a phrase. The result is certain when a parse matches an agent, has no
// Doubt, and no other parse finds a different recipient.
func (res *resolver) read(phrase string) Result {
	if exact := res.byAddressOrPlace(strings.TrimSpace(phrase)); exact != nil {
		return res.result(*exact)
	}
	phrase = words.Unquote(phrase)
	s := sentence.New(phrase, res.Index)
	readings := res.readings(phrase, s.Parses(0))
	if d, ok := res.recipientOnly(phrase, s.Text, readings); ok {
		return res.result(d)
	}
	if len(readings) == 0 {
		var guess reading
		if later := res.readings(phrase, s.Parses(s.NextSendVerb())); len(later) > 0 {
			guess = later[0]
		}
		return res.unsure(phrase, s.Text, guess, "it is not one of the forms that are understood without a model")
	}
	first := readings[0]
	if doubt := cmp.Or(first.Doubt, res.doubt(readings)); doubt != "" {
		return res.unsure(phrase, s.Text, first, doubt)
	}
	r := res.result(first.decision)
	r.Message, r.Draft, r.Handover = first.Message, first.Draft, first.Handover
	r.Compose, r.SendableAsTyped, r.reasons.compose = first.ComposeReason != "", first.SendableAsTyped, first.ComposeReason
	if r.Compose && !r.SendableAsTyped && (r.Outcome == Match || r.Outcome == Group) {
		r.Guess = r.Candidates
	}
	return r
}

// recipientOnly resolves a phrase that has a recipient and no message. If the phrase also
// parses as a name followed by a message, it sets Doubt on that reading.
func (res *resolver) recipientOnly(phrase string, t words.Text, readings []reading) (decision, bool) {
	if t.Key(len(t)-1) == "." {
		t = t[:len(t)-1]
	}
	if (len(t) != 1 || t[0].Unspaced()) && !description.IsRecipientOnly(t, res.Index) {
		return decision{}, false
	}
	d := res.decideRecipient(phrase, t, nil)
	if len(readings) == 0 {
		return d, true
	}
	first, term := &readings[0], res.Index.Term(t, 0)
	whole := term.Tokens == len(t) && term.Exact.Is(labels.Name) || first.DirectAddress && description.Find(t, res.Index, 0).End == len(t)
	if first.DirectAddress {
		first.Doubt = "all of it may describe the recipient"
	}
	return d, d.outcome != None && (first.outcome == None || whole)
}

// readings resolves the recipient of each parse. Those that match no agent come last.
func (res *resolver) readings(phrase string, parses []sentence.Parse) []reading {
	var found, rest []reading
	decided := map[[2]int]decision{}
	for _, p := range parses {
		if p.NoRecipientReason != "" {
			rest = append(rest, reading{p, decision{outcome: None, why: p.NoRecipientReason}})
			continue
		}
		key := [2]int{p.Recipient[0].Start, len(p.Excluded)}
		if _, ok := decided[key]; !ok {
			decided[key] = res.decideRecipient(phrase, p.Recipient, p.Excluded)
		}
		if r := (reading{p, decided[key]}); r.outcome == None {
			rest = append(rest, r)
		} else {
			found = append(found, r)
		}
	}
	return append(found, rest...)
}

// doubt says why the first reading may be wrong, given the agent list and the other readings, or returns "".
func (res *resolver) doubt(readings []reading) string {
	first := readings[0]
	switch {
	case slices.ContainsFunc(readings, func(r reading) bool { return r.outcome != None && r.said != first.said }):
		return "it can be read with different recipients"
	case first.outcome == None && (!first.ClearRecipient || first.DirectAddress || res.mayBeSomebody(first)):
		return "it is not clear who is meant"
	case first.outcome == Tie && first.Group && len(first.Wanted) > 1:
		return "one of its recipients fits several agents"
	case first.DirectAddress && len(res.where(func(i int) bool { return res.isCaller(i) && first.tables[0].Misses(i) == 0 })) > 0:
		return "it may be addressed to the sending agent"
	}
	return ""
}

// mayBeSomebody reports whether a model might identify a recipient that matches no label: one
// that is described indirectly ("the database one", "on my laptop"), misheard by dictation,
// or written in a different script from the labels.
func (res *resolver) mayBeSomebody(r reading) bool {
	if len(r.tables) == 0 || res.unknownWord(r.tables[0]) == nil {
		return false
	}
	t, word := r.Recipient, res.unknownWord(r.tables[0]).Text
	if mine := words.List("my").Within(t, 0, len(t)); mine || res.unknownMachine(r.decision) != "" {
		return mine
	}
	return words.List("one guy").Within(t, 0, len(t)) || t.Key(len(t)-1) == "session" ||
		slices.ContainsFunc(res.agents, func(a *Agent) bool {
			return words.SoundsLike(word, words.Fold(a.Harness)) || words.SoundsLike(word, words.Fold(a.Name)) ||
				words.Token{Key: word + a.Name + a.WindowName}.Unspaced()
		})
}

// result builds the Result for a decision.
func (res *resolver) result(d decision) Result {
	r := Result{Outcome: d.outcome, Nearest: []Agent{}, Guess: []Agent{}, Ambiguous: []Mention{}}
	if d.outcome == None {
		r.Nearest, r.UnknownMachine, d.agents = res.list(res.nearest(d)), res.unknownMachine(d), nil
	}
	r.Candidates, r.reasons = res.list(d.agents), &reasons{resolver: res, decision: d, chosen: d.agents, why: d.why}
	return r
}

// unsure builds the Result for a sentence that is not understood: the agents it mentions, and a guess for a person to confirm.
func (res *resolver) unsure(phrase string, t words.Text, guess reading, why string) Result {
	var agents []int
	ambiguous := []Mention{}
	for _, m := range res.mentions(phrase, t, guess.decision) {
		agents = append(agents, m.agents...)
		repeated := slices.ContainsFunc(ambiguous, func(other Mention) bool { return strings.EqualFold(other.Words, m.words) })
		if m.ambiguous && !repeated {
			ambiguous = append(ambiguous, Mention{m.words, res.list(m.agents)})
		}
	}
	slices.Sort(agents)
	r := res.result(decision{outcome: Unsure, agents: slices.Compact(agents), why: why})
	r.Ambiguous, r.Message = ambiguous, cmp.Or(guess.Message, strings.TrimSpace(phrase))
	if guess.outcome == Match || guess.outcome == Group {
		r.Guess = res.list(guess.agents)
	} else if len(r.Candidates) == 1 && guess.outcome == "" {
		r.Guess = r.Candidates
	}
	return r
}
