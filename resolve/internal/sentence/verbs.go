package sentence

import (
	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/words"
)

// A verb is a family of ways to address somebody, and the shape that they share.
type verb struct {
	said   words.List
	manner description.Manner
	// to lists the words that bring in the recipient after an object ("send the
	// logs TO X"). Without it, the recipient follows the verb.
	to words.List
	// then lists words of which one must follow the recipient ("let X KNOW").
	then words.List
	// weak verbs have other uses ("update the docs"), so they make an order only
	// when somebody in the directory follows.
	weak     bool
	handover bool
	draft    bool
}

const (
	tells = description.Speaks
	asks  = description.Speaks | description.Asks
)

// texts are the nouns for what is sent.
const texts words.List = `message messages note notes msg reply response text line word reminder memo email mail dm
	ping nudge heads_up heads-up headsup shout holler buzz question request notice update warning answer
	wording handover handoff hand-off hand-over briefing brief announcement fyi`

const takeOver words.List = `take_over take_it_over take_this_over take_that_over take_things_over takes_over taking_over
	take_it_from_here take_this_from_here take_it_from_there takes_it_from_here pick_this_up pick_it_up pick_up_from_here
	pick_up_where carry_on_from_here continue_from_here takeover`

// verbs are tried in order. The first that finds a recipient wins.
var verbs = [...]verb{
	{said: "have let get make want need like can could would will should", then: takeOver, handover: true, weak: true},
	{said: "put leave", then: "in_charge", handover: true, weak: true},
	{said: "let letting", then: "know hear", manner: tells},
	{said: "make_sure ensure make_certain see_that see_to_it_that be_sure", then: "knows know hears hear is_told are_told is_aware are_aware understands gets_told", manner: tells},
	{said: "keep keeping", then: "posted informed updated in_the_loop", weak: true},
	{said: "fill loop clue bring wake hit ring call", then: "in up up_to_speed up_to_date", weak: true, manner: description.Topic},
	{said: "make", then: "aware", weak: true},
	{said: "draw call bring_it_to bring_this_to bring_to", then: "attention notice", weak: true},
	{said: "tell telling remind reminding instruct inform informing notify notifying warn advise urge assure reassure", manner: tells},
	{said: "ask asking beg query quiz", manner: asks},
	{said: "ping pinging nudge poke prod contact dm pm msg message messaging alert page buzz", manner: description.Asks},
	{said: `talk_to talk_with speak_to speak_with chat_with chat_to reach_out_to reach get_in_touch_with get_hold_of
		get_back_to get_word_to write_to write_back_to reply_to respond_to report_to report_back_to say_to mention_to
		explain_to suggest_to point_out_to announce_to signal_to indicate_to propose_to make_it_clear_to make_clear_to
		shout_at yell_at holler_at find_out_from enquire_of inquire_of inquire_with enquire_with`, manner: description.Asks},
	{said: `check_with checking_with check_in_with check_in_on check_back_with double-check_with double_check_with confirm_with verify_with
		follow_up_with touch_base_with sync_with sync_up_with coordinate_with consult consult_with confer_with liaise_with
		catch_up_with clarify_with have_a_word_with have_a_chat_with get_on_to get_onto`, manner: description.Asks | description.Topic},
	{said: "update brief thank congratulate chase chase_up press question debrief loop_in fill_in clue_in", weak: true, manner: description.Asks | description.Topic},
	{said: `wake wake_up call ring text email mail bug pester bother badger hassle hail hit_up prompt answer signal
		order direct command request require invite encourage get have want need like check_on interrupt cc
		request_that ask_that suggest_that insist_that see_what see_how find_out_what see_if see_whether check_if check_whether find_out_if find_out_whether find`, weak: true, manner: description.Asks},
	{said: "hand handing handover hand-over handoff hand-off delegate delegating", to: "to", handover: true},
	{said: "pass_on pass_along pass_word", to: "to"},
	{said: "pass passing transfer reassign assign turn_over turn entrust offload offloading transferring reassigning assigning", to: "to onto", handover: true, weak: true},
	{said: "draft drafting compose prepare prep preview write_up write_out word sketch draw_up put_together mock_up rough_out", to: "to for", draft: true, weak: true},
	{said: "send sending forward forwarding relay", to: "to"},
	{said: `give shoot drop fire fire_off flick toss throw kick ship get deliver dispatch route post broadcast convey
		communicate say mention report explain announce suggest propose put show write type escalate flag submit
		address reply email mail text dm message bounce copy pipe beam sling lob slip`, to: "to", weak: true},
	{said: "leave write", to: "for with", weak: true},
	{said: "get make create generate produce ready", to: "for", weak: true},
	{said: "share sharing discuss raise check confirm clear", to: "with", weak: true, manner: description.Topic},
	{said: "run", to: "by past", weak: true},
	{said: "get request find_out", to: "from", weak: true},
}

// exclusions take somebody out of a group.
var exclusions = [...]verb{
	{said: "leave keep count", then: "out out_of_it out_of_this alone", weak: true},
	{said: "leave_out skip exclude omit spare", weak: true},
}

// troubling verbs do so after a "don't".
const troubling words.List = "bother disturb trouble include involve copy count"

// exempt follows somebody who is no part of a group: "lane-2 need not know".
const exempt words.List = `does_not_need_to_know does_not_have_to_know need_not_know should_not_know
	must_not_know does_not_need_this`

// headings bring in a recipient with no verb: "To X: …", "a question for X".
const headings words.List = `to for attn attention cc dear over_to over_to_you this_is_for this_one_is_for this_goes_to that_goes_to
	it_goes_to that_is_for that_one_is_for this_should_go_to`

// aboutRecipient follows a recipient that comes first: "X should know that …".
const aboutRecipient words.List = `should_know needs_to_know need_to_know must_know ought_to_know has_to_know should_be_told
	needs_to_be_told needs_to_hear should_hear might_want_to_know will_want_to_know would_want_to_know`

// modals may stand between a taker and "take over".
const modals words.List = "to should will can could must shall is are needs need has going now please then"

// leadIns may stand before an order, and say nothing.
const leadIns words.List = `hey hi hello yo hey_there hi_there hello_there hey_you hey_man hey_panetalk right alright all_right now then and also but next first finally lastly plus
	anyway anyways listen look oh sorry yes no sure great good cool fine actually go go_and go_ahead go_ahead_and do
	can_you could_you would_you will_you can_we could_we can_u mind would_you_mind do_you_mind let_us let_me you_can you_could you_should
	you_may you_must you_need_to you_might you_have_to we_should we_need_to we_must we_have_to we_ought_to i_should i_need_to i_want_to i_wanna
	i_have_to i_must i_would_like_to i_wish_to i_would_like_you_to i_want_you_to i_need_you_to i_would_love_you_to
	need_to want_to need_you_to be_able_to be_so_kind_as_to be_kind_enough_to be_good_enough_to be_a_dear_and do_me_a_favour do_me_a_favor
	i_would_appreciate_it_if i_would_be_grateful_if it_would_be_great_if it_would_help_if it_would_be_good_to it_would_be_nice_if
	i_was_wondering_if i_wonder_if i_think i_guess i_mean is_it_possible_to would_it_be_possible_to any_chance do_you_think
	remember_to make_sure_to make_sure_you be_sure_to feel_free_to try_to try_and time_to it_is_time_to help_me
	do_not_forget_to do_not_hesitate_to why_not why_do_not_you how_about possibly simply quick better had_better instead rather
	only ever even bother under_any_circumstances one_more_thing one_last_thing quick_one quick_question before_i_forget while_you_are_at_it
	thanks_a_lot thanks_so_much many_thanks good_morning morning good_afternoon good_evening after_that afterwards later later_on fyi tomorrow eventually separately additionally`

// refusals turn the order after them into its opposite.
const refusals words.List = `do_not not never no_more no_message no_messages no_word no_need no_need_to need_not should_not must_not avoid without stop never_mind
	do_not_bother do_not_bother_to i_do_not_want_you_to i_do_not_want_to i_would_rather_not i_would_rather_you_did_not
	there_is_no_need_to you_do_not_need_to you_do_not_have_to no_point under_no_circumstances on_no_account by_no_means no_one no_one_should nobody nobody_should
	i_do_not_think_we_should i_do_not_think_you_should i_did_not i_will_not no_reason_to hold_off_on skip forget_about refrain_from instead_of rather_than`

// undoing verbs take a message away: "cancel the note to X".
const undoing words.List = "cancel delete discard withdraw retract recall scrap bin unsend forget ignore"

// topics head a line without being its recipient: "Urgent: tell X …".
const topics words.List = `note urgent important fyi update status reminder heads_up heads-up todo task question request ps
	context background summary recap news good_news bad_news problem issue idea thought warning alert result results
	done next plan action action_item nb re subject message draft preview handover handoff hand-off question thing edit
	correction priority instructions instruction brief details things favour favor ask job errand point points matter item items`

// putOff marks an order as not for now.
const putOff words.List = "later later_on tomorrow eventually some_other_time another_time next_week at_a_later"
