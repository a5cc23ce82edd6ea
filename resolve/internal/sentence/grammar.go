package sentence

// This file is the whole grammar. A sentence is understood when a row accounts for
// it from its first word to its last, after any number of lead-ins.
//
// A pattern is a sequence of words and slots. "a|b_c" is "a" or "b c", and a final "?" makes an element optional.
//
//	WHO     a description of the recipient
//	NAME    the same, with a whole label or a noun such as "agent": no verb shows that somebody is addressed
//	TEXT    the message, to the end; the row's kind says how it may begin, and message.go what it may hold
//	REST    the same, or nothing
//	QUOTE   the message, in quote marks
//	THING   a few words that say what to send
//	BEFORE  the sentences or lines before an order
//	ASIDE   "for me", "right now" and the like, or nothing
//	PAUSE   a comma or a dash
//
// Every row is tried. Rows that find different recipients make the sentence unsure;
// among those that agree, the first counts.

const (
	leadIn = "please|pls|plz|kindly|ok|okay|alright|all_right|right|so|um|uh|er|erm|oh|hey|hi|yo|yeah|and|also|now|just|quickly|" +
		"can_you|could_you|would_you|will_you|can_u|go_ahead_and|go|i_want_you_to|i_need_you_to|i_would_like_you_to|let_us|,"

	tell  = "tell|tel|remind|inform|notify|warn|alert|message|msg|text|dm|ping|nudge|instruct"
	send  = "send|forward|fwd|pass|give|show|share|relay|route|paste"
	hand  = "hand|delegate|assign|transfer|handover|handoff"
	draft = "draft|prepare|compose|put_together"
	note  = " a|an? quick|short|brief? note|message|msg|reply|reminder|heads_up|heads-up|word "
	it    = " this|that|it|these|those|all_of_that|all_of_this|all_that|all_this|the_above|everything "
)

// A kind says what a row's message is.
type kind uint8

const (
	verbatim          kind = iota // the person's own words to the recipient: never composed
	verbatimAfterVerb             // the same after a verb, where a remark to the asker may follow
	command                       // "to …"
	statement                     // "that …"
	question                      // "whether …", "why …"
	unmarked                      // a command, a statement or a greeting, with no word to open it
	afterNameAndComma             // any of those, or a question, after a name and a comma
	commandAfterName              // a command after a name alone
	topicOnly                     // the words only say what to write about
	doNotSend                     // nothing is to be sent
)

type flags uint8

const (
	drafts flags = 1 << iota
	handsOver
	asks // it may end in a question mark
)

type row struct {
	pattern string
	kind    kind
	flags   flags
}

var grammar = []row{
	// The person's own words.
	{"@ WHO :|,? TEXT", verbatim, 0},
	{"for|to? NAME : TEXT", verbatim, 0},
	{tell + "|ask|send WHO ASIDE PAUSE? that|to|:? QUOTE", verbatim, 0},
	{"send|say|forward|pass QUOTE to WHO", verbatim, 0},
	{tell + "|ask|send|answer|reply_to|say_to|send_to|write_to @? WHO ASIDE this|the_following? : TEXT", verbatimAfterVerb, 0},
	{"let WHO know this? : TEXT", verbatimAfterVerb, 0},
	{"send|forward this? to WHO : TEXT", verbatimAfterVerb, 0},
	{"send|leave|write?" + note + "to|for WHO : TEXT", verbatimAfterVerb, 0},
	{"send|give|leave WHO" + note + ": TEXT", verbatimAfterVerb, 0},

	// Handovers.
	{hand + "|pass THING? over|off|on? to WHO : TEXT", verbatimAfterVerb, handsOver},
	{hand + " THING? over|off? to WHO REST", topicOnly, handsOver},
	{"pass THING over|off to WHO REST", topicOnly, handsOver},
	{"BEFORE " + hand + "|pass THING? over|off|on? to WHO", topicOnly, handsOver},
	{"have|let|get WHO to? take_over|take_it_from_here REST", topicOnly, handsOver},
	{hand + it + "over|off? : TEXT", doNotSend, handsOver},

	// Reported speech.
	{tell + "|ask|get|i_need|i_want|i_would_like @? WHO ASIDE to TEXT", command, 0},
	{tell + " @? WHO ASIDE that TEXT", statement, 0},
	{tell + " @? WHO saying|and_say|and_tell_it that? TEXT", unmarked, 0},
	{tell + " @? WHO PAUSE? TEXT", unmarked, 0},
	{"let WHO know ASIDE that TEXT", statement, 0},
	{"let WHO know PAUSE? TEXT", unmarked, 0},
	{"make_sure WHO knows that? TEXT", statement, 0},
	{"send|leave" + note + "to|for WHO saying|that|saying_that TEXT", statement, 0},
	{"send|give|leave WHO" + note + "saying|that|saying_that TEXT", statement, 0},
	{"ask|check_with|find_out_from @? WHO ASIDE PAUSE? TEXT", question, asks},
	{"ask WHO TEXT", command, 0},
	{"have WHO TEXT", commandAfterName, 0},
	{"say THING to WHO", unmarked, 0},

	// Direct address.
	{"NAME PAUSE TEXT", afterNameAndComma, asks},
	{"NAME TEXT", commandAfterName, asks},

	// The asker writes the message.
	{draft + " THING? to|for WHO REST", topicOnly, drafts},
	{draft + " WHO" + note + "REST", topicOnly, drafts},
	{"write WHO a draft REST", topicOnly, drafts},
	{"write a draft to|for WHO REST", topicOnly, drafts},
	{send + " THING? over|on|along? to|with WHO REST", topicOnly, 0},
	{"write|leave" + note + "to|for WHO REST", topicOnly, 0},
	{"explain|report|summarize|summarise|describe|mention THING to|for WHO REST", topicOnly, 0},
	{send + "|write WHO TEXT", topicOnly, 0},
	{"get THING from WHO REST", topicOnly, 0},
	{"ask|check_with|thank WHO REST", topicOnly, asks},
	{tell + "|reply_to|wake|wake_up|loop_in|brief WHO REST", topicOnly, 0},
	{"let WHO know REST", topicOnly, 0},
	{"update|sync|fill|loop|catch WHO in|up? on|about TEXT", topicOnly, 0},
	{"BEFORE " + tell + "|ask WHO", topicOnly, 0},
	{"BEFORE let WHO know", topicOnly, 0},
	{"BEFORE " + send + it + "over|on|along? to WHO", topicOnly, 0},

	{"do_not|never " + tell + "|ask WHO REST", doNotSend, 0},
}

// exclusion may end any sentence but a verbatim one, after a mark.
const exclusion = "but|and? do_not|never send|forward|tell it|this|that? to? WHO"
