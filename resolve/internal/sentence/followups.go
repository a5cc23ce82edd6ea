package sentence

import (
	"slices"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/words"
)

// followUps reads the person's further orders after the main one. Whether "and
// tell B" is the person's or is for the recipient to do is often unclear; it
// then counts as the person's, since that asks and the other reading sends.
func (p *parser) followUps() {
	body := p.skipAsides(p.main.end)
	if p.quoted = p.quoted || p.t.At(body).Kind == words.Colon; p.quoted {
		return
	}
	last := p.main
	for i := p.main.end; i < len(p.t); i++ {
		if p.t.At(i).Kind == words.Colon && last.start == p.main.start && p.main.handover {
			break // the brief follows
		}
		if p.inMiddle(i) || !p.joinsAt(i) {
			continue
		}
		o, ok := p.followUpAt(i)
		if !ok || !p.isOwn(o, last) {
			continue
		}
		if !o.negated && p.sumsUp(o) && (p.skipLeadIns() < p.main.start || p.t.At(p.main.start-1).Kind == words.Stop) {
			p.main, p.others = o, slices.DeleteFunc(p.others, func(o order) bool { return !o.negated })
		} else {
			p.others = append(p.others, o)
		}
		if last, i = o, o.end-1; p.t.At(o.end).Kind == words.Colon {
			break
		}
	}
	p.dropPostponed()
}

func (p *parser) joinsAt(i int) bool {
	const joiners words.List = "and then but also plus"
	return p.t.IsWord(i) && p.t.At(i).Quote == 0 &&
		(!p.t.IsWord(i-1) || p.t.At(i).NewLine || joiners.Has(p.t.At(i).Key) || english.Excepts.Starts(p.t, i) || p.t.At(i).Key == "do" && i > p.main.end+1)
}

func (p *parser) followUpAt(i int) (order, bool) {
	if o, ok := p.orderAt(i); ok {
		return o, true
	}
	if o, ok := p.afterthought(i); ok {
		return o, true
	}
	if p.main.to != "" && p.t.Key(i) == "and" && english.Articles.Has(p.t.Key(i+1)) { // "send this to A and the logs to B"
		o, ok := p.indirect(verb{to: p.main.to, weak: true}, i, i+1)
		o.start = i
		return o, ok
	}
	if o, ok := p.sameVerbAgain(i); ok {
		return o, true
	}
	if o, ok := p.lastWord(i); ok {
		return o, true
	}
	o, ok := p.verbless(i)
	return o, ok && o.handover
}

// sameVerbAgain reads the second half of "tell A to stop and B to start".
func (p *parser) sameVerbAgain(i int) (order, bool) {
	opener := p.t.Key(p.main.end)
	if !english.Openers.Has(opener) {
		opener = "that" // the first one may be left out
	}
	if p.t.Key(i) != "and" || i > p.main.end+description.MostTokens {
		return order{}, false
	}
	o, ok := p.direct(verb{manner: p.main.manner}, i, i+1)
	o.start = i
	return o, ok && o.known && p.t.Key(o.end) == opener && description.Personal(p.t, p.x, i, o.end) &&
		!description.Personal(p.t, p.x, p.main.end, i)
}

// lastWord reads an agent that is added or put right once the message is over:
// "…, and B too", "…, same for B", "…, sorry, I meant B". If the message names
// an agent, that is the one that it goes with.
func (p *parser) lastWord(i int) (order, bool) {
	const enough words.List = "i_mean i_meant make_that same_for same_to same_goes_for ditto ditto_for"
	const likewise words.List = "too as_well"
	j := (turns + " " + enough + " and the_same").Skip(p.t, i)
	end := description.End(p.t, p.x, j, 0)
	o := order{start: i, at: j, recipient: span{j, end}, end: end + likewise.At(p.t, end), known: true}
	return o, !p.t.IsWord(i-1) && (enough.Within(p.t, i, j) || j > i && o.end > end) && p.onlyMarks(o.end, len(p.t)) &&
		description.Known(p.t, p.x, j, end) && description.Personal(p.t, p.x, j, end) && !description.Personal(p.t, p.x, p.main.end, i)
}

// afterthought reads an exception that comes after the message: "tell all
// workers to pause, except lane-2".
func (p *parser) afterthought(i int) (order, bool) {
	n := max(english.Excepts.At(p.t, i), english.Nots.At(p.t, i))
	group := p.isGroup()
	if o, ok := p.leftOut(i); ok && group && !p.t.IsWord(o.end) {
		return o, true
	}
	if n == 0 {
		return order{}, false
	}
	o, ok := p.excluded(verb{weak: true}, i, i, i+n)
	theOne := p.t.Key(i+n) == "the" && p.t.Key(i+n+1) == "one"
	// A message with a noun of its own may be what the exception is from: "to merge every branch, except api".
	// So may one that names an agent: "to ask the lead, not lane-2".
	excepts := english.Excepts.Starts(p.t, i) || !description.Personal(p.t, p.x, p.main.end, i) && (p.t.Key(i) == "but" || p.t.Key(i-1) == "(" || p.t.At(i-1).Kind == words.Stop)
	plain := p.imperative() && p.verbOnly(p.main.end, i) ||
		group && !p.t.IsWord(i-1) && excepts && !(english.Quantifiers+" everything anything").Within(p.t, p.main.end, i)
	o.end = (english.Fillers + " though").Skip(p.t, o.end)
	return o, ok && plain && (group || theOne) && !p.t.IsWord(o.end) && description.Personal(p.t, p.x, i+n, o.end)
}

// leftOut reads an exception that is a clause of its own: "…, but leave
// lane-2 out", "…; lane-2 need not know", "…, but don't disturb lane-2".
func (p *parser) leftOut(i int) (order, bool) {
	j, negated := p.leadIn(i)
	if p.t.IsWord(i-1) && p.t.Key(i) != "but" {
		return order{}, false
	}
	if negated {
		from := j + troubling.At(p.t, j)
		o, ok := p.excluded(verb{weak: true}, i, j, from)
		return o, ok && troubling.Starts(p.t, from-1) && description.Personal(p.t, p.x, from, o.end)
	}
	for _, v := range &exclusions {
		if n := v.said.At(p.t, j); n > 0 {
			if o, ok := p.excluded(v, i, j, j+n); ok && description.Personal(p.t, p.x, j+n, o.end) {
				return o, true
			}
		}
	}
	end := description.End(p.t, p.x, j, description.Speaks)
	o := order{start: i, at: j, recipient: span{j, end}, end: end + exempt.At(p.t, end), negated: true, known: true}
	return o, o.end > end && description.Personal(p.t, p.x, j, end)
}

// verbOnly reports whether the tokens from..to are a command with no object: "to pause".
func (p *parser) verbOnly(from, to int) bool {
	verb := words.List("to").Skip(p.t, p.skipAsides(from))
	return p.onlyMarks(p.skipAsides(verb+1), to) && !p.t.IsWord(to-1)
}

// imperative reports whether the message tells the recipient to do something.
func (p *parser) imperative() bool {
	return p.t.Key(words.List("not").Skip(p.t, p.skipAsides(p.main.end))) == "to"
}

// isOwn tells a further order of the person's from words for the recipient.
func (p *parser) isOwn(o, last order) bool {
	const emphatic words.List = "then also after_that afterwards separately next plus"
	bareAnd := p.t.IsWord(o.start-1) && !p.t.At(o.start).NewLine && !emphatic.Within(p.t, o.start, o.at)
	adjacent := p.onlyMarks(p.skipAsides(last.end), o.start)
	switch {
	case o.recipient.empty() || english.Self.Has(p.t.Key(o.recipient.from)) || p.t.Key(o.recipient.to-1) == "human":
		return false
	case o.negated:
		return o.known && (adjacent || !p.conditional(o.start))
	case !o.known && (o.to != "" && !o.handover || !adjacent && !o.handover), o.weak && !o.handover && !o.draft && !adjacent && !p.addressesAgent(o):
		return false
	case p.main.handover && !p.main.recipient.empty():
		// Whatever a handover's brief holds is for the taker.
		return adjacent && !p.t.At(o.start).NewLine && p.t.Key(o.start-1) != "-" && p.t.Key(o.start-1) != "—" ||
			p.t.Key(o.start) == "and" && !p.hasMark(p.main.end, o.start-1)
	case p.conditional(o.start):
		return false
	case bareAnd && p.imperative() && last.start == p.main.start:
		parallel := o.to == "" && o.then == "" && (p.t.Key(o.at) == p.t.Key(p.main.at) || words.List("to that about if whether for").Has(p.t.Key(o.end)))
		return parallel || o.handover
	}
	return true
}

// addressesAgent tells "update the reviewer" from "update the api".
func (p *parser) addressesAgent(o order) bool {
	return english.Openers.Has(p.t.Key(o.end)) || o.then != "" || o.to != "" && (texts.Within(p.t, o.at, o.end+3) || p.isText(o.object) && !o.object.empty())
}

func (p *parser) hasMark(from, to int) bool {
	for i := from; i < to; i++ {
		if !p.t.IsWord(i) || p.t.At(i).NewLine {
			return true
		}
	}
	return false
}

// conditional reports whether the clause before token i is the message's "if …".
func (p *parser) conditional(i int) bool {
	const conditions words.List = "if when once whenever unless after as_soon_as"
	from := i - 1
	if p.t.At(from).Kind == words.Stop {
		return false
	}
	for from > p.main.end && p.t.IsWord(from-1) {
		from--
	}
	from = words.List("that and but").Skip(p.t, from)
	return conditions.Starts(p.t, from) && (from > p.main.end || p.main.manner&description.Asks == 0) && p.t.Key(i) != "and"
}

// sumsUp reports whether a handover takes all the text before it as its brief.
func (p *parser) sumsUp(o order) bool {
	const whole words.List = "all this that it everything"
	const sequels words.List = "and also then after_that afterwards"
	if !o.handover { // "…. Send this to X."
		return whole.Starts(p.t, o.object.from) && !o.object.empty() && p.isText(o.object) && o.at-o.start <= 2 &&
			!sequels.Starts(p.t, o.start) && p.onlyMarks(english.Fillers.Skip(p.t, o.end), len(p.t)) &&
			p.skipLeadIns() < p.main.start
	}
	if sequels.Within(p.t, o.start, o.at) && !words.List("all everything").Within(p.t, o.object.from, o.object.to) {
		return false // the next step, not the sum of those before: "…, ask A for its notes, then pass the job to B"
	}
	return !words.List("rest remainder").Within(p.t, o.at, o.end) && (o.object.empty() || p.isText(o.object) || whole.Starts(p.t, o.object.from))
}

// dropPostponed leaves out the orders that are put off, if one is left for now.
func (p *parser) dropPostponed() {
	all := append([]order{p.main}, p.others...)
	slices.SortFunc(all, func(a, b order) int { return a.start - b.start })
	var now, negated []order
	for k, o := range all {
		limit := len(p.t)
		if k+1 < len(all) {
			limit = all[k+1].start
		}
		if o.negated {
			negated = append(negated, o)
		} else if !p.postponed(o, limit) {
			now = append(now, o)
		}
	}
	if slices.ContainsFunc(now, func(o order) bool { return !o.guessed }) {
		p.main, p.others = now[0], slices.Concat(now[1:], negated)
	}
}

// postponed tells "tell B about it later" from "tell B that we ship later".
func (p *parser) postponed(o order, limit int) bool {
	if putOff.Within(p.t, o.start, o.recipient.from) || p.putOffBefore(o.start) {
		return true
	}
	for i := o.end; i < limit && p.t.At(i).Kind <= words.Pause; i++ {
		if key := p.t.At(i).Key; putOff.Starts(p.t, i) {
			return true
		} else if words.List("that to i we and but then").Has(key) || english.IsFinite(key) {
			break
		}
	}
	return false
}

// putOffBefore reports whether a short clause before token i puts off what follows: "later, tell B".
func (p *parser) putOffBefore(i int) bool {
	from := max(i-3, 0)
	short := !p.t.IsWord(from-1) || !p.t.IsWord(from) || words.List("and").Within(p.t, from, from+2)
	return p.t.At(i-1).Kind == words.Pause && short && putOff.Within(p.t, from, i)
}
