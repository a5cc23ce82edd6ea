package description

import (
	"slices"

	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
)

// alternative reads "or" and "and". People leave out what the two sides share, so the
// new alternative may begin as a copy of the previous one.
func (r *reader) alternative(i int) int {
	n := english.Ors.MatchLen(r.t, i)
	if negation, _ := r.negation(i); n == 0 || negation > 0 {
		return 0
	}
	r.flush()
	last, next := *r.choice(), i+n
	if negation, _ := r.negation(next); negation > 0 || len(last.Qualifiers) == 0 {
		return n
	}
	if r.negated == positive {
		or := r.t.Key(i) == "or" || r.t.Key(i) == "and/or"
		r.and, r.or = r.and || !or, r.or || or
	}
	fields, preposition := english.PrepositionAt(r.t, next)
	ending := last.Qualifiers[len(last.Qualifiers)-1].Words
	state := labels.IsState(r.t.Key(next)) && !r.hasNounAt(next)
	sameKind := preposition > 0 && (fields == ending[0].PreferredFields || fields.Is(last.Qualifiers[len(last.Qualifiers)-1].SameAsCaller)) ||
		state && labels.IsState(ending[0].Text)
	predicate := preposition > 0 || state || (english.LinkingVerbs+" "+english.Copulas+" "+english.Relatives).Starts(r.t, next)
	switch {
	case predicate && !sameKind && r.t.Key(i) == "and" && r.negated == positive: // "idle and on desk"
		r.prefer = 0
	case r.t.At(next).IsNumber(): // "lanes 1 and 2"
		r.open(last.withoutLast())
		r.run, r.term = slices.Clone(ending[:len(ending)-1]), 0
		r.next = english.Noun{Means: ending[len(ending)-1].NamedField, Allows: ending[len(ending)-1].AllowedFields}
	case predicate || last.attached > 0 && !r.hasNounAt(next): // "on desk or server"
		r.open(last.withoutLast())
	default:
		r.open(Alternative{})
		r.prefer = 0
		if r.negated == oneQualifier {
			r.negated = onePhrase
		}
	}
	return n
}

func (c Alternative) withoutLast() Alternative {
	c.Qualifiers = slices.Clone(c.Qualifiers[:len(c.Qualifiers)-1])
	c.attached = max(c.attached-1, 0)
	return c
}

// hasNounAt reports whether the words from i on have a noun of their own for an agent.
func (r *reader) hasNounAt(i int) bool {
	for ; r.isContent(i) || english.Articles.Has(r.t.Key(i)) || english.Quantifiers.Has(r.t.Key(i)); i++ {
		whole := r.x.Term(r.t, i).Whole
		if english.AgentNouns.Has(r.t.Key(i)) || whole.Is(labels.Role|labels.Name|labels.Address) && !whole.Is(r.prefer&labels.Identity) {
			return true
		}
	}
	return english.Indefinites.Has(r.t.Key(i))
}

// listGoesOn distinguishes the comma of "A, B or C" from that of "the reviewer, claude".
func (r *reader) listGoesOn(next int) bool {
	c := r.choice()
	return c.hasName && r.x.Term(r.t, next).Whole.Is(labels.Name|labels.Address) ||
		len(c.Qualifiers) > 0 && c.hasNoun && r.hasNounAt(next) && english.Ors.Within(r.t, next, len(r.t))
}

// shareEndings copies the words that alternatives share from one to its neighbour:
// "the billing or shop reviewer", "all workers and testers on desk".
func shareEndings(alternatives []Alternative) {
	for i := 1; i < len(alternatives); i++ {
		if c := &alternatives[i]; !c.article && !c.hasName {
			c.All = c.All || alternatives[i-1].All
		}
	}
	for i := len(alternatives) - 1; i > 0; i-- {
		from, to := alternatives[i], &alternatives[i-1]
		if from.article && to.hasNoun || !from.hasNoun || from.hasName || to.hasName || to.attached > 0 || len(to.Qualifiers) == 0 {
			continue
		}
		if !to.hasNoun && from.role != nil {
			to.role, to.hasNoun = from.role, true
			to.add(Qualifier{Words: from.role}, false)
		}
		for _, q := range from.Qualifiers[len(from.Qualifiers)-from.attached:] {
			to.add(q, true)
		}
	}
}
