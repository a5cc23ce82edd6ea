package description

import (
	"slices"
	"strings"

	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A Boundary says how clearly the text shows that a description has ended.
type Boundary uint8

// The boundaries, weakest first.
const (
	Unmarked Boundary = iota // any word: "tell the reviewer | tests pass"
	Clear                    // a function word: "tell the ios session | the API is up"
	Marked                   // "that", "to", punctuation or the end of the text
)

// BoundaryAt returns the strength of the boundary before token i.
func BoundaryAt(t words.Text, i int) Boundary {
	i = english.Asides.Skip(t, i)
	switch {
	case !t.IsWord(i) || t[i].NewLine || t[i].Quote != 0 || english.MessageOpeners.Starts(t, i):
		return Marked
	case english.IsGrammar(t.Key(i)):
		return Clear
	}
	return Unmarked
}

// A Span is a description within a sentence.
type Span struct {
	End            int
	MinBoundary    Boundary // with a weaker boundary, its last words could also begin the message
	HasDeterminer  bool     // it begins with "the", "every" or the like, unlike a name
	NamesAgent     bool     // it has a whole label or a noun for an agent, and not only pieces of labels
	MayBeMessage   bool     // its unknown words could also say how or what to tell: "in full detail", "that is hard"
	HasUnknownWord bool     // it has a word that no label has
}

// Find finds the description that begins at token i: a noun phrase and its modifiers. If there is none, End is i.
// Titles are ignored, so that what an agent happens to be working on never moves the boundary.
func Find(t words.Text, x *labels.Index, i int) Span {
	p := phrase{t, x}
	s := p.nounPhrase(i)
	for s.End > i && s.End < i+MostTokens && !t.At(s.End).NewLine {
		next := p.attachment(s, i)
		if next.End <= s.End {
			break
		}
		s.End, s.MinBoundary, s.HasUnknownWord = next.End, next.MinBoundary, s.HasUnknownWord || next.HasUnknownWord
		s.MayBeMessage = s.MayBeMessage || next.MayBeMessage
	}
	return s
}

// An item is one term in a run of nouns.
type item struct {
	labels.Term
	end              int
	verb, known      bool
	agentNoun, field bool // "agent", "one"; "window", "branch"
}

func (it item) noun() bool { return it.agentNoun || it.field }

// NameLike holds the fields that people call an agent by.
const NameLike = labels.Identity | labels.WindowName | labels.Address | labels.Coordinates | labels.Pane

// items reads the terms from token i up to the next function word.
func (p phrase) items(i int) (run []item) {
	const longest = 8
	for j := i; p.t.IsWord(j) && len(run) < longest; j = run[len(run)-1].end {
		key, label := p.t.Key(j), p.label(j)
		it := item{Term: p.x.Term(p.t, j), verb: english.IsVerb(key)}
		if label == 0 && it.Tokens > 1 && (english.IsGrammar(p.t.Key(j+it.Tokens-1)) || p.t.Key(j+it.Tokens-1) == "one") {
			it.Term = p.x.Term(p.t[:j+1], j)
		}
		grammar := english.IsGrammar(key) || j > i && (english.Asides.Starts(p.t, j) || english.Excepts.Starts(p.t, j) || p.participle(j))
		quotation := p.t[j].Quote != p.t.At(j-1).Quote && (label == 0 || p.t[j].Quote != 0 && p.t.At(j+label).Quote == p.t[j].Quote)
		if len(run) == 1 && run[0].field && !english.MessageOpeners.Has(key) && !english.Articles.Has(p.t.Key(i-1)) &&
			BoundaryAt(p.t, j+1) == Marked {
			return append(run, item{Term: it.Term, end: j + 1}) // any word can be the value: "branch may"
		}
		if grammar && label < 2 && (label == 0 || j > i) || j > i && (p.t[j].NewLine || quotation) {
			break
		}
		_, field := english.NounAt(p.t, j)
		it.agentNoun = label == 0 && english.AgentNouns.Has(key)
		it.field = label == 0 && field > 0 && it.Tokens < 2 && (j > i || it.Exact == 0 || p.t.At(j+1).Spelling() == key)
		it.known = it.Tokens > 0 || it.noun() || labels.IsState(key) || (english.Here + " " + english.Elsewhere).Has(key)
		it.verb, it.end = it.verb && it.Tokens < 2, j+max(it.Tokens, 1)
		if it.Whole.Is(labels.Harness) && english.ProductWords.Has(p.t.Key(it.end)) && BoundaryAt(p.t, it.end+1) > Unmarked {
			it.end++
		}
		run = append(run, it)
	}
	return run
}

func (p phrase) participle(i int) bool {
	return english.LinkingVerbs.Starts(p.t, i) && english.IsParticiple(p.t.Key(i))
}

// nounPhrase reads determiners and nouns: "all three workers", "the ios session", "window 3", "this project".
func (p phrase) nounPhrase(start int) Span {
	const determiners = english.Articles + " " + english.Quantifiers + " " + english.Others + " " + english.Indefinites
	if _, _, n := p.relative(start); n > 1 && p.label(start) == 0 {
		return Span{End: start + n, HasDeterminer: true}
	}
	i := start
	for p.label(i) == 0 && i < start+6 {
		n := determiners.MatchLen(p.t, i)
		if last := p.t.Key(i - 1); i > start && (english.Indefinites.Has(last) && p.t.Key(i) != "else" || last == "else" ||
			p.t.Key(i) == "that") {
			break
		} else if i > start && english.Quantifiers.Has(last) && (p.t.Key(i) == "of" || p.t.At(i).IsNumber()) {
			n = 1
		}
		if n == 0 {
			break
		}
		i += n
	}
	if english.Self.Has(p.t.Key(i)) && p.knowsHuman() {
		return Span{End: i + 1}
	}
	s, last := Span{End: start, HasDeterminer: i > start}, p.t.Key(i-1)
	run := p.items(i)
	switch {
	case s.HasDeterminer && (english.Indefinites.Has(last) && last != "whichever" || last == "else" || last == "others"),
		s.HasDeterminer && len(run) == 0 && english.Quantifiers.Has(last):
		return Span{End: i, HasDeterminer: true, NamesAgent: !english.Quantifiers.Has(last) || english.Indefinites.Has(last)}
	case len(run) == 0:
		return s
	}
	n, minBoundary := p.head(run, s.HasDeterminer)
	n, s.MinBoundary = p.extend(run, n, minBoundary)
	if p.t.At(run[n-1].end - 1).Possessive {
		return s
	}
	s.End = run[n-1].end
	for k, it := range run[:n] {
		s.HasUnknownWord = s.HasUnknownWord || !it.known && (k == 0 || !run[k-1].field)
		s.NamesAgent = s.NamesAgent || it.Whole.Is(NameLike) || it.agentNoun || it.field && n > 1
	}
	return s
}

// head returns the number of items up to and including the phrase's main noun, and the weakest boundary that may follow it.
func (p phrase) head(run []item, hasDeterminer bool) (n int, minBoundary Boundary) {
	known := slices.IndexFunc(run, func(it item) bool { return !it.known })
	if known < 0 {
		known = len(run)
	}
	owner := func(it item) bool { return p.t.At(it.end - 1).Possessive }
	at := slices.IndexFunc(run, func(it item) bool { return !owner(it) && (it.noun() || it.Whole.Is(labels.Role|labels.Address)) })
	harness := slices.IndexFunc(run, func(it item) bool { return !owner(it) && it.Whole.Is(labels.Harness) })
	switch {
	case run[0].field && len(run) > 1 && (!hasDeterminer || p.t.At(run[0].end).IsNumber()): // "window 3"
		return 2, Unmarked
	case !hasDeterminer && run[0].known && !owner(run[0]) && (run[0].Whole != 0 || at < 0 || at >= known):
		return 1, Unmarked
	case at >= 0 && (at < known || harness < 0 || at < harness):
		if run[at].field || at > 0 && (run[at].verb || !run[at].noun() && run[at-1].Whole.Is(labels.Name|labels.Harness)) {
			minBoundary = Clear // "the ios | session tokens expire"
		}
		if run[at].verb && !run[at].noun() && at > 0 {
			minBoundary = Marked // "the codex | review the diff"
		}
		return at + 1, minBoundary
	case harness >= 0:
		return harness + 1, Unmarked
	case known == 1 && run[0].Whole != 0 && (len(run) == 1 || BoundaryAt(p.t, run[len(run)-1].end) < Marked || run[1].verb):
		return 1, Unmarked
	case known == len(run) && known > 1 && run[known-1].verb:
		return known, Marked
	}
	return len(run), Clear
}

// extend adds the items that restate the main noun ("the reviewer agent", "worker lane-2", "api v3") if a
// boundary follows them. It never adds a verb, however well that matches the agent's role.
func (p phrase) extend(run []item, n int, minBoundary Boundary) (int, Boundary) {
	end := run[len(run)-1].end
	boundary, last := BoundaryAt(p.t, end), run[len(run)-1]
	_, attached := english.PrepositionAt(p.t, end)
	for k := n; k < len(run); k++ {
		it, numbered := run[k], strings.ContainsAny(strings.Join(p.t[run[k].end-1].Parts, ""), "0123456789")
		noun, _ := english.NounAt(p.t, run[k].end-1)
		switch {
		case run[0].Exact.Is(labels.Name|labels.Harness) && it.field && noun.Allows == 0 && !p.t.IsWord(end),
			run[k-1].Exact.Is(labels.Name) && it.Exact.Is(labels.Name):
			return n, minBoundary // "@maya status", "lane-1 lane-2"
		case it.noun() && !it.verb && boundary > Unmarked, it.known && k < len(run)-1 && last.noun() && boundary == Marked:
		case numbered && boundary == Marked && (p.t.IsWord(end) || run[k-1].field || run[k-1].Whole == 0 ||
			p.t.At(end).Kind == words.Colon):
		case it.Exact != 0 && !it.verb && (boundary == Marked || attached > 0) &&
			(p.t.IsWord(end) && attached == 0 || it.Exact.Is(labels.Role|labels.Harness)):
		default:
			return n, minBoundary
		}
	}
	return len(run), minBoundary
}

// attachment reads the next modifier or list item of the description s, which began at token start.
func (p phrase) attachment(s Span, start int) (next Span) {
	i := s.End
	comma := p.t.Key(i) == ","
	if comma {
		i++
	}
	negation, _ := p.negation(i)
	switch or := english.Ors.MatchLen(p.t, i); {
	case p.t.Key(i) == "@":
		next = p.nounPhrase(i + 1)
		if next.End == i+1 || p.t[i-1].End < p.t[i].Start && p.t.Key(start-1) != "@" && BoundaryAt(p.t, next.End) < Marked {
			return Span{}
		}
	case negation+or > 0:
		j := i + max(negation, or)
		if p.t.Key(j) == "@" {
			j++
		}
		next = p.nounPhrase(j)
		if next.End == j {
			next = p.predicate(j, true)
		}
		if next.End <= j || next.HasUnknownWord && BoundaryAt(p.t, next.End) < Marked {
			return Span{}
		}
		if negation > 0 && !s.HasDeterminer || !next.NamesAgent {
			next.MinBoundary = Marked
		}
	case comma && p.listGoesOn(i):
		return p.nounPhrase(i)
	default:
		next = p.clause(s, start, i)
	}
	if comma {
		next.MinBoundary = Marked
	}
	return next
}

// listGoesOn distinguishes the comma of "A, B and C" from that of "A, B is late".
func (p phrase) listGoesOn(i int) bool {
	next := p.nounPhrase(i)
	return next.NamesAgent && !next.HasUnknownWord && (p.t.Key(next.End) == "," || english.Ors.Starts(p.t, next.End))
}

// clause reads a relative clause, full or shortened: "that is on desk", "working in shop", "on desk".
func (p phrase) clause(s Span, start, i int) Span {
	ever, relative := strings.HasSuffix(p.t.Key(start), "ever"), english.Relatives.Has(p.t.Key(i))
	j := i
	if relative {
		j++
	}
	if relative || ever {
		j = english.Copulas.Skip(p.t, j)
	}
	verb := j > i+1 || ever || english.LinkingVerbs.Starts(p.t, j)
	if relative && (!s.HasDeterminer || !verb) || !relative && !ever && verb && (!s.HasDeterminer || !p.participle(j)) {
		return Span{}
	}
	if verb && p.t.Key(j) == "not" {
		j++
	}
	next := p.predicate(j, verb)
	next.MayBeMessage = next.MayBeMessage || next.HasUnknownWord && relative
	if next.End > j && (relative && p.t.Key(i) != "who" || !s.HasDeterminer) {
		next.MinBoundary = Marked // "tell lane-2 | on main the tests fail"
	} else if next.End <= j {
		return Span{}
	}
	return next
}

// predicate reads a place, or after a verb also a state or a topic: "over on desk", "idle", "handling billing".
func (p phrase) predicate(i int, verb bool) Span {
	j := english.Padding.Skip(p.t, i)
	if verb {
		j = english.Padding.Skip(p.t, english.LinkingVerbs.Skip(p.t, j))
	}
	if p.t.Key(j) == "here" || verb && labels.IsState(p.t.Key(j)) {
		return Span{End: j + 1, MinBoundary: Clear}
	}
	fields, n := english.PrepositionAt(p.t, j)
	n = max(n, english.NamingWords.MatchLen(p.t, j))
	if n == 0 && !verb || english.Asides.Starts(p.t, j) {
		return Span{}
	}
	object := p.nounPhrase(j + n)
	if object.End == j+n || object.HasUnknownWord && english.Times.Within(p.t, j, object.End) || p.t.At(j+n).IsNumber() && object.HasUnknownWord {
		return Span{}
	}
	_, typed := english.NounAt(p.t, object.End-1)
	place := p.x.Term(p.t, english.Articles.Skip(p.t, j+n)).Whole.Is(fields) || typed > 0
	_, leading := english.NounAt(p.t, j+n)
	object.MayBeMessage = object.HasUnknownWord && typed+leading == 0 && object.End > j+n+1
	switch {
	case n > 0 && !verb && (english.ForWords+" "+english.WithWords).Starts(p.t, j):
		// "Ask X for Y" and "thank X for Y" are likelier than a place.
		if !place || !english.MessageOpeners.Starts(p.t, object.End) && p.t.At(object.End).Kind != words.Colon && p.t.Key(j) == "for" {
			return Span{}
		}
	case object.HasUnknownWord:
		object.MinBoundary = max(object.MinBoundary, Clear)
	}
	if words.List("checked_out").Starts(p.t, object.End) {
		object.End, object.MinBoundary = object.End+2, Unmarked
	}
	return object
}

// IsRecipientOnly reports whether the whole text is a description, with no message.
func IsRecipientOnly(t words.Text, x *labels.Index) bool {
	p, s := phrase{t, x}, Find(t, x, 0)
	if len(t) > 0 && s.End == len(t) && (!s.HasUnknownWord || s.HasDeterminer || len(t) == 1 || x.Term(t, 0).Tokens > 0 && s.NamesAgent) {
		return !s.HasUnknownWord || !t[len(t)-1].Unspaced() && !p.endsInVerb()
	}
	return p.onlyDescribes(s)
}

// onlyDescribes reports whether every word could belong to a description, though the one found at s ends sooner.
func (p phrase) onlyDescribes(s Span) bool {
	t, x := p.t, p.x
	clause, unknown := t.Key(0) == "who" && len(t) == 3 && labels.IsState(t.Key(2)), false
	_, attached := english.PrepositionAt(t, 0)
	opens := s.End > 0 || attached > 0 || clause || words.List("not here @").Starts(t, 0)
	for i := 0; i < len(t); i += max(p.label(i), 1) {
		key, known := t.Key(i), x.Term(t, i).Tokens > 0
		clause = clause || i > 0 && english.Relatives.Has(key) || strings.HasSuffix(key, "ever")
		_, noun := english.NounAt(t, i)
		_, typed := english.NounAt(t, i+1)
		switch {
		case i >= s.End && english.IsVerb(key) && noun+typed == 0 && (i == s.End && !s.HasDeterminer || !known && !describing.Has(key)):
			return false
		case p.label(i) > 0, t[i].Kind == words.Pause, noun > 0:
		case !t.IsWord(i), english.Auxiliaries.Has(key) && !clause, english.Pronouns.Has(key) && t.Key(i-1) != "as":
			return false
		case (english.MessageOpeners.Has(key) || english.Conjunctions.Has(key)) && !clause && !describing.Has(key):
			return false
		case !known && !english.IsGrammar(key) && !describing.Has(key) && !labels.IsState(key) && !t[i].IsNumber():
			unknown = true
			if english.IsFinite(key) && !clause || english.Politeness.Within(t, 0, i) {
				return false
			}
		}
	}
	return !unknown && opens || s.HasDeterminer && s.NamesAgent
}

// endsInVerb distinguishes the sentence "the deploy failed" from the description "the tester on branch done".
func (p phrase) endsInVerb() bool {
	last := len(p.t) - 1
	_, attached := english.PrepositionAt(p.t, last-2)
	return english.IsPast(p.t.Key(last)) && p.isContent(last-1) && !describing.Has(p.t.Key(last-1)) && attached == 0
}

// describing lists the words that a description may contain besides function words and labels.
const describing = english.AgentNouns + " " + english.LinkingVerbs + " " + english.Padding + " " + english.Nots + " " + english.Ors +
	" " + english.Mine + " " + english.Here + " " + english.Elsewhere + " " + english.ProductWords + " " + english.NamingWords +
	" checked as"
