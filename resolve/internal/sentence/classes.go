package sentence

import "panetalk/resolve/internal/words"

// Words that may begin a message, or be a complete one. A word that is missing here only costs a model turn.
const (
	prohibitions words.List = `do_not not_to never`
	requests     words.List = `can_you could_you would_you will_you`
	answers      words.List = `yes yep yeah ok okay lgtm approved`
	greetings    words.List = `hello hi hey bye goodbye goodnight thanks thank_you congrats no good_catch good_job good_work good_morning
		great_job great_work nice_job nice_work well_done pong`
	// intransitiveVerbs need no object.
	intransitiveVerbs words.List = `stop pause wait halt abort quit exit resume continue proceed go go_ahead carry_on keep_going hold_off hold_on
		stand_by stand_down start restart retry rerun rebase merge commit push pull deploy roll_back rollback hurry wrap_up shut_down
		slow_down sync rebuild reboot compact`
	// outcomes are past tenses that need no object.
	outcomes words.List = `failed passed broke crashed finished changed moved landed merged stopped started died expired succeeded worked`
	// states may follow an "it" that refers to nothing earlier, but to the recipient or the time: "it is done", "it is late".
	states words.List = `late early time done finished ready free busy idle stuck blocked alive`
)

// Words that begin another clause.
const (
	// joiningWords may join two parts of one message; what follows one of digressionWords may not be part of it.
	joiningWords    words.List = `and or then so plus`
	digressionWords words.List = `but though although however except otherwise meanwhile meantime while afterwards also as_well anyway
		btw yourself myself only_if only_when only_after only_once provided assuming`
	// withdrawals take back what was said; the other correctionWords may do so.
	withdrawals words.List = `oops whoops no_wait wait_no actually_no i_mean i_meant never_mind nevermind nvm scratch_that forget_it
		forget_that cancel_that ignore_that wrong_one wrong_agent wrong_window jk just_kidding`
	correctionWords = withdrawals + ` sorry actually rather meant correction nah nope hmm hm ah oh er err ugh lol maybe perhaps
		scratch disregard second_thought second_thoughts my_bad kidding`
	// sendVerbs say what the caller does with a message, and carryingOn what it does afterwards.
	// They are looked for inside a message. The verbs that begin a sentence are in grammar.go.
	sendVerbs words.List = `tell ask send sending say message ping notify inform remind forward draft preview show mention explain
		include attach paste quote cc let hand phrase word`
	carryingOn words.List = `continue carry_on keep go_on go_back get_back move_on resume proceed finish start be make leave summarize summarise
		give come_back work`
	// nonImperativeLeads are the words after which a verb does not begin a new instruction.
	nonImperativeLeads words.List = `to a an the my its their no i we it should can could will must may please`
	// metaWords suggest that a later clause is about the instruction itself.
	metaWords words.List = `i me my we us you your it them they that this these those not no never only one first
		message note text wording tone reply answer`
	agentWords words.List = `agent agents everyone everybody others session one`
	// consents are nouns for a person's approval: "my go-ahead".
	consents words.List = `approval ok okay go go-ahead signal say say-so word sign-off confirmation permission review`
	// embedding lists the words after which a command may contain a clause: "make sure CI is green".
	embedding words.List = `that sure check confirm verify ensure note assume remember know see`
)

// Words that refer to the conversation.
const (
	secondPerson      words.List = `you your yours yourself u ur`
	contextReferences words.List = `these those them they he she him her his us our ours here same such similar likewise accordingly
		above below earlier previous previously aforementioned former latter etc option shown dis the_other the_rest
		discussed mentioned described suggested proposed agreed planned decided`
	// genericNouns need the conversation to say which one is meant: "the bug", "the plan".
	genericNouns words.List = `answer approach bug change code command conclusion context crash decision design detail error exception
		failure feedback file finding fix function gist idea info issue line link list message method news number outcome output
		plan problem proposal query question reason result root_cause situation snippet solution step story stuff suggestion summary task
		test trace traceback stacktrace update warning work
		alternative analysis argument assumption case cause claim comment concern diagnosis discussion example explanation feature
		follow-up helper hypothesis implementation instruction item job logic mistake note point reasoning recommendation refactor
		repro request requirement response spec strategy theory topic tradeoff workaround`
	// projectNouns are things a project has one of, so "the" is enough to say which. Any
	// other noun counts as a reference to the conversation.
	projectNouns words.List = `api app backend benchmarks branch build cache changelog ci cluster containers database db dependencies deploy deps
		diff docs formatter frontend linter lockfile logs migrations network pipeline project queue readme release repo repository
		schema server site tests typechecker website worktree`
	// emptyNouns stay unspecific even with a modifier: "the null pointer thing".
	emptyNouns words.List = `thing things stuff output details findings results steps idea approach suggestion suggestions`
	// listed nouns refer by number to a list that only the conversation has: "step 2".
	listed words.List = `step steps point points item items number approach plan`
	// vague adjectives do not say which is meant.
	vague words.List = `new last latest first second third next whole full current remaining failing broken exact stack`
	// lowContentWords add nothing to a verb: "take a look", "weigh in".
	lowContentWords words.List = `look second another opinion thoughts think thinks agree agrees help hand try go shot crack stab pass check
		review quick fresh eyes sense makes make looks good right wrong correct now again asap up out over into carefully
		seen knows know any better best possible works happened went part half started missing`
	manners words.List = `politely nicely gently kindly briefly firmly for_me for_us from_me will_you would_you ok okay verbatim priority urgently
		in_english in_spanish in_french in_german in_chinese in_japanese`
)

// Just enough of other languages to detect them and leave the message to the caller's model.
const (
	foreign words.List = `que qui el los las del eso esto lo por para una isso isto nao voce le les des ce ca cela est pas une
		das dass der dem den er es soll nicht und bitte ist che di questo het een niet`
	// Chinese and Japanese: words for the conversation so far, and all pronouns, demonstratives and words of sequence.
	unspacedEarlier  words.List = `刚才 剛才 刚刚 剛剛 上面 上述 さっき 先ほど 先程 上記`
	unspacedPointers            = unspacedEarlier + ` 这 這 那 此 它 他 她 你 您 我 咱 刚 之前 以上 同 也 等 再 后 後 先 不 别 別 算了 一下
		これ それ あれ この その あの 例の 今の たら から 前`
)
