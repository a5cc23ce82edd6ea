package sentence

import (
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/words"
)

// A request for a draft has too many wordings to list. It is known instead as a
// clause that speaks only of the text and its sending, and either holds the
// sending back or has the person see the text first.

const (
	sending words.List = `send sends sending sent goes go going go_out goes_out deliver delivered delivering delivery dispatch
		dispatched submit submitting transmit forward forwarding post posting fire leaves leave_my pass_it_on hand_it_over hit_send`
	seeing words.List = `see seen seeing read reading look looked looking check checked checking review reviewed reviewing
		proofread proof approve approved approval vet vetted eyeball edit edited preview show shown showing display print
		confirm confirmed confirmation glance inspect verify tweak revise adjust go_over go_through run_it run_this run_that run_the
		sign_off sign-off signoff signed_off okay_it ok_it okayed my_ok my_okay my_go-ahead my_go go-ahead skim scan peek
		once-over double-check eyes say_so ask_me hear green_light thumbs_up`
	drafting  words.List = "draft drafts drafted drafting preview dry_run dry-run unsent"
	holding   words.List = "hold hold_off hold_on wait keep_it sit_on park hang_on"
	denying   words.List = "not never no without nothing skip"
	person    words.List = "i me my myself id ill we us"
	firstly   words.List = "first before beforehand until till unless prior advance ahead_of yet upfront"
	theText              = texts + " draft wordings phrasing words what_you what_it what_will what_would what_goes what_gets what_is how_it"
	composing words.List = "draft write prepare compose reply email mail announce announcement post send publish"

	// smallWords may stand in such a clause besides.
	smallWords = english.Articles + " " + english.Auxiliaries + " " + english.Fillers + ` it you them him her to of at on in by for with
		as up out off over back through past and or but only still now right away straight immediately let want wants wanted wanna
		like love need prefer rather wish plan planning intend mean hope expect gonna get gets got give given make keep leave
		save chance quick final exact exactly actual whole full own anything anyone anywhere though however here there time moment
		sec second minute say write written wrote come came prepare prepared compose so if when once after then sure actually
		really anybody else told tell telling happy good fine until reads sounds looks word put take opportunity able better`
)

// findDraft reports whether the person asks to see the text first, and cuts the request from the message.
func (p *parser) findDraft() bool {
	found := false
	for i := 0; i < len(p.t); i++ {
		if !p.mayRequest(i) {
			continue
		}
		clause := span{i, p.clauseEnd(i)}
		if r := p.request(clause); r.asksForDraft() && p.isPersons(clause, r) {
			p.cuts, found, i = append(p.cuts, clause), true, clause.to-1
		}
	}
	return found
}

// mayRequest reports whether a clause of the person's own could begin at token i.
func (p *parser) mayRequest(i int) bool {
	const joiners words.List = "but and though although however then just only"
	const unjoined words.List = "do_not let_me show_me i_want i_would i_need i_will without_sending as_a_draft draft_only hold_off"
	const governs = english.Openers + " " + english.Pronouns + " " + english.Auxiliaries + " because so since as until unless before after once and but"
	if !p.t.IsWord(i) || p.t[i].Quote != 0 || p.main.recipient.has(i) {
		return false
	}
	if i >= p.main.end && p.skipAsides(p.main.end+p.colonAt(p.main.end)) >= i && (p.quoted || p.t.IsWord(p.main.end) && p.main.to == "" && !joiners.Has(p.t[i].Key)) {
		return false // the message's first words are the recipient's: "tell X I want to see it first"
	}
	return !p.t.IsWord(i-1) || p.t[i].NewLine || joiners.Has(p.t[i].Key) || i == p.main.end ||
		unjoined.Starts(p.t, i) && (!governs.Has(p.t.Key(i-1)) || p.t.Key(i-1) == "it")
}

func (p *parser) colonAt(i int) int {
	if p.t.At(i).Kind == words.Colon {
		return 1
	}
	return 0
}

// clauseEnd gives the end of the clause at token i: a mark, a "but", or the main order.
func (p *parser) clauseEnd(i int) int {
	j := i + 1
	for p.t.IsWord(j) && !p.t[j].NewLine && j < i+30 && j != p.main.recipient.from && p.t[j].Key != "but" && p.t[j].Key != "because" {
		if p.t[j].Key == "and" && j > i+2 || j == p.main.at && p.main.to == "" && j > i+1 && p.t[j-1].Key != "you" {
			break
		}
		j++
	}
	return j
}

// A request is what a clause says about the text.
type request struct {
	sends, sees, drafts, holds, mine, first, text bool
	// denied is the first of sending, seeing and drafting to follow a "not".
	denied  words.List
	bareNo  bool // a "not" that denies none of them: "not yet"
	until   bool // the "not" lasts only until the person has seen it
	letMe   bool
	foreign int // words about something else
}

func (p *parser) request(clause span) (r request) {
	t, negative := p.t[:clause.to], false
	for i := clause.from; i < clause.to; {
		longest := 0
		for _, kind := range [...]struct {
			said words.List
			flag *bool
		}{
			{sending, &r.sends}, {seeing, &r.sees}, {drafting, &r.drafts}, {holding, &r.holds},
			{person, &r.mine}, {firstly, &r.first}, {theText, &r.text}, {denying, &negative},
		} {
			if n := kind.said.At(t, i); n > 0 {
				longest, *kind.flag = max(longest, n), true
				if negative && r.denied == "" && (kind.flag == &r.sends || kind.flag == &r.sees || kind.flag == &r.drafts || kind.flag == &r.holds) {
					r.denied = kind.said
				}
			}
		}
		if person.Within(t, i, i+longest) {
			r.mine = true
		}
		if longest = max(longest, smallWords.At(t, i)); longest == 0 {
			if r.foreign++; english.Articles.Has(t.Key(i-1)) && !theText.Starts(t, i+1) && !seeing.Starts(t, i+1) {
				r.foreign++ // "the diff" is a thing of its own
			}
		}
		i += max(longest, 1)
	}
	r.bareNo = negative && r.denied == ""
	r.until = words.List("until till unless not_before not_without").Within(t, clause.from, clause.to)
	r.letMe = words.List("let_me show_me show_it show_this can_i may_i could_i").Within(t, clause.from, clause.to)
	return r
}

func (r request) asksForDraft() bool {
	aboutSending := r.sends || r.text
	if r.foreign > 1 || r.foreign == 1 && (!aboutSending || !r.first && !r.drafts) {
		return false
	}
	switch {
	case r.denied == sending:
		return true
	case r.denied != "" && !r.until:
		return false // "no need to show me first"
	}
	return r.drafts || r.holds && (aboutSending || r.mine || r.foreign == 0) || r.bareNo && r.first && r.foreign == 0 ||
		r.sees && r.mine && (r.first || aboutSending || r.letMe)
}

// isPersons tells a request to us from one to the recipient: "ask the editor to
// write the reply and show it to me first".
func (p *parser) isPersons(clause span, r request) bool {
	if clause.from < p.main.end {
		return r.sends || r.sees || r.drafts
	}
	from := clause.from
	joined := p.t.IsWord(from-1) && !p.t[from].NewLine || p.t.At(from-1).Kind == words.Pause
	sequel := joined && (p.t.Key(from) == "and" || p.t.Key(from) == "then")
	commanding := p.imperative() || p.quoted
	verb, _ := p.leadIn(from)
	speaksAsSelf := person.Within(p.t, from, verb+1) && !p.quoted || p.t.Key(verb-1) == "not" && !p.quoted
	switch {
	case p.onlyMarks(p.skipAsides(p.main.end), from):
		return true
	case !r.sends && !r.sees && !r.drafts && !r.text: // "…, but wait"
		return !commanding && !sequel && r.holds
	case commanding && joined && (sequel || p.quoted) && !speaksAsSelf:
		return !composing.Within(p.t, p.main.end, from) && (r.text || r.sends || r.first && r.mine) && (r.sees || r.denied == sending)
	case commanding && r.holds && !r.sends && !r.text:
		return !joined // "tell X to deploy, but wait for my ok"
	}
	return true
}
