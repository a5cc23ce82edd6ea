package sentence

import (
	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/words"
)

// indirect reads "VERB object to recipient" and "VERB recipient object".
func (p *parser) indirect(v verb, at, i int) (order, bool) {
	if o, ok := p.twoObjects(v, at, i); ok {
		return o, true
	}
	found := p.afterObject(v, at, i)
	if found.recipient.empty() {
		// "hand this over" with no taker is still the person's order.
		found.recipient, found.end = span{i, i}, i
		return found, v.handover && !v.weak
	}
	if v.handover && words.List("on along").Has(p.t.Key(found.object.to-1)) && v.weak {
		found.handover = false // "pass it on" only forwards
	}
	if v.to.Has("for") && !v.draft && !texts.Within(p.t, i, found.object.to) && !p.isText(found.object) {
		return found, false // "write tests for the api" addresses nobody
	}
	return found, !v.weak || found.known || p.isText(found.object) && !found.object.empty()
}

// afterObject finds the "to X" that ends an object beginning at token i. It is
// the last one, as in "send the link to the docs to X", short of a new clause.
func (p *parser) afterObject(v verb, at, i int) order {
	found, sure := order{verb: v, at: at}, v
	sure.weak = false
	for j := i; j < len(p.t) && j < i+2*description.MostTokens && p.budget > 0; j++ {
		if p.t[j].Quote != 0 {
			continue
		}
		brings := v.to.Has(p.t[j].Key)
		infinitive := brings && p.isInfinitive(j, found.known)
		if p.endsObject(i, j, !found.recipient.empty()) || infinitive && !found.recipient.empty() {
			break
		}
		if !brings || infinitive || found.known && p.t[j].Key == "for" {
			continue
		}
		p.budget--
		if o, ok := p.direct(sure, at, j+1); ok {
			o.weak, o.object = v.weak, span{i, j}
			if found, j = o, o.end-1; p.isText(o.object) && !definite.Within(p.t, i, o.object.to) {
				break // "a note to X" is complete, unlike "my note to X"; a "to" after it is the note's
			}
		}
	}
	return found
}

// isInfinitive tells "send it to X to check" from "send it to check", an agent of that name.
func (p *parser) isInfinitive(to int, hasRecipient bool) bool {
	term := p.x.Term(p.t, to+1)
	takesObject := term.Tokens == 0 && !english.IsGrammar(p.t.Key(to+1)) && words.List("the a an it them everything").Has(p.t.Key(to+2))
	if !english.IsVerb(p.t.Key(to+1)) && !takesObject || term.Tokens > 1 {
		return false
	}
	return hasRecipient || term.Whole == 0 && !description.Personal(p.t, p.x, to+2, description.End(p.t, p.x, to+1, 0))
}

// endsObject reports whether the search for "to X", begun at token from, stops at token j.
func (p *parser) endsObject(from, j int, found bool) bool {
	const newClause words.List = "saying that so because and but then about telling asking when if with which who once after before"
	switch token := p.t.At(j); {
	case found:
		return token.Kind != words.Word || token.NewLine || newClause.Has(token.Key)
	case token.Kind == words.Stop || token.Kind == words.Colon:
		return true
	case j > from && (token.Kind == words.Pause || token.NewLine || token.Key == "and" || token.Key == "then"):
		k, _ := p.leadIn(j + min(int(token.Kind-words.Word), 1))
		return speaking.Starts(p.t, k) || english.IsVerb(p.t.Key(k)) && p.isText(span{from, j})
	}
	return false
}

// speaking are the verbs that show a new order beginning.
const speaking words.List = "tell ask let remind ping notify inform send hand pass forward give delegate"

// twoObjects reads "send X the logs", "give X a heads-up", "draft X a note".
func (p *parser) twoObjects(v verb, at, i int) (order, bool) {
	const secondObject = english.Articles + " " + english.Quantifiers + " " + texts + " it what everything something over"
	if !v.to.Has("to") && !v.to.Has("for") || p.t.Key(i) == "me" && v.said != "send" && !words.List("send give").Has(p.t.Key(at)) {
		return order{}, false
	}
	if noun := english.Articles.Skip(p.t, i); noun > i && texts.Starts(p.t, noun) && v.to.Has(p.t.Key(noun+1)) {
		return order{}, false // "leave a note for X", although somebody's folder is notes
	}
	end := description.End(p.t, p.x, i, description.Speaks)
	if end == i || p.t.At(end-1).Possessive || !description.Known(p.t, p.x, i, end) {
		return order{}, false
	}
	o := order{verb: v, at: at, recipient: span{i, end}, end: end, known: true}
	next, personal := p.t.At(end), description.Personal(p.t, p.x, i, end)
	sure := next.Kind == words.Colon || next.Quote != 0 || english.Articles.Has(next.Key) && next.Key != "that"
	if sure && personal {
		return o, true
	}
	for j := end; p.t.IsWord(j) && j < end+description.MostTokens; j++ {
		if v.to.Has(p.t.At(j).Key) && !english.IsVerb(p.t.Key(j+1)) {
			return o, false // "send the reviewer notes to X"
		}
	}
	return o, sure && !v.handover || personal && (secondObject.Starts(p.t, end) || !v.weak && p.t.IsWord(end))
}

// definite words make an object a thing that exists already.
const definite words.List = "the my our your"

// isText reports whether an object only stands for the message: "it", "a quick note", "this over".
func (p *parser) isText(object span) bool {
	const empty = english.Articles + " " + texts + ` it them all everything of over off on along out back across quick short brief
		little friendly polite following rest me up things work task job draft something ready`
	return empty.Skip(p.t[:object.to], object.from) >= object.to
}
