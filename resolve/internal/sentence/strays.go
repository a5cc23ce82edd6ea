package sentence

import (
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A stray is a run of words between the recipient and its message that narrows
// the recipient in a way that the grammar cannot read. See doubts.go.

// placeEnd gives the end of a preposition and one label at token i, or 0.
func (p *parser) placeEnd(i int, prepositions words.List) int {
	n := prepositions.At(p.t, i)
	if n == 0 || (english.Topics+" "+english.Asides).Starts(p.t, i) {
		return 0
	}
	label := words.List("the").Skip(p.t, i+n)
	key, term := p.t.Key(label), p.x.Term(p.t, label)
	end := label + max(term.Tokens, 1)
	_, noun := english.NounAt(p.t, end)
	common := label > i+n || english.IsGrammar(key) || (english.Manners + " " + english.Purposes).Has(key) || english.StartsMessage(key) || p.t.At(label).IsNumber()
	if !p.t.IsWord(label) || noun == 0 && !term.Whole.Is(places) && common {
		return 0
	}
	return end + noun
}

const (
	places           = labels.Machine | labels.Project | labels.Branch | labels.Session | labels.Folder
	placeWords       = english.OnWords + " " + english.InWords
	looserPlaceWords = placeWords + " to by for from"
)

// strayPlace gives the end of a place that unknown words tie to the recipient,
// or 0: "tell the builder tinkering away on laptop that …".
func (p *parser) strayPlace() int {
	i := p.main.end
	key := p.t.Key(i)
	participle := english.IsParticiple(key) && !english.IsGerund(key) && !english.Openers.Has(key)
	if !p.t.IsWord(i) || p.t.At(i).NewLine || p.t.At(i).Quote != 0 || p.beginsMessage(i) ||
		!participle && (english.IsGrammar(key) && !english.Padding.Has(key) || english.StartsMessage(key) || english.IsFinite(key)) {
		return 0
	}
	prepositions := placeWords
	if participle {
		prepositions = looserPlaceWords
	}
	word := english.Padding.Skip(p.t, i)
	if end := p.placeEnd(english.Padding.Skip(p.t, word+1), prepositions); p.t.IsWord(word) && p.endsAddressing(end) {
		return end
	}
	return 0
}

// strayClause gives the end of a clause that the grammar cannot read but that
// is about the recipient, or 0. It must run up to the visible start of the message.
func (p *parser) strayClause() int {
	first := p.t.At(p.main.end)
	if !english.Articles.Has(p.t.Key(p.main.recipient.from)) && !p.isGroup() || first.NewLine || first.Quote != 0 {
		return 0
	}
	from := p.clauseHeadEnd(p.main.end)
	for i := from; from > 0 && i < from+longestGap/2; i++ {
		key, next := p.t.Key(i), p.t.Key(i+1)
		if !p.t.IsWord(i) && (key != "," || next != "to") {
			break
		}
		opens := key == "to" && english.IsVerb(next) && !p.x.Term(p.t, i+1).Exact.Is(places) || key == "that" ||
			p.main.manner&description.Asks != 0 && words.List("for if whether about").Has(key)
		if opens && i > p.main.end+1 && (key != "to" || !p.hasVerbAfter(i+1)) {
			return i
		}
		if opens || p.x.Term(p.t, i).Whole == 0 && (english.IsFinite(key) || english.IsVerb(key) && !english.Articles.Has(p.t.Key(i-1))) {
			break
		}
	}
	return 0
}

// clauseHeadEnd passes the first words of such a clause at token i, or gives 0: "hanging
// around on laptop", "by the door", "that maintains shop", "we set going on laptop", "you spoke to".
func (p *parser) clauseHeadEnd(i int) int {
	const arranged words.List = "started launched spawned opened created left put set_up set_going spun_up fired_up"
	const addressed words.List = "spoke_to spoke_with talked_to talked_with wrote_to heard_from"
	const linking = looserPlaceWords + " " + english.NearWords + " " + english.Padding
	if key := p.t.Key(i); english.IsParticiple(key) && !english.IsGrammar(key) && !strings.HasSuffix(key, "thing") && linking.Starts(p.t, i+1) {
		return i + 1
	}
	if english.NearWords.Starts(p.t, i) && p.t.Key(i+1) == "the" && !english.Manners.Within(p.t, i+2, i+4) {
		return i + 1
	}
	subject := english.Relatives.Skip(p.t, i)
	if verb := (english.Auxiliaries + " just").Skip(p.t, subject+1); words.List("i we you").Has(p.t.Key(subject)) {
		if n := arranged.At(p.t, verb); n > 0 && (placeWords+" running working").Starts(p.t, verb+n) {
			return verb + n
		} else if n = addressed.At(p.t, verb); n > 0 && !description.Personal(p.t, p.x, verb+n, verb+n+2) {
			return verb + n
		}
		return 0
	}
	if object := words.List("the").Skip(p.t, subject+1); subject > i && strings.HasSuffix(p.t.Key(subject), "s") &&
		p.x.Term(p.t, subject).Whole == 0 && !english.Auxiliaries.Has(p.t.Key(subject)) && p.x.Term(p.t, object).Whole.Is(labels.Project) {
		return object
	}
	return 0
}

// hasVerbAfter reports whether the clause goes on to a verb of its own after
// token i, as in "pushing to main to fix it is banned".
func (p *parser) hasVerbAfter(i int) bool {
	for i++; p.t.IsWord(i) && !(english.Openers + " " + english.Conjunctions).Has(p.t.Key(i)); i++ {
		if english.Auxiliaries.Has(p.t.Key(i)) {
			return true
		}
	}
	return false
}

// strayAside gives the end of an aside that stands before the message and says
// where the recipient is, or who is in a group, or 0: "tell the builder (it
// should be on laptop) to …", "tell all workers, lane-2 excepted, that …".
func (p *parser) strayAside() int {
	const reasons words.List = "since because as while when whenever once before after now_that given seeing and so with without"
	from := p.skipAsides(p.main.end)
	if p.t.At(from-1).Kind != words.Pause || p.beginsMessage(from) || reasons.Starts(p.t, from) {
		return 0
	}
	end := from
	for p.t.IsWord(end) && end < from+longestGap {
		end++
	}
	if p.t.At(end).Kind != words.Pause || !p.beginsMessage(end) {
		return 0
	}
	const adding words.List = "including included especially particularly even too starting beginning"
	if p.isGroup() && description.Personal(p.t, p.x, from, end) && !adding.Within(p.t, from, end) {
		return end
	}
	for j := from; j < end; j++ {
		if p.placeEnd(j, placeWords) == end {
			return end
		}
	}
	return 0
}

// strayCondition gives the end of a condition on a group's members, or 0: "tell
// all workers unless they are on desk to …".
func (p *parser) strayCondition() int {
	const conditions words.List = "unless_they provided_they providing_they as_long_as_they so_long_as_they only_if_they only_those"
	if from := p.skipAsides(p.main.end); p.isGroup() && conditions.Starts(p.t, from) {
		return from + conditions.At(p.t, from)
	}
	return 0
}
