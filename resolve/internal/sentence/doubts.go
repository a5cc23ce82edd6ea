package sentence

import (
	"slices"
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// This file checks whether all of a message is for the recipient. People keep talking after an instruction:
// they take it back, add a recipient or a condition, or address the caller's own model. So a message is one
// clause, plus only those further clauses that message.continues accepts. Dictated speech has no punctuation,
// so there the words that begin a clause show the break.

// doubt says why some of the message may not be for the recipient, or returns "".
// brief is set for a handover or a draft. The caller writes those anyway, so any clause without a suspicious word is accepted.
func (m *message) doubt(brief bool) string {
	const adding = joiningWords + " " + english.Ors + " " + english.Excepts + " same not"
	later, joined := false, false
	for i, token := range m.t {
		later, joined = later || token.Kind != words.Word, joined || adding.Starts(m.t, i)
		switch {
		case correctionWords.Starts(m.t, i) || m.isRetraction(i):
			return "it may correct or withdraw itself"
		case (later || joined && !m.isThing(i)) && m.mentions(i, i+1), m.isStrayName(i), i == 0 && m.secondName():
			return "it may have a second recipient"
		case m.hasSecondVerb(i):
			return "it may be a remark about an instruction"
		case m.startsUnrelatedClause(i, brief):
			return "a later clause may be for the sending agent"
		case m.speaksOfSelf(i):
			return "the person speaks of themselves, perhaps to the sending agent"
		case m.instructsCaller(i, later):
			return "it may hold a second instruction to the sending agent"
		}
	}
	return ""
}

// startsUnrelatedClause reports whether token i begins a clause that does not clearly continue the message.
func (m *message) startsUnrelatedClause(i int, brief bool) bool {
	switch key := m.t.Key(i); {
	case !m.t.IsWord(i):
		return !brief && !m.continues(i)
	case key == "too":
		return !m.t.IsWord(i+1) || english.IsGrammar(m.t.Key(i+1))
	case joiningWords.Has(key):
		return i > 0 && !m.coordinates(i)
	}
	return i > 0 && digressionWords.Starts(m.t, i)
}

// speaksOfSelf reports whether token i is an "I", "me" or "my" that may be meant for the caller, not the recipient.
func (m *message) speaksOfSelf(i int) bool {
	t, before := m.t, m.t.Key(i-1)
	switch t.Key(i) {
	case "i":
		return i > 0 && !english.Questions.Has(before)
	case "my":
		return consents.Has(t.Key(i + 1))
	case "me":
		return m.mood == topicOnly || before == "let" && i > 1 || before == "by" || words.List("first before").Within(t, i, len(t))
	}
	return false
}

// instructsCaller reports whether token i is a verb such as "tell" or "send" that may be an instruction to the caller.
func (m *message) instructsCaller(i int, later bool) bool {
	toPerson := m.t.Key(i+1) == "me" // "finish and ping me" is for the recipient
	switch {
	case !sendVerbs.Starts(m.t, i):
		return false
	case i == 0:
		return m.direct && !toPerson
	case m.t.Key(i-2) == "as": // "as a draft"
		return true
	}
	return !nonImperativeLeads.Has(m.t.Key(i-1)) && !m.sameRecipient(i) && (!toPerson || later || m.mood != command)
}

// isRetraction reports whether token i is a word such as "no" or "wait" that stands outside any clause, and so may retract the message.
func (m *message) isRetraction(i int) bool {
	key, before, after := m.t.Key(i), m.t.Key(i-1), m.t.Key(i+1)
	switch {
	case key == "no":
		return i > 0 && !english.Auxiliaries.Has(before) && after != "longer" || m.mentions(i+1, min(i+3, len(m.t)))
	case key == "wait" || key == "hold" || key == "hang":
		return i > 0 && !nonImperativeLeads.Has(before) && before != "so" && (before != "and" || m.mood != command || after != "for")
	case key == "cancel" || key == "undo" || key == "abort":
		return i > 1 && !m.t.IsWord(i+1) && !nonImperativeLeads.Has(before) && !joiningWords.Has(before)
	case key == "not" && i > 0:
		return !english.Auxiliaries.Has(before) && before != "or" && after != "to" ||
			i == len(m.t)-1 && m.mood != question && before != "is" || after == "yet" || after == "now"
	}
	return false
}

// hasSecondVerb reports whether the auxiliary at token i makes a command the subject of a remark: "to stop would be rude".
func (m *message) hasSecondVerb(i int) bool {
	const opens = embedding + " " + english.Questions + " " + english.Subordinators + " " + english.Subjects + " " + joiningWords +
		" because as since , ."
	return m.mood == command && i > 0 && isTensed(m.t[i]) && !words.List("do be have").Has(m.t[i].Key) && !opens.Within(m.t, 0, i)
}

// isStrayName reports whether token i is an agent's name with no grammatical role in the clause: "stop + lane-2", "push minus lane-2".
func (m *message) isStrayName(i int) bool {
	const places = english.Articles + " " + english.Questions + " " + english.Subordinators + " " + english.Auxiliaries +
		" to about against like"
	term, before := m.x.Term(m.t, i), m.t.Key(i-1)
	if i == 0 || !term.Exact.Is(labels.Name|labels.Harness) || english.IsVerb(m.t.Key(i)) || m.t[i].Possessive ||
		m.t.IsWord(i+term.Tokens) {
		return false
	}
	_, preposition := english.PrepositionAt(m.t, i-1)
	return preposition == 0 && !places.Has(before) && (!english.IsVerb(before) || intransitiveVerbs.Has(before))
}

// isThing reports whether the label at token i is the object of an ordinary verb, and so is not a recipient: "and update the docs".
func (m *message) isThing(i int) bool {
	verb := m.t.Key(i - 2)
	return m.t.Key(i-1) == "the" && english.IsVerb(verb) && !sendVerbs.Has(verb) && !oneOf(send+"|get|have|loop").Has(verb)
}

// secondName reports whether a command begins with labels instead of a verb: "tell codex review to stop", "get the list to customs".
func (m *message) secondName() bool {
	i := 0
	for !english.IsGrammar(m.t.Key(i)) && m.x.Term(m.t, i).Whole != 0 {
		i++
	}
	return m.mood == command && i > 0 && (m.t.Key(i) == "to" && english.IsVerb(m.t.Key(i+1)) ||
		!english.IsVerb(m.t.Key(0)) && !m.t.IsWord(i))
}

// sameRecipient reports whether token i begins "ask it …" or "tell them …".
func (m *message) sameRecipient(i int) bool {
	return oneOf(tell+"|ask").Has(m.t.Key(i)) && (m.t.Key(i+1) == "it" || m.t.Key(i+1) == "them")
}

// coordinates reports whether the conjunction at token i joins two parts of the same kind. After a statement or a
// question, a command is for the caller: "ask X for the port and update the config".
func (m *message) coordinates(i int) bool {
	next := (joiningWords + " just please").Skip(m.t, i)
	key := m.t.Key(next)
	verb := english.IsVerb(key) && !isTensed(m.t.At(next+1)) || prohibitions.Starts(m.t, next) ||
		!english.IsGrammar(key) && !english.IsPast(key) && (english.Articles+" it").Has(m.t.Key(next+1))
	switch {
	case m.sameRecipient(next):
		return true
	case english.Subordinators.Has(key) || english.Times.Has(key) || key == "in" || isTensed(m.t.At(next)) && key != "do" ||
		carryingOn.Starts(m.t, next) || key == "you" && !m.direct:
		return false
	case m.mood == command:
		return !verb || english.IsVerb(key) || prohibitions.Starts(m.t, next)
	}
	return m.t.Key(i) == "so" || !verb && m.t.Key(i) != "then"
}

// continues reports whether the clause after the punctuation at token i is still part of the message. It is if it states
// a fact, or gives a task after a comma, and none of its words refers back to the instruction.
func (m *message) continues(i int) bool {
	end := i + 1
	for m.t.IsWord(end) {
		end++
	}
	clause := message{t: m.t[i+1 : end], x: m.x}
	comma, first := m.t.Key(i) == ",", words.List("and so because please").Skip(clause.t, 0)
	if clause.sameRecipient(first) || comma && english.Politeness.Skip(clause.t, 0) == len(clause.t) {
		return true
	}
	clause.t = clause.t[first:]
	for k, t := range clause.t {
		dummy := k == 0 && t.Key == "it" && comma
		if metaWords.Has(t.Key) && !dummy && (!m.direct || !secondPerson.Has(t.Key)) || english.Times.Has(t.Key) ||
			english.Subordinators.Has(t.Key) {
			return false
		}
	}
	work := english.IsVerb(clause.t.Key(0)) && !carryingOn.Starts(clause.t, 0)
	if work && !isTensed(clause.t.At(1)) {
		// After a statement, "add the hostname" may say what to write; "rebase" cannot.
		return m.direct || comma && (intransitiveVerbs.Starts(clause.t, 0) && m.mood == statement || m.mood == command && len(clause.t) > 1)
	}
	return (comma || m.t[i].Kind == words.Stop) && i > 0 && clause.hasSubject()
}

// wantsDraft reports whether the words from token i on ask to see the text before it is sent.
func wantsDraft(t words.Text, i int) bool {
	has := func(list words.List) bool { return list.Within(t, i, len(t)) }
	return has("do_not not never before without until") && has("send sending sent goes_out") && !has("no_need") ||
		has("me i") && has("see show read review check approve look preview by") && has("first before") &&
			has("it text message wording draft me") ||
		has("draft preview") && has("only just as first")
}

// lastLineDoubt says why the last line of a text that is otherwise sent whole may not be for the recipient, or returns "".
// told means that the text follows a verb such as "tell"; that line may then also be an instruction to the caller.
func (s *Sentence) lastLineDoubt(from int, told bool) string {
	t, last := s.plain, len(s.plain)-1
	for last > from && !t[last].NewLine {
		last--
	}
	last = max(last, from)
	line := message{t: t, x: s.x}
	for i := last; i < len(t); i++ {
		if len(t)-i < description.MostTokens && s.isProse(i) && i > from && wantsDraft(t, i) && sendVerbs.Within(t, i, len(t)) {
			return "its end may ask for a draft"
		}
		n := withdrawals.MatchLen(t, i)
		if n > 0 && t[i].Quote == 0 && (i > from && (english.Politeness+" . ! , )").Skip(t, i+n) == len(t) ||
			line.mentions(i+n, min(i+n+4, len(t)))) {
			return "it may correct or withdraw itself"
		}
	}
	if text := s.slice(from, len(t)); last == from && containsAny(text, unspacedEarlier) {
		return "it speaks of the conversation in another language"
	}
	// A word and a colon may just be the start of pasted text, with the real instruction below it.
	under := last > from && s.hasSendInstruction(last, slices.Max(s.afterLeadIns(last))+1)
	if under || told && (wantsDraft(t, last) && sendVerbs.Within(t, last, len(t)) || s.hasSendInstruction(last+1, len(t))) {
		return "its end may be an instruction to the sending agent"
	}
	return ""
}

// hasSendInstruction reports whether a verb such as "tell", followed by an agent, begins among the tokens from..to.
func (s *Sentence) hasSendInstruction(from, to int) bool {
	verbs := oneOf(tell + "|ask|let|cc|same_for|same_to|send|forward|send_this_to|send_that_to|send_it_to")
	for i := from; i < to; i++ {
		if n := verbs.MatchLen(s.plain, i); n > 0 && s.plain.At(i).Quote == 0 && s.plain.Key(i-1) != "so" &&
			description.Find(s.Text, s.x, i+n).NamesAgent {
			return true
		}
	}
	return false
}

func containsAny(text string, list words.List) bool {
	for entry := range strings.FieldsSeq(string(list)) {
		if strings.Contains(text, entry) {
			return true
		}
	}
	return false
}
