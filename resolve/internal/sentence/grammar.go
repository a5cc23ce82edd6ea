package sentence

// This file is the whole grammar. A sentence is understood when a row's pattern matches it from its
// first word to its last, after any lead-ins such as "please" or "can you".
//
// A pattern is a sequence of words and slots. "a|b_c" is "a" or "b c", and a final "?" makes an element optional.
//
//	WHO     a description of the recipient
//	NAME    a recipient with no verb before it, so it must have a whole name, role or the like, or a noun such as "agent"
//	TEXT    the message, to the end; the row's kind says how it may begin, and message.go what it may contain
//	REST    like TEXT, but may be empty
//	QUOTE   the message, in quotation marks
//	THING   a few words that say what to send
//	BEFORE  the sentences or lines before the instruction to send
//	ASIDE   "for me", "right now" and the like, or nothing
//	PAUSE   a comma or a dash
//
// Every row is tried. Rows that find different recipients make the sentence unsure; among those that agree, the first wins.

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

// A kind says what sort of message a row expects.
type kind uint8

const (
	verbatim          kind = iota // exact text, never rewritten by the model: "bob: run the tests"
	verbatimAfterVerb             // exact text after a verb, which may end in a remark to the caller: "tell bob: run the tests"
	command                       // an instruction introduced by "to": "tell bob to rebase"
	statement                     // a fact, usually introduced by "that": "tell bob that CI is green"
	question                      // a question for the recipient: "ask bob whether CI is green"
	unmarked                      // a command, statement or greeting with no "to" or "that": "tell bob CI is green"
	afterNameAndComma             // a command, statement, greeting or question after a name and a comma: "bob, is CI green?"
	commandAfterName              // a command directly after a name: "bob run the tests"
	topicOnly                     // only a topic, so the caller's model writes the message: "tell bob about the bug"
	doNotSend                     // a sentence that sends nothing: "do not tell bob"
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
	// Text that is sent exactly as typed.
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

	// The caller's model writes the message.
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

// exclusion is a clause that leaves a recipient out. It may end any sentence but a verbatim one, after punctuation, "but" or "and".
const exclusion = "but|and? do_not|never send|forward|tell it|this|that? to? WHO"
