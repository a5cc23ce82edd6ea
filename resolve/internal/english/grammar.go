// Package english holds the English word lists that the resolver parses with. To teach
// the resolver a word, add it to the list for that kind of word.
//
// An agent's name takes priority over these lists: the stages that use them check the agent list before they treat a word as a keyword.
package english

import "panetalk/resolve/internal/words"

// The words that begin a noun phrase.
const (
	Articles words.List = `the a an my our that this those these some any either one_of any_of either_of
		any_one_of another`
	// Others mean "other than the caller", so the caller must be known.
	Others words.List = `other others else`
	// Quantifiers ask for a group.
	Quantifiers words.List = `all every each both everyone everybody every_one every_single each_and_every
		every_last each_one each_and_every_one`
	// Indefinites are a whole noun phrase with no condition in it.
	Indefinites words.List = `someone somebody anyone anybody whoever whomever whichever whatever everyone everybody`
	// AgentNouns stand for any agent.
	AgentNouns words.List = `agent agents one ones bot bots guy guys gal fellow chap dude person people folks
		instance instances ai llm process thing team crew coding_agent coding_agents ` + AssociateNouns
	// AssociateNouns are the nouns that stand for somebody else after a possessive.
	AssociateNouns words.List = `assistant assistants colleague colleagues teammate teammates friend buddy neighbour neighbor peer peers`
	// ProductWords complete a harness's name: "Claude Code", "Gemini CLI".
	ProductWords words.List = `code cli`
	// Self lists the words by which a sender refers to the person.
	Self words.List = `me user operator`
)

// The words that attach a qualifier to a noun.
const (
	OnWords   words.List = `on at upon on_top_of`
	InWords   words.List = `in inside within under inside_of into out_of beneath near beside next_to alongside`
	ForWords  words.List = `for from of assigned_to attached_to belonging_to belongs_to dedicated_to tied_to linked_to connected_to`
	WithWords words.List = `with`
	// NamingWords say that a name follows.
	NamingWords words.List = `named called titled labelled labeled known_as goes_by going_by by_the_name_of aka`
	Relatives   words.List = `who that which whose`
	// Copulas are verbs such as "is" and "has" that follow a relative pronoun: "who is idle".
	Copulas words.List = `is are was has have has_got have_got got does do has_been have_been
		is_been should_be must_be`
	// LinkingVerbs say only that an agent is connected with what follows: "working in shop".
	LinkingVerbs words.List = `working works work belongs_to running runs run sitting sits sit living lives located based hosted
		parked stuck stationed placed situated positioned installed launched spawned set_up camped tucked
		perched toiling logged_in powered_by hiding lurking staying stays happens_to_be happen_to_be
		residing resides operating operates using uses use handling handles handle
		sharing shares owning owns own doing holding holds covering covers looking_after looks_after looking_at
		taking_care_of takes_care_of dealing_with deals_with in_charge_of responsible_for
		involved engaged acting_as serving_as hacking checked_out open opened started hanging_out hangs_out having
		i_have we_have i_started i_opened i_left you_can_find`
	// Padding may stand before a preposition or a state, and adds nothing.
	Padding words.List = `over out up down back away currently presently now still already just somewhere right
		right_now at_the_moment there sat`
	// Here is the caller's machine; Elsewhere is any other.
	Here      words.List = `here local locally localhost`
	Elsewhere words.List = `elsewhere remote remotely somewhere_else`
	// Mine makes the next field noun the caller's own; NotMine makes it any other.
	Mine    words.List = `this my our same current my_own my_current this_same our_own this_very`
	NotMine words.List = `other another different`
	// LikeMe follows "the same project".
	LikeMe words.List = `as_me as_mine as_us as_i_am as_this_one as_this i_am_on i_am_in i_am_working_on i_am_working_in we_are_on we_are_in`
)

// The words that remove or add agents.
const (
	// Nots may also begin a message: "tell the builder not to merge".
	Nots words.List = `not but_not and_not just_not only_not though_not never no_longer but save bar minus skip skipping
		leave_out but_skip but_leave_out without`
	// Excepts always remove, and may be followed by a list.
	Excepts words.List = `except except_for excepting other_than apart_from aside_from besides excluding
		with_the_exception_of save_for barring leaving_out omitting ignoring sans
		rather_than instead_of as_opposed_to not_including not_counting neither nor outside outside_of`
	Ors words.List = `or and plus as_well_as along_with together_with and_also or_else or_maybe and/or`
)

// Fillers are polite words and the hesitations of dictated speech. They may appear anywhere.
const Fillers words.List = `please pls plz kindly um umm uh uhh uhm er erm hmm hm ah eh oh okay ok well so like
	you_know sort_of kind_of kinda sorta let_us_see just actually basically really quickly maybe perhaps yeah thanks thank_you thx cheers`

// Politeness may end a sentence.
const Politeness words.List = `please pls plz thanks thank_you thx ty cheers`

// Asides may stand between the recipient and the message, and belong to neither.
const Asides words.List = `please for_me for_us from_me from_us on_my_behalf right_now right_away straight_away at_once asap
	immediately now real_quick quickly politely nicely directly by_the_way btw if_you_can when_you_can when_you_get_a_chance`

// Times say when.
const Times words.List = `later soon tomorrow tonight today morning afternoon evening noon midnight lunch minute minutes min mins
	hour hours seconds week monday tuesday wednesday thursday friday saturday sunday`

// Subordinators begin a clause of time or condition.
const Subordinators words.List = `if when whenever once after before until till unless`

// Questions are the words that begin a question.
const Questions words.List = `if whether what when where why how which who whose`

// Subjects are the pronouns that begin a statement.
const Subjects words.List = `i we you it they he she there this everything nothing something nobody someone`

// MessageOpeners begin what is said to the recipient.
const MessageOpeners words.List = `that to not_to about regarding saying know knows ` + Questions

// Pronouns never name a recipient.
const Pronouns words.List = `i we you he she it they me us him her them its his your their there nothing something anything
	everything nobody none yourself myself itself`

// Conjunctions and the like end a run of nouns.
const Conjunctions words.List = `and or but so because since as while until unless before after once then than though although
	however by via through without around off up down out over onto no yes not later afterwards too very yet`

// IsGrammar reports whether a word is a function word, such as "the", "on" or "not", rather than one that names something.
func IsGrammar(word string) bool {
	const all = Articles + " " + Others + " " + Quantifiers + " " + Indefinites + " " + OnWords + " " + InWords + " " +
		ForWords + " " + WithWords + " " + NamingWords + " " + Relatives + " " + Nots + " " + Excepts + " " + Ors + " " +
		Fillers + " " + MessageOpeners + " " + Pronouns + " " + Conjunctions + " " + Auxiliaries + " @ here elsewhere"
	return all.Has(word)
}
