// Package sentence finds the addressing words of a sentence, and leaves the
// rest as its message. The message never chooses: after the recipient, only
// the person's own further orders are read (another recipient, one to leave
// out, a request for a draft).
package sentence

import (
	"slices"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A Sentence is a phrase taken apart.
type Sentence struct {
	// Recipients has the describing words of each order. It is empty when the
	// sentence addresses nobody, and Nobody then says why.
	Recipients []words.Text
	Nobody     string
	// Excluded has the describing words of each "don't send it to X".
	Excluded        []words.Text
	Message         string
	Draft, Handover bool
}

// The person's orders stand near either end of a text. In the middle of a long
// one, they are part of what is handed on.
const edge = 200 // tokens

// mostOrders bounds the work on one phrase: it is how many verbs may be tried.
const mostOrders = 1000

type parser struct {
	t      words.Text
	x      *labels.Index
	budget int
	main   order
	others []order // the person's other orders, before and after main
	// quoted is set when all that follows main is handed on as it stands: "X: …".
	quoted bool
	cuts   []span // the person's own words, which are no part of the message
}

func (p *parser) inMiddle(i int) bool { return i >= edge && i < len(p.t)-edge }

// Read takes a phrase apart.
func Read(phrase string, x *labels.Index) Sentence {
	p := &parser{t: words.Read(phrase), x: x, budget: mostOrders}
	description.MarkLabels(p.t, x)
	if p.isBare() || !p.findMain() {
		return p.bare()
	}
	p.passPointer()
	p.readDoubts()
	p.followUps()
	s := Sentence{Handover: p.main.handover, Draft: p.main.draft}
	for _, o := range append([]order{p.main}, p.others...) {
		switch text := p.t[o.recipient.from:o.recipient.to]; {
		case o.negated && p.holdsBack(o):
			s.Draft, p.cuts = true, append(p.cuts, span{o.start, p.clauseEnd(o.end - 1)})
		case o.negated:
			s.Excluded = append(s.Excluded, text)
			p.cuts = append(p.cuts, span{o.start, words.List("yet just_yet for_now though").Skip(p.t, o.end)})
		case len(text) == 0:
			s.Nobody = "the handover names nobody to take it"
		default:
			s.Recipients = append(s.Recipients, text)
			s.Draft, s.Handover = s.Draft || o.draft, s.Handover || o.handover
		}
	}
	if place := p.narrowedAfter(); place != nil && !p.main.negated {
		s.Recipients[0] = slices.Concat(s.Recipients[0], place)
	}
	if placed := p.placedBefore(); placed != nil {
		s.Recipients = append(s.Recipients, placed)
	}
	s.Draft = p.findDraft() || s.Draft
	s.Message = p.message(phrase)
	switch {
	case p.budget <= 0:
		s.Nobody = "the text holds too many orders to tell which is yours: put the recipient first, as in \"NAME: text\""
	case p.takenBack():
		s.Nobody = "the sentence takes its order back"
	case len(s.Recipients) == 0 && s.Nobody == "":
		s.Nobody = "the sentence only says whom not to tell"
	}
	if s.Nobody != "" {
		s.Recipients = nil
	}
	return s
}

// isBare reports whether the phrase is one description, although a word of it
// could be a verb: "send", "the writer on the front page".
func (p *parser) isBare() bool {
	if term := p.x.Term(p.t, 0); term.Tokens == len(p.t) && term.Exact != 0 {
		return true
	}
	if _, ordered := p.ownOrderAt(0); ordered || !english.Articles.Has(p.t.Key(0)) {
		return false
	}
	for i := 0; i < len(p.t); i++ {
		if n := p.x.Term(p.t, i).Tokens; n > 1 {
			i += n - 1
		} else if speaking.Starts(p.t, i) || i > description.MostTokens {
			return false
		}
	}
	return p.onlyMarks(description.End(p.t, p.x, 0, 0), len(p.t))
}

// bare reads a phrase with no order in it as all description.
func (p *parser) bare() Sentence {
	var s Sentence
	t := p.t
	p.main.end = len(t)
	if end := description.End(t, p.x, 0, 0); end > 0 {
		if p.main.recipient, p.main.end = (span{0, end}), end; p.findDraft() && len(p.cuts) > 0 && p.onlyMarks(p.cuts[0].to, len(t)) {
			s.Draft, t = true, t[:p.cuts[0].from]
		}
	}
	if len(t) > description.MostTokens {
		s.Nobody = "the text does not say whom it is for"
	} else {
		s.Recipients = []words.Text{t}
	}
	return s
}

// findMain finds the order that the message belongs to.
func (p *parser) findMain() bool {
	opening, opened := p.opening()
	first, ordered := p.firstOrder()
	if opened && (!ordered || !p.overrules(first, opening)) {
		p.main, p.quoted, p.others = opening, true, nil
		return true
	}
	if !ordered {
		first, ordered = p.lastResort()
	}
	p.main = first
	return ordered
}

// passPointer counts the "this" of "tell X this: …" with the addressing words.
func (p *parser) passPointer() {
	const pointers words.List = "this the_following as_follows exactly_this this_exactly"
	if end := p.main.end + pointers.At(p.t, p.main.end); !p.quoted && p.t.At(end).Kind == words.Colon {
		p.main.end = end
	}
}

// firstOrder finds the first order of the person's own. Negated ones before it go to p.others.
func (p *parser) firstOrder() (first order, found bool) {
	for i := 0; i < len(p.t); i++ {
		o, ok := p.ownOrderAt(i)
		switch {
		case !ok:
			continue
		case o.negated:
			if o.known {
				p.others = append(p.others, o)
			}
		case o.known && (!found || !first.handover || first.recipient.empty() && p.isText(o.object) && o.to != ""):
			return o, true
		case !found:
			if first, found = o, true; o.to == "" || p.t.At(o.end).Kind == words.Colon {
				return first, true // "tell the accountant …" and "send this to Bob: …" are orders, to nobody we know
			}
		}
		i = max(i, o.end-1)
	}
	if !found && len(p.others) > 0 {
		first, found, p.others = p.others[0], true, p.others[1:]
	}
	return first, found
}

// ownOrderAt reads an order at token i, unless it is told of somebody else
// ("lane-1 will ask the reviewer") or its verb is a noun ("the ping").
func (p *parser) ownOrderAt(i int) (order, bool) {
	const governs = english.Articles + " " + english.Auxiliaries + " to i we they he she who not never of for about"
	starts := p.startsClause(i)
	asksIfDone := p.t.Key(i-2) == "did" && p.startsClause(i-2)
	if p.inMiddle(i) || asksIfDone || !starts && governs.Has(p.t.Key(i-1)) && p.t.Key(i-1) != "this" && p.t.Key(i-1) != "that" {
		return order{}, false
	}
	o, ok := p.orderAt(i)
	if !ok && starts {
		o, ok = p.verbless(i)
	}
	if !ok || starts {
		return o, ok
	}
	// In the middle of a clause only an unmistakable order counts, and the word
	// before it is the message's: "the build is good tell the lead".
	if o.at > i && !o.negated && leadIns.At(p.t, i) < 2 {
		return o, false
	}
	return o, o.known && (!o.weak || o.handover || o.draft) || !o.weak && o.to == "" && speaking.Starts(p.t, o.at)
}

func (p *parser) startsClause(i int) bool {
	const joiners words.List = "and then but so also please now"
	return !p.t.IsWord(i-1) || p.t.At(i).NewLine || joiners.Has(p.t.Key(i)) || p.t.At(i-1).Quote != p.t.At(i).Quote
}

// lastResort reads the rarer forms, once it is clear that the text has no plain order.
func (p *parser) lastResort() (order, bool) {
	for i := range p.t {
		if p.inMiddle(i) || p.t.At(i).Quote != 0 {
			continue
		}
		if p.startsClause(i) {
			if o, ok := p.unlisted(i); ok {
				return o, true
			}
		}
		if o, ok := p.signedTo(i); ok {
			return o, true
		}
		o, ok := p.verbAt(i)
		if o.start = i; ok && o.known && !o.weak && p.spokenForSelf(i) {
			return o, true
		}
		if key := p.t.Key(i); key == "a" || key == "an" || key == "the" { // "line up a message for X"
			lead, negated := p.leadIn(0)
			commanded := !negated && !undoing.Has(p.t.Key(lead)) && i <= lead+2 && !english.IsGrammar(p.t.Key(lead)) && p.x.Term(p.t, lead).Tokens == 0
			if o, ok = p.verbless(i); ok && o.known && o.recipient.from > i && (commanded || p.spokenForSelf(i)) {
				o.draft = o.draft || commanded // whatever the verb was, it was not "send"
				return o, true
			}
		}
	}
	return order{}, false
}

// signedTo reads a recipient that a sign puts at the end: "… @X", "… -> X".
func (p *parser) signedTo(i int) (order, bool) {
	mention := p.t.At(i).Key == "@" && i > 0 && p.t.At(i-1).End < p.t.At(i).Start && p.t.At(i+1).Start == p.t.At(i).End
	if !mention && p.t.At(i).Key != ">" && p.t.At(i).Key != "→" {
		return order{}, false
	}
	p.budget--
	o, ok := p.direct(verb{manner: description.Mention}, i, i)
	o.start = i
	return o, ok && p.onlyMarks(p.skipAsides(o.end), len(p.t))
}

// spokenForSelf reports whether the clause before token i is the person's wish:
// "it might be wise for you to tell X", not "I did not tell X" or "lane-1 will tell X".
func (p *parser) spokenForSelf(i int) bool {
	const self words.List = "i me we you us it"
	const against words.List = `not never no nobody did had was were already too_early too_late too_soon too_risky
		mistake wrong bad unwise pointless needless unnecessary premature forbid forbidden refuse hate`
	from := i
	for p.t.IsWord(from-1) && from > i-description.MostTokens {
		from--
	}
	passedOn := words.List("me_to us_to you_to").Starts(p.t, i-2) // "lane-1 asked me to tell X"
	promised := words.List("i_will we_will").Starts(p.t, i-2)
	return self.Within(p.t, from, i) && !promised && !against.Within(p.t, from, i) && (passedOn || !description.Personal(p.t, p.x, from, min(i, from+3)))
}

func (p *parser) onlyMarks(from, to int) bool {
	for i := from; i < to; i++ {
		if p.t.IsWord(i) {
			return false
		}
	}
	return true
}
