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

// A reading is a parse with its recipient judged.
type reading struct {
	sentence.Parse
	decision
}

// read answers a phrase. It is sure when a parse finds somebody, has no doubt, and no other finds anybody else.
func (w *resolver) read(phrase string) Result {
	if exact := w.byAddressOrPlace(strings.TrimSpace(phrase)); exact != nil {
		return w.result(*exact)
	}
	phrase = words.Unquote(phrase)
	s := sentence.New(phrase, w.Index)
	readings := w.readings(phrase, s.Parses(0))
	if o, ok := w.recipientOnly(phrase, s.Text, readings); ok {
		return w.result(o)
	}
	if len(readings) == 0 {
		var guess reading
		if later := w.readings(phrase, s.Parses(s.NextSendVerb())); len(later) > 0 {
			guess = later[0]
		}
		return w.unsure(phrase, s.Text, guess, "it is not one of the forms that are understood without a model")
	}
	first := readings[0]
	if doubt := cmp.Or(first.Doubt, w.doubt(readings)); doubt != "" {
		return w.unsure(phrase, s.Text, first, doubt)
	}
	r := w.result(first.decision)
	r.Message, r.Draft, r.Handover = first.Message, first.Draft, first.Handover
	r.Compose, r.Plain, r.reasons.compose = first.Compose != "", first.Plain, first.Compose
	if r.Compose && !r.Plain && (r.Outcome == Match || r.Outcome == Group) {
		r.Guess = r.Candidates
	}
	return r
}

// recipientOnly judges a phrase that only says who is meant. If a name and a message fit it as well, it marks that reading as doubtful.
func (w *resolver) recipientOnly(phrase string, t words.Text, readings []reading) (decision, bool) {
	if t.Key(len(t)-1) == "." {
		t = t[:len(t)-1]
	}
	if (len(t) != 1 || t[0].Unspaced()) && !description.IsRecipientOnly(t, w.Index) {
		return decision{}, false
	}
	o := w.decideRecipient(phrase, t, nil)
	if len(readings) == 0 {
		return o, true
	}
	first, term := &readings[0], w.Index.Term(t, 0)
	whole := term.Tokens == len(t) && term.Exact.Is(labels.Name) || first.DirectAddress && description.Find(t, w.Index, 0).End == len(t)
	if first.DirectAddress {
		first.Doubt = "all of it may describe the recipient"
	}
	return o, o.outcome != None && (first.outcome == None || whole)
}

// readings judges the parses. Those that find nobody come last.
func (w *resolver) readings(phrase string, parses []sentence.Parse) []reading {
	var found, rest []reading
	judged := map[[2]int]decision{}
	for _, p := range parses {
		if p.NoRecipientReason != "" {
			rest = append(rest, reading{p, decision{outcome: None, why: p.NoRecipientReason}})
			continue
		}
		key := [2]int{p.Recipient[0].Start, len(p.Excluded)}
		if _, ok := judged[key]; !ok {
			judged[key] = w.decideRecipient(phrase, p.Recipient, p.Excluded)
		}
		if r := (reading{p, judged[key]}); r.outcome == None {
			rest = append(rest, r)
		} else {
			found = append(found, r)
		}
	}
	return append(found, rest...)
}

// doubt says why the first reading may be wrong, given the directory and the others.
func (w *resolver) doubt(readings []reading) string {
	first := readings[0]
	switch {
	case slices.ContainsFunc(readings, func(r reading) bool { return r.outcome != None && r.said != first.said }):
		return "it can be read with different recipients"
	case first.outcome == None && (!first.ClearRecipient || first.DirectAddress || w.mayBeSomebody(first)):
		return "it is not clear who is meant"
	case first.outcome == Tie && first.Group && len(first.Wanted) > 1:
		return "one of its recipients fits several agents"
	case first.DirectAddress && len(w.where(func(i int) bool { return w.isCaller(i) && first.tables[0].Misses(i) == 0 })) > 0:
		return "it may be addressed to the asker"
	}
	return ""
}

// mayBeSomebody reports whether a recipient whom no label fits may be one that a model can place: it is
// described ("the database one", "on my laptop"), misheard, or in another script than the labels.
func (w *resolver) mayBeSomebody(r reading) bool {
	if len(r.tables) == 0 || w.unknownWord(r.tables[0]) == nil {
		return false
	}
	t, word := r.Recipient, w.unknownWord(r.tables[0]).Text
	if mine := words.List("my").Within(t, 0, len(t)); mine || w.unknownMachine(r.decision) != "" {
		return mine
	}
	return words.List("one guy").Within(t, 0, len(t)) || t.Key(len(t)-1) == "session" ||
		slices.ContainsFunc(w.agents, func(a *Agent) bool {
			return words.SoundsLike(word, words.Fold(a.Harness)) || words.SoundsLike(word, words.Fold(a.Name)) ||
				words.Token{Key: word + a.Name + a.WindowName}.Unspaced()
		})
}

// result gives the answer for a judged recipient.
func (w *resolver) result(o decision) Result {
	r := Result{Outcome: o.outcome, Nearest: []Agent{}, Guess: []Agent{}, Ambiguous: []Mention{}}
	if o.outcome == None {
		r.Nearest, r.UnknownMachine, o.agents = w.list(w.nearest(o)), w.unknownMachine(o), nil
	}
	r.Candidates, r.reasons = w.list(o.agents), &reasons{resolver: w, decision: o, chosen: o.agents, why: o.why}
	return r
}

// unsure gives the answer for a sentence that is not understood: whom it mentions, and a guess for a person to confirm.
func (w *resolver) unsure(phrase string, t words.Text, guess reading, why string) Result {
	var agents []int
	ambiguous := []Mention{}
	for _, m := range w.mentions(phrase, t, guess.decision) {
		agents = append(agents, m.agents...)
		repeated := slices.ContainsFunc(ambiguous, func(other Mention) bool { return strings.EqualFold(other.Words, m.words) })
		if m.ambiguous && !repeated {
			ambiguous = append(ambiguous, Mention{m.words, w.list(m.agents)})
		}
	}
	slices.Sort(agents)
	r := w.result(decision{outcome: Unsure, agents: slices.Compact(agents), why: why})
	r.Ambiguous, r.Message = ambiguous, cmp.Or(guess.Message, strings.TrimSpace(phrase))
	if guess.outcome == Match || guess.outcome == Group {
		r.Guess = w.list(guess.agents)
	} else if len(r.Candidates) == 1 && guess.outcome == "" {
		r.Guess = r.Candidates
	}
	return r
}
