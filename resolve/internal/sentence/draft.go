package sentence

import (
	"slices"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/words"
)

// findDraft reports whether the person asks to see the text first, and cuts the
// request from the message. Where it is unclear whose words a clause is, it is
// the person's: a needless draft costs a key press, a missed one sends.
func (p *parser) findDraft() bool {
	found := p.asksForWording()
	writing := p.t.Key(p.main.at) == "write"
	bracketed := false // all since the last "(" is cut, so its ")" goes too
	for i := 0; i < len(p.t); i++ {
		if !p.mayRequest(i) {
			continue
		}
		clause := span{i, p.clauseEnd(i)}
		r := readRequest(p.t[clause.from:clause.to])
		if clause.has(p.main.at) && sending.Starts(p.t, p.main.at) && !r.has(sees) && !r.has(asDraft) {
			continue // the order itself: "send the draft to X"
		}
		if found || writing {
			r.says |= first // "don't send yet, I'll edit it"
		}
		if r.asksForDraft() && p.isPersons(clause, r) {
			bracketed = p.t.Key(i-1) == "(" || bracketed && p.onlyMarks(p.cuts[len(p.cuts)-1].to, i)
			if bracketed && p.t.Key(clause.to) == ")" {
				clause.to++
			}
			p.cuts, found, i = append(p.cuts, clause), true, clause.to-1
		}
	}
	return found
}

// asksForWording reports whether the order itself asks only for words: "what
// would you tell X", "suggest some wording for a note to X", "get a note ready for X".
func (p *parser) asksForWording() bool {
	const supposing words.List = "what_you_would what_would_you how_you_would how_would_you what_should_i what_i_should"
	proposes := words.List("propose suggest show").Has(p.t.Key(p.main.at)) &&
		words.List("wording phrasing text message note reply").Within(p.t, p.main.object.from, p.main.object.to)
	readies := p.t.Key(p.main.object.to-1) == "ready" || p.t.Key(p.main.at) == "write" && words.List("a_draft").Starts(p.t, p.main.end)
	return proposes || readies || supposing.Within(p.t, p.main.at-4, p.main.at)
}

// mayRequest reports whether a clause of the person's own could begin at token i.
func (p *parser) mayRequest(i int) bool {
	const joiners words.List = "but and though although however then just only provided"
	const unjoined words.List = `do_not let_me show_me show_it i_want i_would i_need i_will i_have_to i_am_going i_plan i_wanna can_i
		without_sending as_a_draft draft_only draft_it hold_off so_i so_that_i once_i after_i when_i before_you before_sending before_it`
	const governs = english.Openers + " " + english.Auxiliaries + " i we you he she they because so since as until unless before after once and but"
	token, before := p.t.At(i), p.t.At(i-1)
	if token.Kind != words.Word || token.Quote != 0 || p.main.recipient.has(i) || token.Key == "to" || token.Key == "that" {
		return false
	}
	begins := before.Kind != words.Word || token.NewLine || joiners.Has(token.Key) || i == p.main.end ||
		unjoined.Starts(p.t, i) && !governs.Has(before.Key)
	return begins && !p.opensMessage(i) && !slices.ContainsFunc(p.cuts, func(cut span) bool { return cut.has(i) })
}

// opensMessage reports whether token i is among the message's first words, which
// are always the recipient's: "tell X I want to see it first", "X: don't send it yet".
func (p *parser) opensMessage(i int) bool {
	body := p.main.end
	if p.t.At(body).Kind == words.Colon {
		body++
	}
	if i > body+description.MostTokens || p.t.Key(p.main.end) == "(" { // "X (draft only): …"
		return false
	}
	unmarked := p.t.IsWord(p.main.end) && p.main.to == "" && p.t.Key(i) != "but" && p.t.Key(i) != "and"
	handedOn := p.quoted && (body > p.main.end || p.t.Key(i) != "but") // not "X, but keep it as a draft"
	return i >= p.main.end && p.skipAsides(body) >= i && (handedOn || unmarked)
}

// holdsBack reports whether a negated order only delays the main one: "don't send it to X yet".
func (p *parser) holdsBack(o order) bool {
	same := slices.EqualFunc(p.t[o.recipient.from:o.recipient.to], p.t[p.main.recipient.from:p.main.recipient.to],
		func(a, b words.Token) bool { return a.Key == b.Key })
	return same && !p.main.negated && firstly.Starts(p.t, english.Fillers.Skip(p.t, o.end))
}

// clauseEnd gives the end of the clause at token i: a mark, a conjunction, or the main order.
func (p *parser) clauseEnd(i int) int {
	const longest = 30
	const goesOn = seeing + " then_you then_we then_i only_then you_can" // "I'll read it and then you can send it"
	j := i + 1
	for ; p.t.IsWord(j) && !p.t.At(j).NewLine && j < i+longest && j != p.main.recipient.from; j++ {
		key := p.t.Key(j)
		mainOrder := j == p.main.at && p.main.to == ""
		if key == "but" || key == "because" || key == "and" && j > i+2 && !goesOn.Starts(p.t, j+1) || mainOrder {
			break
		}
	}
	return j
}

// isPersons tells a request to us from one to the recipient: "ask the editor to
// write the reply and show it to me first".
func (p *parser) isPersons(clause span, r request) bool {
	const composing words.List = "draft write prepare compose reply email mail announce announcement post send publish"
	from, explicit := clause.from, r.has(sends|text)
	if from < p.main.end {
		return r.has(sends | sees | drafts)
	}
	if p.onlyMarks(p.skipAsides(p.main.end), from) {
		return true
	}
	key, before := p.t.Key(from), p.t.At(from-1)
	sameSentence := before.Kind <= words.Pause && before.Key != "(" && !p.t.At(from).NewLine
	commanding := (p.imperative() || p.quoted) && sameSentence
	verb, _ := p.leadIn(from)
	// After "tell X to", a further command would be "and not send", never "and don't send".
	ownVoice := !p.quoted && (person.Within(p.t, from, verb+1) || words.List("do_not").Within(p.t, from, verb))
	composes := composing.Within(p.t, p.main.end, from)
	switch {
	case words.List("not_to and_to but_to").Within(p.t, from, from+2) && p.imperative():
		return false
	case before.Kind == words.Word && words.List("once after when before so").Has(key):
		return r.has(mine) && r.has(sees) && (r.has(text) || !composes && (r.has(sends) || p.t.Key(p.main.at) == "write"))
	case !explicit && !r.has(sees|drafts): // "…, but wait" is ours; "the build is red, wait" is not
		return !commanding && key != "and" && key != "then" && r.has(wishes|mine|first)
	case commanding && !ownVoice && (key == "and" || key == "then" || p.quoted):
		return !composes && (explicit || r.has(first) && r.has(mine)) && (r.has(sees) || p.quoted && r.denied == sends)
	case commanding && r.has(holds) && !explicit:
		return false // "tell X to deploy, but wait for my ok"
	}
	return true
}
