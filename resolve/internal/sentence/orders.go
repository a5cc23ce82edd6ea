package sentence

import (
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A span is the tokens from..to.
type span struct{ from, to int }

func (s span) empty() bool    { return s.from >= s.to }
func (s span) has(i int) bool { return s.from <= i && i < s.to }

// An order is one instruction to address somebody.
type order struct {
	verb
	start     int  // where its lead-in begins
	at        int  // where its verb does
	object    span // what is sent, if that comes before the recipient
	recipient span
	end       int // the token after its last addressing word
	negated   bool
	known     bool // the recipient sounds like somebody in the directory
	guessed   bool // it may be no order at all, so it can make a tie but never stand alone
}

// leadIn passes the politeness before an order, and says whether it forbids the order.
func (p *parser) leadIn(i int) (next int, negated bool) {
	const longest = 24
	const polite = leadIns + " " + english.Fillers + " " + english.Asides
	for start := i; i < start+longest; {
		n, no := polite.At(p.t, i), refusals.At(p.t, i)
		if no > n {
			n, negated = no, true
		}
		if negated && p.t.At(i).Kind == words.Pause && (p.t.Key(i-1) == "not" || p.t.Key(i-1) == "never") {
			for n = 1; p.t.IsWord(i + n); { // "do not, under any circumstances, tell X"
				n++
			}
			n++
		}
		if n == 0 || p.t.At(i).Quote != 0 || p.t.Key(i) == "let" && p.t.Key(i+2) == "know" {
			break
		}
		i += n
	}
	return i, negated
}

// orderAt reads the order, if any, that begins at token i.
func (p *parser) orderAt(i int) (order, bool) {
	if !p.t.IsWord(i) || p.t.At(i).Quote != 0 || p.budget <= 0 {
		return order{}, false
	}
	j, negated := p.leadIn(i)
	if p.t.At(j).Quote != 0 {
		return order{}, false
	}
	if key := p.t.Key(j); key == "i" || key == "we" { // "I need X to …"
		if k := j + 1 + words.List("would").At(p.t, j+1); words.List("want need like").Has(p.t.Key(k)) {
			j = k
		}
	}
	o, ok := p.verbAt(j)
	if n := words.List("i_am i_will i_am_going_to we_are we_will").At(p.t, j); !ok && n > 0 {
		o, ok = p.verbAt(j + n) // "I'm handing this to X" is an order, "I'll tell X" is not
		ok = ok && o.handover && o.known
	}
	if !ok && negated && p.t.Key(j) == "to" { // "…, not to lane-1"
		o, ok = p.direct(verb{weak: true}, j, j+1)
	}
	o.start, o.negated = i, negated
	return o, ok
}

// isSubject reports whether an order's words are only what a remark is about:
// "telling X was a mistake", but not "would you mind asking X is it done".
func (p *parser) isSubject(o order) bool {
	const inviting words.List = "mind about am are"
	stem, ing := strings.CutSuffix(p.t.Key(o.at), "ing")
	gerund := ing && strings.ContainsAny(stem, "aeiouy") // "ping" and "bring" are commands
	return gerund && !inviting.Within(p.t, max(o.at-2, 0), o.at) && english.IsFinite(p.t.Key(o.end)) && !p.t.At(o.end).NewLine
}

// verbAt reads an order whose verb is at token i. One that names somebody
// known is preferred to one that does not.
func (p *parser) verbAt(i int) (found order, ok bool) {
	if term := p.x.Term(p.t, i); term.Tokens > 1 && term.Exact != 0 {
		return order{}, false // "message queue" is somebody's label
	}
	for _, v := range &verbs {
		n := v.said.At(p.t, i)
		if n == 0 {
			continue
		}
		p.budget--
		read := p.direct
		if v.to != "" {
			read = p.indirect
		}
		if o, fits := read(v, i, i+n); fits && p.isSubject(o) {
			return order{}, false
		} else if fits && o.known {
			return o, true
		} else if fits && !ok {
			found, ok = o, true
		}
	}
	return found, ok
}

// direct reads "VERB recipient".
func (p *parser) direct(v verb, at, i int) (order, bool) {
	for p.t.At(i).Kind == words.Pause || english.Fillers.Starts(p.t, i) && p.x.Term(p.t, i).Exact == 0 {
		i += max(english.Fillers.At(p.t, i), 1)
	}
	o := order{verb: v, at: at}
	t := p.t
	if v.then != "" { // the recipient stops short of its closing words
		stop := i + 1
		for stop < len(t) && stop < i+description.MostTokens && t[stop].Kind <= words.Pause && !p.closesAt(v, stop) {
			stop++
		}
		if !p.closesAt(v, stop) {
			return o, false
		}
		t = t[:stop]
	}
	o.recipient = span{i, description.End(t, p.x, i, v.manner)}
	o.end = o.recipient.to
	if v.then != "" {
		if p.skipAsides(o.end) < len(t) && v.weak {
			return o, false
		}
		o.recipient.to = len(t)
		if o.end = modals.Skip(p.t, len(t)); !v.handover {
			o.end += v.then.At(p.t, o.end)
		}
		if english.Pronouns.Has(p.t.Key(i)) && !description.Known(p.t, p.x, i, i+1) {
			return o, false
		}
	}
	o.known = description.Known(p.t, p.x, i, o.recipient.to)
	if v.weak && !p.addressable(o) && !p.relays(o) {
		return o, false
	}
	if takeOver.Starts(p.t, modals.Skip(p.t, o.end)) {
		o.handover = true
	}
	return o, !o.recipient.empty()
}

// excluded reads "VERB recipient" as somebody to leave out, in a clause that begins at token start.
func (p *parser) excluded(v verb, start, at, i int) (order, bool) {
	o, ok := p.direct(v, at, i)
	o.start, o.negated = start, true
	return o, ok
}

func (p *parser) closesAt(v verb, i int) bool {
	if v.handover {
		i = modals.Skip(p.t, i)
	}
	_, n := english.PrepositionAt(p.t, i)
	_, noun := english.NounAt(p.t, i+n)
	if n > 0 && noun+p.x.Term(p.t, i+n).Tokens+english.Articles.At(p.t, i+n) > 0 && p.t.Key(i+n) != "that" {
		return false // the "in" of "fill the reviewer in shop in"
	}
	return v.then.Starts(p.t, i)
}

// addressable reports whether a weak verb's object is an agent, not a thing
// that an agent is named after: "update the reviewer", not "update the tests".
func (p *parser) addressable(o order) bool {
	if to := o.recipient.to; p.t.Key(to) == "to" && !english.IsVerb(p.t.Key(to+1)) && description.Known(p.t, p.x, to+1, to+4) {
		return false // "get the manifest to customs"
	}
	return o.known && (description.Personal(p.t, p.x, o.recipient.from, o.recipient.to) ||
		english.Openers.Has(p.t.Key(o.recipient.to)) || o.then != "" || !o.object.empty() || o.to != "" ||
		english.Quantifiers.Starts(p.t, o.recipient.from) || p.x.Term(p.t, o.recipient.to-1).Exact.Is(labels.WindowName))
}

// relays reports whether a weak verb's object is told to pass something on, as
// only somebody can be, known or not: "have Bob tell X", "get Bob to ask X".
func (p *parser) relays(o order) bool {
	for i := o.recipient.from + 1; i <= o.recipient.to && o.manner != 0; i++ {
		verb := i + words.List("to :").At(p.t, i)
		if speaking.Starts(p.t, verb) && description.Personal(p.t, p.x, verb+1, verb+longestGap) {
			return true
		}
	}
	return false
}

// verbless reads the orders that have no verb of speaking: "To X: …", "a
// question for X", "X takes over", "X should know that …".
func (p *parser) verbless(i int) (order, bool) {
	j, _ := p.leadIn(i)
	const before = english.Articles + " quick short little draft here is i have got"
	k := j + headings.At(p.t, j)
	if noun := before.Skip(p.t, j); k == j && (texts.Starts(p.t, noun) || p.t.Key(noun-1) == "draft") {
		if to := noun + texts.At(p.t, noun); (p.t.Key(to) == "to" || p.t.Key(to) == "for") && !english.Asides.Starts(p.t, to) {
			k = to + 1
		}
	}
	if k > j {
		o, ok := p.direct(verb{}, j, k)
		o.start, o.draft = i, words.List("draft").Within(p.t, j, k)
		o.handover = words.List("over_to handover handoff hand-off hand-over").Within(p.t, j, k)
		if next, _ := p.leadIn(o.end + 1); p.t.Key(j) == "for" && speaking.Starts(p.t, next) && !description.Personal(p.t, p.x, k, o.end) {
			return o, false // a topic: "for billing, ask X …"
		}
		return o, ok && (o.known || p.t.At(o.end).Kind == words.Colon) && (!p.t.IsWord(o.end) || k > j+1)
	}
	for end := j + 1; p.t.IsWord(end) && end < j+description.MostTokens/4; end++ {
		after := modals.Skip(p.t, end)
		if n := aboutRecipient.At(p.t, end); n > 0 || takeOver.Starts(p.t, after) {
			o := order{start: i, at: j, recipient: span{j, end}, end: end + n, known: description.Known(p.t, p.x, j, end)}
			o.handover = n == 0
			return o, o.known && description.End(p.t[:end], p.x, j, 0) == end
		}
	}
	return order{}, false
}

// unlisted reads an order whose verb is in no table, by its shape alone:
// "badger the reviewer about the diff", "holler at lane-2 to stop".
func (p *parser) unlisted(i int) (order, bool) {
	j, negated := p.leadIn(i)
	if words.List("can could would will").Has(p.t.Key(j)) { // "can lane-2 take a look?"
		o, ok := p.direct(verb{weak: true, manner: description.Speaks}, j, j+1)
		o.start, o.negated = i, negated
		return o, ok && p.onlyMarks(0, i) && english.IsVerb(p.t.Key(english.Fillers.Skip(p.t, o.end)))
	}
	if !p.t.IsWord(j) || p.t.At(j).Quote != 0 || english.IsGrammar(p.t.Key(j)) || p.x.Term(p.t, j).Tokens > 0 {
		return order{}, false
	}
	k := words.List("to with at up out in off on over back").Skip(p.t, j+1)
	if k == j+1 && !english.Articles.Has(p.t.Key(k)) && !english.Quantifiers.Has(p.t.Key(k)) && !p.x.Term(p.t, k).Exact.Is(labels.Name|labels.Address) {
		return order{}, false // the first word may be a qualifier: "payroll reviewer"
	}
	o, ok := p.direct(verb{weak: true, manner: description.Asks}, j, k)
	o.start, o.negated = i, negated
	next := p.t.Key(o.end)
	opens := (english.Openers+" for with").Has(next) && (next != "to" || english.IsVerb(p.t.Key(o.end+1))) || p.t.At(o.end).Kind == words.Colon
	return o, ok && opens && description.Personal(p.t, p.x, k, o.end)
}

// skipAsides passes politeness, and the commas around it, from token i on.
func (p *parser) skipAsides(i int) int {
	for start := i; p.t.At(i).Quote == 0 && i < start+description.MostTokens; {
		n := (english.Fillers + " " + english.Asides).At(p.t, i)
		if p.t.At(i).Kind == words.Pause {
			n = 1
		}
		if n == 0 {
			break
		}
		i += n
	}
	return i
}
