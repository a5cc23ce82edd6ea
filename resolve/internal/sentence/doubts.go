package sentence

import (
	"slices"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/words"
)

// The grammar cannot know every way to narrow or correct a recipient, and what
// it does not know would pass for message, leaving a phrase that fits too many.
// This file looks, by shape alone, at the words on either side of the main
// order. Those that may be about the recipient are counted with it, where an
// unknown word gives none and a second agent gives a tie.

// longestGap bounds what may stand between a recipient and its message.
const longestGap = 12 // tokens

// readDoubts takes in the doubtful words around the main order.
func (p *parser) readDoubts() {
	if p.main.recipient.empty() || p.main.negated {
		return
	}
	p.exceptionBefore()
	p.takerBefore()
	if p.quoted || p.main.end != p.main.recipient.to {
		return
	}
	if o, ok := p.secondThought(); ok {
		p.others, p.main.end = append(p.others, o), o.end
	} else if end := max(p.strayPlace(), p.strayClause(), p.strayAside(), p.strayCondition()); end > 0 {
		p.main.recipient.to, p.main.end = end, end
	}
}

// beginsMessage reports whether the message visibly begins at token i.
func (p *parser) beginsMessage(i int) bool {
	i = p.skipAsides(i)
	if p.t.Key(i) == "not" {
		i++
	}
	return words.List("that whether if about saying").Has(p.t.Key(i)) || p.t.At(i).Kind == words.Colon ||
		p.t.Key(i) == "to" && !english.Articles.Has(p.t.Key(i+1))
}

// endsAddressing reports whether the addressing words could stop at token i.
// They may be the last of the sentence unless its verb needs a message.
func (p *parser) endsAddressing(i int) bool {
	return p.beginsMessage(i) || p.main.manner&description.Speaks == 0 && !p.t.IsWord(p.skipAsides(i))
}

// turns lead from one recipient to another.
const turns words.List = "no nope sorry oops whoops wait i_mean i_meant rather scratch_that make_that correction then"

// secondThought reads another agent that follows the first with no verb of its
// own: "tell A, sorry, B that …", "tell A, then B, to …".
func (p *parser) secondThought() (order, bool) {
	i := p.main.end
	for i < p.main.end+longestGap && p.t.At(i).Kind != words.Colon && p.t.At(i).Quote == 0 {
		if n := turns.At(p.t, i); n > 0 || !p.t.IsWord(i) {
			i += max(n, 1)
		} else {
			break
		}
	}
	if !turns.Within(p.t, p.main.end, i) {
		return order{}, false
	}
	i += p.main.to.At(p.t, i)
	end := description.End(p.t, p.x, i, p.main.manner)
	o := order{start: p.main.end, at: i, recipient: span{i, end}, end: end, known: true}
	return o, description.Known(p.t, p.x, i, end) && description.Personal(p.t, p.x, i, end) && p.endsAddressing(end)
}

func (p *parser) isGroup() bool {
	return english.Quantifiers.Within(p.t, p.main.recipient.from, p.main.recipient.to)
}

// exceptionBefore reads "apart from lane-2, tell all …" and "leave lane-2 out and tell all …".
func (p *parser) exceptionBefore() {
	i := p.skipLeadIns()
	if i >= p.main.start {
		return
	}
	o, ok := p.leftOut(0)
	if !ok {
		o, ok = p.leftOut(i)
	}
	if n := english.Excepts.At(p.t, i); n > 0 {
		o, ok = p.excluded(verb{weak: true}, i, i, i+n)
	}
	if ok && p.isGroup() && o.end <= p.main.start && p.onlyMarks(o.end, p.main.start) {
		p.others = append(p.others, o)
	}
}

// takerBefore reads the recipient of an earlier order whose verb is in no table,
// when the main order is only its brief or is put off: "bequeath this to A: tell B …".
func (p *parser) takerBefore() {
	const brings words.List = "to onto"
	later := p.postponed(p.main, len(p.t))
	for i := range min(p.main.start, edge) {
		if !brings.Starts(p.t, i) || p.t.At(i).Quote != 0 || p.isInfinitive(i, false) ||
			slices.ContainsFunc(p.others, func(o order) bool { return o.recipient.has(i + 1) }) {
			continue
		}
		end := description.End(p.t[:p.main.start], p.x, i+1, 0)
		if (later || p.t.At(end).Kind == words.Colon) && description.Known(p.t, p.x, i+1, end) && description.Personal(p.t, p.x, i+1, end) {
			p.others = append(p.others, order{start: i, at: i, recipient: span{i + 1, end}, end: end, known: true, guessed: !p.passesText(i)})
			return
		}
	}
}

// passesText reports whether the words before token i are a command with the
// text for its object: "bequeath this", but not "I spoke" or "don't leak this".
func (p *parser) passesText(i int) bool {
	verb, negated := p.leadIn(0)
	key := p.t.Key(verb)
	return !negated && !english.IsGrammar(key) && !english.IsFinite(key) && verb+1 < i && p.isText(span{verb + 1, i})
}

// placedBefore gives the main recipient together with a place that opens the
// sentence: "on laptop, tell the builder …". The place may be only the topic,
// so this reading stands beside the plain one, and the two must agree.
func (p *parser) placedBefore() words.Text {
	i := english.Padding.Skip(p.t, p.skipLeadIns())
	end := p.placeEnd(i, placeWords)
	if end == 0 || end > p.main.start || !p.onlyMarks(end, p.main.start) || p.main.recipient.empty() || p.main.negated {
		return nil
	}
	return slices.Concat(p.t[i:end], words.Text{{Kind: words.Pause}}, p.t[p.main.recipient.from:p.main.recipient.to])
}

// narrowedAfter gives the words with which the sentence's end narrows a group,
// and cuts them from the message: "tell all workers to stop, only the ones on desk".
func (p *parser) narrowedAfter() words.Text {
	const only words.List = "only_the_ones only_those just_the_ones just_those but_only_the_ones but_only_those"
	if p.quoted || !p.isGroup() {
		return nil
	}
	for i := max(p.main.end, len(p.t)-longestGap); i < len(p.t); i++ {
		from := i + only.At(p.t, i)
		if from == i || p.t.IsWord(i-1) || p.t.At(i).Quote != 0 {
			continue
		}
		// A message with an object of its own may be what is narrowed: "to close the tickets, only those in shop".
		if end := p.placeEnd(from, placeWords); end > 0 && p.onlyMarks(p.skipAsides(end), len(p.t)) && p.imperative() && p.verbOnly(p.main.end, i) {
			p.cuts = append(p.cuts, span{i, len(p.t)})
			return p.t[from:end]
		}
	}
	return nil
}

// takenBack reports whether the person's last words cancel the order: "tell X
// nothing", "tell X to stop. Actually, never mind."
func (p *parser) takenBack() bool {
	const retractions words.List = "never_mind nevermind scratch_that cancel_that"
	body := p.skipAsides(p.main.end)
	if p.quoted || p.t.At(body).Kind == words.Colon {
		return false
	}
	if p.t.Key(body) == "nothing" && p.onlyMarks(body+1, len(p.t)) {
		return true
	}
	for i := max(body+1, len(p.t)-longestGap); i < len(p.t); i++ {
		if j := p.skipAsides(i); p.t.At(i-1).Kind == words.Stop && p.t.At(j).Quote == 0 {
			if n := retractions.At(p.t, j); n > 0 && p.onlyMarks(j+n, len(p.t)) {
				return true
			}
		}
	}
	return false
}
