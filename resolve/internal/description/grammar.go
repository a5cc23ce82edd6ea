package description

import (
	"slices"
	"strconv"

	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// Each rule here reads one kind of function word at token i, and returns the number
// of tokens consumed, or 0 if the token is not of its kind.

func (r *reader) likeCaller(i int) int {
	field, differs, n := r.relative(i)
	if n == 0 || r.next.Means != 0 {
		return 0
	}
	r.flush()
	r.d.NeedsCaller = true
	token := r.t.Key(i)
	if n > 1 {
		token += " " + r.t.Key(i+1)
	}
	q := Qualifier{SameAsCaller: field, Words: []Word{{Token: token}}}
	if differs {
		r.d.Unwanted = append(r.d.Unwanted, Alternative{Qualifiers: []Qualifier{q}})
	} else {
		r.choice().add(q, true)
	}
	return n
}

func (r *reader) negate(i int) int {
	n, list := r.negation(i)
	if n == 0 {
		return 0
	}
	r.flush()
	r.prefer = 0
	if n == 1 && r.t.Key(i) == "but" && r.negated != positive {
		r.negated = positive // "not on desk but on server"
		return n
	}
	if n == 1 && r.t.Key(i) == "but" && !r.t.IsWord(i-1) && r.t.Key(0) == "the" && !r.d.Group {
		r.open(Alternative{Qualifiers: slices.Clone(r.choice().Qualifiers)}) // "the reviewer, but the one on desk" may mean that one or any other: ask
		return n
	}
	switch next := i + n; {
	case list:
		r.negated = wholeList
	case english.Articles.Has(r.t.Key(next)) || r.x.Term(r.t, next).Whole.Is(labels.Name):
		r.negated = onePhrase
	default:
		r.negated = oneQualifier
	}
	r.open(Alternative{})
	return n
}

func (r *reader) quantity(i int) int {
	if n := english.Others.MatchLen(r.t, i); n > 0 || r.t.Key(i) == "another" {
		r.flush()
		r.d.NeedsCaller, r.d.Anyone = true, true
		r.choice().article = true
		return 1
	}
	n := english.Quantifiers.MatchLen(r.t, i)
	if n == 0 {
		return 0
	}
	r.flush()
	r.choice().All = true
	if r.negated != positive {
		return n
	}
	r.d.Group, r.d.Anyone = true, true
	if r.t.Key(i) == "both" {
		r.d.Count = 2
	}
	if r.t.Key(i+n) == "of" {
		n++
	}
	if r.t.Key(i+n) == "the" {
		n++
	}
	if count := r.t.At(i + n); count.IsNumber() && r.label(i+n) < 2 {
		r.d.Count, _ = strconv.Atoi(count.Parts[0])
		n++
	}
	return n
}

func (r *reader) preposition(i int) int {
	if r.t.Key(i) == "@" {
		return r.atSign(i)
	}
	if n := english.NamingWords.MatchLen(r.t, i); n > 0 {
		r.flush()
		r.prefer = 0
		if r.next.Means == 0 {
			r.next = english.Noun{Means: labels.Name, Allows: labels.WindowName}
		}
		return n
	}
	fields, n := english.PrepositionAt(r.t, i)
	if n == 0 || english.Asides.Starts(r.t, i) || english.LinkingVerbs.Starts(r.t, i) {
		return 0
	}
	r.endShortNegation()
	r.prefer = fields
	return n
}

// atSign reads the "@" of "role@machine", or of "@name".
func (r *reader) atSign(i int) int {
	afterWord := r.t.IsWord(i-1) && len(r.run) > 0
	r.flush()
	switch {
	case afterWord && (r.t.At(i-1).End == r.t.At(i).Start || r.t.At(i+1).Start > r.t.At(i).End):
		r.next, r.prefer = english.Noun{Means: labels.Machine}, labels.Machine
	case afterWord: // "@lane-1 @lane-2"
		r.open(Alternative{})
		r.d.Group = r.d.Group || r.negated == positive
	}
	return 1
}

// fieldNoun binds "branch", "window" and the like to the word after or before it.
func (r *reader) fieldNoun(i int) int {
	noun, n := english.NounAt(r.t, i)
	if n == 0 || r.next.Means != 0 && r.x.Term(r.t, i).Tokens > 0 {
		return 0
	}
	after := i + n
	for r.t.Key(after) == "number" || r.t.Key(after) == "is" || r.t.At(after).Kind == words.Colon {
		after++
	}
	fields := noun.Means | noun.Allows
	unbound := len(r.run) > 0 && r.run[r.term].AllowedFields == 0
	leads := r.t.At(after).IsNumber() || english.NamingWords.Starts(r.t, after) ||
		r.x.Term(r.t, after).Any.Is(fields&^(labels.Role|labels.Harness|labels.Mux))
	isLabel := r.x.Term(r.t, i).Exact != 0
	switch {
	case leads:
	case unbound && (!isLabel || r.x.Term(r.t, i-1).Any.Is(fields)):
		for k := r.term; k < len(r.run); k++ {
			r.run[k].AllowedFields, r.run[k].NamedField = fields, noun.Means
		}
		if noun.Allows != 0 {
			r.markTopic()
		}
		return n
	case isLabel:
		return 0
	case !r.isContent(after):
		r.choice().hasNoun = true
		return r.ignore(i, n) // "the window on desk"
	}
	r.next = noun
	return after - i
}

// skipFiller skips the words that add no condition.
func (r *reader) skipFiller(i int) int {
	const linking = english.Articles + " " + english.Relatives + " " + english.Copulas + " " + english.LinkingVerbs + " " +
		english.Padding + " by around across via to us them you myself where what something anything everything will_do"
	const polite = english.Fillers + " " + english.Asides + " me no hey hi hello"
	if r.t.Key(i) == "one" && (r.next.Means != 0 ||
		r.isContent(i-1) && (!r.choice().article || r.isContent(i+1)) && r.x.Term(r.t, i-1).Whole == 0) {
		return 0 // a number: "window one"
	}
	if n := polite.MatchLen(r.t, i); n > 0 && r.t.Key(i) != "first" && (r.t.Key(i) != "no" || !r.t.IsWord(i+1)) {
		return r.ignore(i, n)
	}
	nouns := english.AgentNouns + " " + english.Indefinites
	n := max(linking.MatchLen(r.t, i), nouns.MatchLen(r.t, i))
	if n == 0 || r.isAssociate(i) || r.ownsPlace(i) {
		return 0
	}
	c := r.choice()
	if nouns.Starts(r.t, i) || r.prefer == 0 && english.Articles.Starts(r.t, i) {
		c.article, c.hasNoun = true, c.hasNoun || nouns.Starts(r.t, i)
	}
	if english.Relatives.Has(r.t.Key(i)) || english.LinkingVerbs.Starts(r.t, i) {
		r.endShortNegation()
		r.prefer, r.topic = 0, english.LinkingVerbs.Starts(r.t, i)
	}
	if english.AgentNouns.Starts(r.t, i) {
		r.markTopic()
	}
	r.flush()
	return r.ignore(i, n)
}

// markTopic lets the words before "one", "session" or a harness match a title: "the csv export one".
func (r *reader) markTopic() {
	for k := range r.run {
		r.run[k].MayMatchTitle = r.run[k].MayMatchTitle || r.choice().article && r.prefer == 0 && !words.HasDoerSuffix(r.run[k].Text)
	}
}

// isAssociate reports whether token i means somebody related to an agent, not the agent itself:
// "the chef's assistant" and "a colleague of the chef" are not the chef.
func (r *reader) isAssociate(i int) bool {
	return english.AssociateNouns.Has(r.t.Key(i)) && (r.t.At(i-1).Possessive || r.t.Key(i+1) == "of" && r.hasNounAt(i+2))
}

// ownsPlace reports whether token i is a possessive that gives a place by way of another, unnamed
// agent: "the tester in the bot's project", unlike "the billing bot's window".
func (r *reader) ownsPlace(i int) bool {
	return r.t.At(i).Possessive && len(r.run) == 0 && len(r.choice().Qualifiers) > 0
}

func (r *reader) ignore(i, n int) int {
	for _, token := range r.t[i : i+n] {
		r.d.Ignored = append(r.d.Ignored, token.Key)
	}
	return n
}
