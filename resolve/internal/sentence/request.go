package sentence

import (
	"strings"

	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/words"
)

// A request for a draft has too many wordings to list. It is known instead by
// what a clause speaks of: it holds the sending back, or has the person see the
// text first, and is not about some other thing.

// An idea is something that a clause speaks of.
type idea uint16

const (
	sends idea = 1 << iota
	sees
	drafts
	holds
	denies
	mine
	first
	until
	text
	wishes
	asDraft
	gates
)

const (
	sending words.List = `send sends sending sent goes it_go going_out go_out deliver delivered delivering delivery dispatch
		dispatched submit submitting transmit forward forwarding forwarded post posting fire fired leaves relay relayed
		pass_it_on pass_it_along pass_this_on passed_on hand_it_over gets_out reaches`
	seeing words.List = `see seen seeing read reading look looked looking check checked checking review reviewed reviewing
		proofread proof proofreading approve approved approval approving vet vetted eyeball edit edited preview show shown showing
		display print confirm confirmed confirmation glance inspect verify reread re-read scrutinise scrutinize examine study tweak revise adjust polish reword rephrase
		go_over go_through gone_over gone_through run_it run_this run_that run_the sign_off sign-off signoff signed_off okay_it ok_it
		okayed my_ok my_okay my_go-ahead my_go go-ahead skim scan peek once-over once_over double-check sanity-check sanity_check eyes eye
		peruse blessing my_consent my_permission my_nod final_word on_screen in_front_of_me it_with_me it_past_me it_by_me
		say_so ask_me hear green_light thumbs_up final_say last_word view`
	person  words.List = "i me my myself id ill we us"
	firstly words.List = "first before beforehand until till unless prior in_advance ahead_of yet upfront up_front only_after only_once only_when after_i once_i"
)

var ideas = [...]struct {
	idea
	said words.List
}{
	{sends, sending},
	{sees, seeing},
	{drafts, "draft drafts drafted drafting preview dry_run dry-run unsent send_it_myself send_this_myself"},
	{holds, "hold hold_off hold_on hold_back wait keep_it sit_on park hang_on pending not_yet not_just_yet"},
	{denies, "not never no without nothing skip"},
	{mine, person},
	{first, firstly},
	{until, "until till unless not_before not_without"},
	{text, `message text wording tone words phrasing note brief briefing draft what_you what_it_says what_will what_would
		what_goes what_gets how_it_reads how_you`},
	{wishes, `let_me show_me show_it show_this can_i may_i could_i i_want i_would i_need i_wanna i_have_to i_must i_should
		ask_me_to for_me_to i_hope i_was_hoping i_am_hoping my_plan my_intention i_plan i_intend i_wish i_prefer i_do_want i_just_want i_still_want i_really_want for_my give_me allow_me
		my_approval my_review my_ok my_sign-off my_confirmation but though although however`},
	{asDraft, "as_a_draft as_draft"},
	{gates, "before until till unless prior ahead_of short_of"},
	{mine | wishes, "it_would_be it_might_be would_be_good would_be_nice would_like would_love would_prefer would_rather"},
	{first | sends, "hit_send press_send click_send"}, // whoever does that has had the text first
}

// smallWords may stand in such a clause without being about anything else.
const smallWords = english.Articles + " " + english.Auxiliaries + " " + english.Fillers + " " + texts + ` it you them him her to of at on in by for with
	as up out off over back through past and or but only still now right away straight immediately let want wants wanted wanna
	like love need prefer rather wish plan planning intend mean hope expect gonna going get gets got give given make keep leave
	save chance quick final exact actual whole full own anything anyone anywhere though although however here there time moment
	sec second minute say write written wrote come came prepare prepared compose if when once after then sure what
	anybody else told tell telling happy good fine reads sounds looks put take opportunity able better exactly one provided subject outbox hoping`

// A request is what one clause says about the text.
type request struct {
	says    idea
	denied  idea // the first of sending, seeing, drafting and holding to follow a "not"
	foreign int  // words about something else
	thing   bool // what is seen or sent is a thing of its own: "the diff"
	deed    bool // it has a common verb for some other deed: "fix"
	// topic is set when the clause has the text for its object ("it", "the
	// wording"), and definitely no other: not "see it merged" or "read the diff".
	topic bool
	after int // words about something else that follow that object
	// gated is set when the sending of this very text waits for something:
	// "before it goes out", but not "before the report goes out".
	gated bool
}

func (r request) has(ideas idea) bool { return r.says&ideas != 0 }

// ideasAt gives the ideas that begin at token i and the tokens that they take,
// or nothing for a word about something else.
func ideasAt(t words.Text, i int) (here idea, n int) {
	n = smallWords.At(t, i)
	for _, row := range &ideas {
		if length := row.said.At(t, i); length > 0 {
			here |= row.idea
			if row.idea&(sends|sees|drafts|holds|text|gates) != 0 {
				n = max(n, length)
			}
		}
	}
	if person.Within(t, i, i+n) {
		here |= mine
	}
	return here, n
}

// sendsOnlyTheText reports whether the tokens from i on speak of sending, and
// name no sender but us and nothing to send but the text.
func sendsOnlyTheText(t words.Text, i int) bool {
	sent, anything := false, t.Key(i) == "anything"
	for i < len(t) {
		here, n := ideasAt(t, i)
		if here == 0 && n == 0 {
			return sent && (anything || words.List("to on").Has(t.Key(i-1)) || t.Key(i-2) == "to")
		}
		sent, i = sent || here&sends != 0, i+max(n, 1)
	}
	return sent
}

func readRequest(t words.Text) (r request) {
	other := false
	for i := 0; i < len(t); {
		here, longest := ideasAt(t, i)
		r.gated = r.gated || here&gates != 0 && sendsOnlyTheText(t, i+longest)
		if r.has(denies) && r.denied == 0 && here&denies == 0 {
			r.denied = here & (sends | sees | drafts | holds)
		}
		if here == 0 && longest == 0 {
			if r.foreign++; r.topic {
				r.after++
			}
			adverb := t.Key(i-1) == "it" && strings.HasSuffix(t.Key(i), "ly") // "read it calmly"
			other = other || words.List("it the your its their").Has(t.Key(i-1)) && !adverb ||
				t.Key(i+1) == "to" && !person.Starts(t, i-1) && !english.Auxiliaries.Has(t.Key(i-1))
			r.deed = r.deed || english.IsVerb(t.Key(i))
			afterArticle := english.Articles.Has(t.Key(i-1)) && !seeing.Starts(t, i+1)
			r.thing = r.thing || afterArticle && !r.has(until) && (!r.has(sends) || !r.has(sees))
		}
		r.says |= here
		r.topic = r.topic || here&text != 0 || words.List("it").Within(t, i, i+longest)
		i += max(longest, 1)
	}
	r.topic = r.topic && !other
	return r
}

func (r request) asksForDraft() bool {
	switch {
	case r.gated && r.denied&(sees|holds|drafts) == 0 && (r.has(mine) || r.foreign <= 1 && !r.thing):
		return true // whatever it is that the person means to do meanwhile
	case r.topic && r.has(mine) && r.denied == 0 && r.foreign <= 3 && r.dwellsOnText():
		return true
	case r.thing:
		return false
	case r.denied&sends != 0:
		return r.foreign == 0 || r.has(first) && (r.foreign == 1 || r.has(mine))
	case r.denied != 0 && !r.has(until):
		return false // "no need to show me first"
	case r.has(mine) && r.has(first) && r.has(sends), r.has(mine) && r.has(sees) && r.has(text):
		return r.foreign <= 3
	case r.foreign > 0: // one word that no table has, in a place where only "see" would fit
		return r.foreign == 1 && !r.deed && (r.has(mine) && r.has(first) && r.has(wishes|sees|text) || r.has(drafts) && r.has(first|asDraft))
	}
	return r.has(drafts|holds) ||
		r.has(mine) && (r.has(sees) && r.has(first|sends|wishes) || r.has(text) && r.has(first))
}

// dwellsOnText reports whether what the person means to do with the text comes
// before its sending, whatever the words for it: "I'll take a gander at it first".
func (r request) dwellsOnText() bool {
	if r.has(sees) {
		return r.has(first) || r.has(wishes) && r.after == 0
	}
	return !r.deed && r.after == 0 && (r.has(first) || r.has(wishes) && r.has(text))
}
