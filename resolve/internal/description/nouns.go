package description

import (
	"slices"
	"strings"

	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// This file finds where a run of nouns stops describing the recipient and
// starts the message, which dictation does not mark: "tell the billing
// reviewer | tests pass". An English noun phrase ends at its head, so the run
// is cut there, unless what follows looks more like a longer name than like a
// message. In doubt the words stay with the recipient, which gives none.

// A part is what a term can be in a noun phrase.
type part uint8

const (
	unknown   part = iota
	modifier       // a project, a machine, a piece of a label
	weakHead       // may end a noun phrase or not: "claude", "the api", "review"
	head           // a role, a bare name, an address, coordinates
	agentNoun      // "agent", "one"
	fieldNoun      // "window", "branch"
)

type item struct {
	labels.Term
	part     part
	from, to int
}

type run struct {
	finder
	items   []item
	article bool
	known   int // the items before the first unknown one
}

// nouns reads the terms from token i up to the next word of grammar.
func (f finder) nouns(i int, article bool) run {
	r := run{finder: f, article: article, known: -1}
	for j := i; f.t.IsWord(j) && j < i+MostTokens; {
		if j > i && (f.t.At(j).Quote != f.t.At(j-1).Quote && f.label(j) == 0 && f.label(i) != j-i || f.t.At(j).NewLine && r.hasHead()) {
			break
		}
		if n := noises.At(f.t, j); n > 0 && j > i && !r.hasHead() {
			j += n
			continue
		}
		it, ok := f.item(j, j == i, article)
		if !ok {
			break
		}
		if it.part == unknown && r.known < 0 {
			r.known = len(r.items)
		}
		r.items, j = append(r.items, it), it.to
	}
	if r.known < 0 {
		r.known = len(r.items)
	}
	return r
}

// breaks end a run of nouns, although their first word alone would not.
const breaks = english.Asides + " " + english.Excepts + " " + english.Ors + " " + english.NamingWords + " " + english.ForWords + " locally"

const noises words.List = "um umm uh uhh uhm er erm ah you_know like"

func (r run) hasHead() bool {
	return slices.ContainsFunc(r.items, func(it item) bool { return it.part >= head })
}

func (f finder) item(j int, first, article bool) (item, bool) {
	it := item{Term: f.x.Term(f.t, j), from: j}
	label, key := f.label(j), f.t.Key(j)
	_, noun := english.NounAt(f.t, j)
	if last := j + it.Tokens - 1; label == 0 && it.Tokens > 1 && (english.IsGrammar(f.t.Key(last)) || f.t.Key(last) == "one" && f.oneIsNoun(j, last)) {
		it.Term = f.x.Term(f.t[:j+1], j)
	}
	it.to = j + max(it.Tokens, 1)
	switch {
	case label < 2 && english.IsGrammar(key) && (label == 0 || !first):
		return it, false
	case label == 0 && !first && (english.Glue.Starts(f.t, j) && isParticiple(f.t, j) || breaks.Starts(f.t, j)):
		return it, false
	case label == 0 && english.AgentNouns.Starts(f.t, j):
		it.part, it.to = agentNoun, j+english.AgentNouns.At(f.t, j)
	case label == 0 && noun > 0 && it.Tokens < 2 && (!first || it.Exact == 0):
		it.part, it.to = fieldNoun, j+noun
	case f.t.At(it.to-1).Possessive && it.Tokens > 0:
		it.part = modifier
	case it.Whole.Is(labels.Role|labels.Address|labels.Coordinates|labels.Pane) || it.Whole.Is(labels.Name) && !article:
		it.part = head
	case it.Whole.Is(labels.Name|labels.Harness|labels.WindowName) || it.Any.Is(labels.Role):
		it.part = weakHead
	case it.Tokens > 0 || labels.IsState(key) || english.Here.Has(key) || english.Elsewhere.Has(key) || strings.HasPrefix(key, "non-") ||
		strings.Contains(key, "-") && basedOn.Has(key[strings.LastIndexByte(key, '-')+1:]):
		it.part = modifier
	}
	if it.Whole.Is(labels.Harness) && english.ProductWords.Has(f.t.Key(it.to)) {
		it.to++
	}
	return it, true
}

func isParticiple(t words.Text, i int) bool {
	const others words.List = "stuck responsible_for in_charge_of i_have we_have i_started i_opened i_left you_can_find"
	return english.IsParticiple(t.Key(i)) || others.Starts(t, i)
}

func (r run) end() int { return r.items[len(r.items)-1].to }

// subjectEnd gives the end of the run as the recipient: "the billing reviewer".
func (r run) subjectEnd() int {
	at := func(parts ...part) int {
		return slices.IndexFunc(r.items[:r.known], func(it item) bool { return slices.Contains(parts, it.part) })
	}
	h := at(head, agentNoun, fieldNoun)
	switch {
	case r.manner&Mention != 0 && r.items[0].Exact.Is(labels.Name|labels.Address):
		return r.items[0].to
	case h >= 0 && r.items[h].part == fieldNoun:
		return r.cut(r.withValue(h), true)
	case h >= 0:
		return r.cut(r.withApposition(h), true)
	case r.known > 0 && !r.article:
		return r.cut(1, r.manner&Mention != 0 && r.items[0].Whole != 0)
	case at(weakHead) >= 0:
		return r.cut(at(weakHead)+1, r.items[at(weakHead)].Exact.Is(labels.Name) && at(weakHead) > 0)
	}
	return r.end()
}

// withApposition counts the items up to the head and what renames it: "the
// reviewer agent", "worker lane-2".
func (r run) withApposition(h int) int {
	n := h + 1
	for ; n < r.known; n++ {
		it, before := r.items[n], r.items[n-1]
		renames := it.part != fieldNoun && (it.Exact.Is(labels.Role) && !before.Whole.Is(labels.Role) ||
			it.Exact.Is(labels.Name) && before.Whole.Is(labels.Role) && !r.article)
		if it.part != agentNoun && (!renames || r.isSubject(it.to)) || r.t.Key(it.from) == "one" && r.isContent(it.to) {
			break
		}
	}
	return n
}

// isSubject reports whether the noun that ends at token i has a verb: "QA on rack7 found a crash".
func (f finder) isSubject(i int) bool {
	if _, n := english.PrepositionAt(f.t, i); n > 0 {
		j, _ := f.openers(i + n)
		i = j + f.x.Term(f.t, j).Tokens
	}
	return f.verbAt(i)
}

// withValue counts the items up to a field noun, and its value if that follows: "window 3".
func (r run) withValue(noun int) int {
	if n := noun + 1; n < len(r.items) && (noun == 0 || r.t.At(r.items[n].from).IsNumber() || r.items[noun-1].Whole.Is(labels.Mux) && n < r.known) {
		if r.t.Key(r.items[n].from) == "number" && n+1 < len(r.items) {
			n++
		}
		return n + 1
	}
	return noun + 1
}

// objectEnd gives the end of the run after a preposition: "on desk", "in the review tab".
func (r run) objectEnd() int {
	if r.known == 0 {
		return r.end()
	}
	n := 1
	if r.items[0].Whole.Is(labels.Mux) && r.known > 1 && !r.verbAt(r.items[1].to) {
		n++
	}
	for k, it := range r.items[:r.known] {
		if it.part != fieldNoun || k > n+1 {
			continue
		}
		if with := r.withValue(k); k < n || r.article && k == n || !r.verbAt(r.items[with-1].to) {
			n = max(n, with)
		}
	}
	last := r.items[n-1]
	return r.cut(n, last.Whole != 0 && !r.article || last.part == fieldNoun || last.part == unknown)
}

// cut gives the end of the first n items if the rest is message, else of all.
// A sure head needs less proof that it is.
func (r run) cut(n int, sure bool) int {
	if n < len(r.items) && r.isMessage(n, sure) {
		return r.items[n-1].to
	}
	return r.end()
}

func (r run) isMessage(n int, sure bool) bool {
	rest, before, after := r.items[n:], r.items[n-1], r.end()
	first, last := rest[0], rest[len(rest)-1]
	opener := r.opensMessage(after)
	if r.t.At(before.to-1).Possessive || last.part == agentNoun && !r.t.At(last.from).IsNumber() && !r.hasVerb(rest) && !r.startsMessage(first) {
		return false // "the review queue agent"
	}
	if r.startsMessage(first) && (first.Whole&^labels.State == 0 || !opener || len(rest) > 1 && r.known < len(r.items)) {
		if last.part == fieldNoun && opener {
			return sure // "in the charts release branch to …"
		}
		return first.part == unknown || sure || !opener && last.part != fieldNoun
	}
	if r.verbAt(first.to) && !r.looksLikeSuffix(first) || first.part == unknown && r.verbAt(first.from) {
		return true // a subject and its verb
	}
	if before.Exact.Is(labels.Name) && !r.article && r.isSubject(first.to) {
		return true
	}
	afterRole := before.Whole.Is(labels.Role) && (r.article || n > 1) || before.part == agentNoun || before.Whole.Is(labels.Address)
	switch {
	case r.looksLikeSuffix(first):
		return false
	case r.hasVerb(rest):
		return sure || first.part != unknown
	case opener:
		return false
	case r.known == len(r.items): // English puts no qualifier after a role without a preposition
		return afterRole && r.manner&Speaks != 0 && first.part != fieldNoun && !first.Exact.Is(labels.Name)
	case len(rest) > 1:
		return sure || first.part != unknown
	}
	return sure && (r.manner&Mention != 0 || !r.t.At(first.from).HasLetter() || afterRole && r.manner&Speaks != 0)
}

// looksLikeSuffix reports whether an item reads as the end of a name: the "v3"
// of "api v3", the "12" of "lane 12 is late", but not of "12 tests fail".
func (r run) looksLikeSuffix(it item) bool {
	token := r.t.At(it.from)
	if token.IsNumber() {
		return !r.isContent(it.to) || r.startsMessage(item{from: it.to}) || !strings.HasSuffix(r.t.Key(it.to), "s") && !r.verbAt(it.to+1) && token.Key != "one"
	}
	return it.part == unknown && len(token.Key) <= 3 && (len(token.Parts) == 2 && words.IsNumber(token.Parts[1]) || len(token.Key) == 1 && token.HasLetter())
}

func (r run) startsMessage(it item) bool {
	return it.Tokens < 2 && english.StartsMessage(r.t.Key(it.from))
}

// hasVerb reports whether the items, or the word after them, hold a clause's verb.
func (r run) hasVerb(items []item) bool {
	return slices.ContainsFunc(items, func(it item) bool { return r.verbAt(it.to) })
}

// verbAt reports whether token i is the verb of a subject just before it.
func (f finder) verbAt(i int) bool {
	key := f.t.Key(i)
	if f.t.At(i).NewLine || f.x.Term(f.t, i).Whole&^labels.State != 0 || english.NamingWords.Has(key) || english.Glue.Has(key) && isParticiple(f.t, i) {
		return false
	}
	if next := f.t.Key(i + 1); english.Auxiliaries.Has(key) && (next == "you" || next == "we" || next == "i" || key == "do" && !strings.HasSuffix(f.t.Key(i-1), "s")) {
		return false // a question or a command begins here
	}
	return english.IsFinite(key) || strings.HasSuffix(f.t.Key(i-1), "s") && english.IsVerb(key)
}
