package description

import (
	"slices"

	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A scope says how far a negation reaches.
type scope uint8

const (
	positive     scope = iota
	oneQualifier       // "the reviewer not on desk in shop"
	onePhrase          // "not the one on desk in shop, …"
	wholeList          // "except lane-1, lane-2 and lane-3"
)

type reader struct {
	phrase
	d       Description
	negated scope
	run     []Word       // the qualifier being read
	term    int          // where its last term begins
	prefer  labels.Field // from the active preposition
	and, or bool         // how the wanted alternatives were joined
	topic   bool         // after "working on" or the like
	next    english.Noun // a field noun whose value has not been read yet
}

// Read parses tokens that all describe the recipient. An unknown word that is not a
// function word becomes a qualifier that no agent will match.
func Read(t words.Text, x *labels.Index) Description {
	r := reader{phrase: phrase{t, x}, d: Description{Wanted: []Alternative{{}}}}
	for i := 0; i < len(t); {
		i += r.step(i)
	}
	r.flush()
	if len(r.d.Wanted) > 1 && slices.ContainsFunc(r.d.Wanted, Alternative.blank) {
		r.d.Anyone = false // "all workers and" was cut short, and is not everybody
	}
	// "A and B" means both.
	r.d.Group = r.d.Group || len(r.d.Wanted) > 1 && r.and && !r.or
	shareEndings(r.d.Wanted)
	shareEndings(r.d.Unwanted)
	r.d.Unwanted = slices.DeleteFunc(r.d.Unwanted, func(c Alternative) bool { return len(c.Qualifiers) == 0 })
	r.d.Anyone = r.d.Anyone || r.d.Wanted[0].hasNoun && len(r.d.Unwanted) > 0
	return r.d
}

func (c Alternative) blank() bool { return len(c.Qualifiers) == 0 && !c.All && !c.article }

// step applies the first rule that accepts token i, and returns the number of tokens consumed.
func (r *reader) step(i int) int {
	for _, rule := range [...]func(int) int{
		r.mark, r.literal, r.likeCaller, r.negate, r.alternative, r.quantity, r.preposition, r.fieldNoun, r.skipFiller,
	} {
		if n := rule(i); n > 0 {
			return n
		}
	}
	n := max(r.x.Term(r.t, i).Tokens, 1)
	if last := i + n - 1; r.t.Key(last) == "one" && r.oneIsNoun(i, last) || english.IsGrammar(r.t.Key(last)) {
		n = 1
	}
	return r.value(i, n)
}

func (r *reader) choices() *[]Alternative {
	if r.negated != positive {
		return &r.d.Unwanted
	}
	return &r.d.Wanted
}

func (r *reader) choice() *Alternative {
	list := *r.choices()
	return &list[len(list)-1]
}

func (r *reader) open(c Alternative) { *r.choices() = append(*r.choices(), c) }

// flush ends the qualifier being read.
func (r *reader) flush() {
	if len(r.run) == 0 {
		return
	}
	c := r.choice()
	first := r.run[0]
	bare := r.term == 0 && len(c.Qualifiers) == 0 && !c.article && !c.All && first.PreferredFields|first.AllowedFields == 0
	c.add(Qualifier{Words: r.run, Bare: bare}, first.PreferredFields != 0)
	r.run = nil
}

func (c *Alternative) add(q Qualifier, attached bool) {
	c.Qualifiers = append(c.Qualifiers, q)
	if c.attached++; !attached {
		c.attached = 0
	}
}

// endShortNegation ends a negation such as "not on desk" once it has its one qualifier.
func (r *reader) endShortNegation() {
	if r.flush(); r.negated == oneQualifier && len(r.choice().Qualifiers) > 0 {
		r.negated, r.prefer = positive, 0
	}
}

func (r *reader) mark(i int) int {
	if r.t.IsWord(i) {
		return 0
	}
	r.flush()
	r.prefer = 0
	_, preposition := english.PrepositionAt(r.t, i+1)
	switch {
	case english.Ors.Starts(r.t, i+1):
	case r.negated == wholeList && preposition == 0 && r.t.IsWord(i+1):
		r.open(Alternative{})
	case r.negated != positive:
		r.negated = positive
	case preposition == 0 && r.listGoesOn(i+1):
		r.open(Alternative{})
	}
	return 1
}

func (r *reader) literal(i int) int {
	if n := r.label(i); n > 0 {
		return r.value(i, n)
	}
	if r.isHuman(i) && r.negated == positive && len(r.choice().Qualifiers) == 0 && len(r.run) == 0 && r.knowsHuman() {
		r.run = append(r.run, Word{Text: "human", Token: r.t.Key(i), AllowedFields: labels.Name})
		return 1
	}
	return 0
}

// basedOn lists the suffixes that turn a label into an adjective.
const basedOn words.List = "based powered driven hosted"

// value adds n tokens to the qualifier being read.
func (r *reader) value(i, n int) int {
	term, first := r.x.Term(r.t, i), r.t.At(i)
	if len(first.Parts) > 1 && first.Parts[0] == "non" && term.Tokens == 0 { // "non-claude"
		r.d.Unwanted = append(r.d.Unwanted, Alternative{Qualifiers: []Qualifier{{Words: r.wordsOf(first)[1:]}}})
		return 1
	}
	r.term = len(r.run)
	if term.Whole.Is(labels.Harness) {
		r.markTopic()
	}
	if last := len(first.Parts) - 1; last > 0 && term.Tokens == 0 && basedOn.Has(first.Parts[last]) { // "claude-based"
		r.run = append(r.run, r.wordsOf(first)[:last]...)
		return 1
	}
	for _, token := range r.t[i : i+n] {
		r.run = append(r.run, r.wordsOf(token)...)
		r.choice().article = r.choice().article || token.Possessive
	}
	if c := r.choice(); r.prefer == 0 && r.next.Means == 0 && term.Whole.Is(labels.Role|labels.Name|labels.Address) {
		c.hasNoun, c.hasName = true, c.hasName || !term.Whole.Is(labels.Role)
		if term.Whole.Is(labels.Role) {
			c.role = slices.Clone(r.run[r.term:])
		}
	}
	r.next = english.Noun{}
	if r.negated == oneQualifier && r.prefer == 0 && !english.Ors.Starts(r.t, i+n) {
		r.endShortNegation() // "the not busy worker"
	}
	if term.Whole.Is(labels.Harness) && english.ProductWords.Has(r.t.Key(i+n)) && r.x.Term(r.t, i+n).Tokens < 2 {
		n++
	}
	return n
}

func (r *reader) wordsOf(token words.Token) []Word {
	word := Word{Token: token.Spelling(), MayMatchTitle: r.topic, PreferredFields: r.prefer, NamedField: r.next.Means, AllowedFields: r.next.Means | r.next.Allows}
	if token.IsAddress() || r.x.IsID(token.Key) {
		return []Word{{Text: token.Key, Token: token.Key, AllowedFields: labels.Address}}
	}
	list := make([]Word, len(token.Parts))
	for k, part := range token.Parts {
		list[k] = word
		list[k].Text, list[k].Joined = part, k > 0
	}
	return list
}
