package sentence

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// This file checks whether a message makes sense without the conversation. A language refers
// to its context with a fixed set of words ("it", "that", "earlier"), so each of those counts
// as a reference unless its position shows otherwise.

// composeReason says why the caller's model must write the message, or returns "".
func (m *message) composeReason() string {
	t := m.t
	if isForeign(t, m.x) {
		if len(t) == 1 && t[0].Unspaced() && utf8.RuneCountInString(t[0].Key) > 5 && !containsAny(t[0].Key, unspacedPointers) {
			return ""
		}
		return "the message is in another language"
	}
	for i, token := range t {
		switch key := token.Key; {
		case secondPerson.Has(key) && !m.direct && t.Key(i-1) != "thank", m.refersToContext(i) && !m.pasted:
			return "\"" + key + "\" points at the conversation"
		case m.mayDelaySending(i):
			return "it may have to wait"
		case token.Hesitant, i > 0 && m.sameRecipient(i), i > 0 && !m.direct && (english.Politeness+" "+manners).Skip(t, i) == len(t):
			return "some of its words are for the sending agent"
		}
	}
	if !m.pasted && !m.saysWhat() {
		return "it does not say what it is about"
	}
	return ""
}

// refersToContext reports whether token i stands for something that was said before.
func (m *message) refersToContext(i int) bool {
	t := m.t
	key, before, after := t.Key(i), t.Key(i-1), t.Key(i+1)
	switch key {
	case "it":
		return !m.itStandsAlone(i)
	case "its":
		return i == 0 || english.Questions.Has(before)
	case "that": // as a conjunction, a subject follows it
		return i == 0 || !(english.Articles + " your " + english.Subjects).Has(after) || english.Questions.Has(before)
	case "this":
		return !english.Times.Has(after)
	case "we":
		return i > 0 && before != "if" && before != "whether"
	case "there":
		return !english.Auxiliaries.Has(after) && !english.Auxiliaries.Has(before) && i > 0
	case "instead", "before", "so", "why", "how", "both", "else":
		return !t.IsWord(i + 1)
	case "one", "ones":
		return !t.IsWord(i+1) || english.IsGrammar(after)
	case "what", "whatever", "where": // "do what I said", "what went wrong"
		return m.mood != question || i > 0
	}
	if m.mood == command && i == len(t)-1 && t.Key(i-2) == "the" && english.IsPast(key) {
		return true // "use the names listed"
	}
	return contextReferences.Starts(t, i) || m.isUnspecifiedNoun(i) || listed.Has(key) && (t.At(i+1).IsNumber() || len(after) == 1 && t.IsWord(i+1))
}

// itStandsAlone reports whether the "it" at token i is the recipient, the time of day, or something that the message named.
func (m *message) itStandsAlone(i int) bool {
	t := m.t
	before, after := t.Key(i-1), t.Key(i+1)
	verb := english.Auxiliaries.Skip(t, i+1)
	if t.Key(verb) == "still" || t.Key(verb) == "not" {
		verb++
	}
	subject := i == 0 || english.Questions.Has(before) && i == 1 || before == "and" || before == "," ||
		i == 1 && english.Auxiliaries.Has(before)
	switch {
	case slices.ContainsFunc(t[:i], func(w words.Token) bool { return strings.ContainsAny(w.Key, "./_") && w.Kind == words.Word }):
		return true // it follows the name of a file or a symbol
	case m.mood == command: // "pull the branch and test it"
		return i > 3 && joiningWords.Has(t.Key(i-2)) && english.IsVerb(before) && slices.ContainsFunc(t[1:i-2], isContent)
	case m.mood == question && i > 1 && words.List("which what how_many").Starts(t, 0) && isContent(t[i-1]):
		return true // "which port it uses"
	case m.mood == question && t.Key(0) == "what" && i == 1:
		return words.List("doing working_on changed").Starts(t, verb)
	case !subject || before == "why" || before == "how":
		return false
	case states.Has(t.Key(verb)):
		return (m.that || m.mood == question) && verb > i+1
	case words.List("can may should must").Has(after):
		return m.mood != question && t.Key(i+2) != "be" && t.Key(verb) != "work"
	}
	return m.mood == question && english.IsPast(t.Key(verb)) && t.Key(verb+1) == "the" || before == "," && verb > i+1
}

func isContent(t words.Token) bool {
	return t.Kind == words.Word && !english.IsGrammar(t.Key) && !lowContentWords.Has(t.Key) && !isGenericNoun(t.Key)
}

func isGenericNoun(word string) bool {
	return genericNouns.Has(word) || genericNouns.Has(strings.TrimSuffix(word, "s")) && word != "tests"
}

// isUnspecifiedNoun reports whether the noun at token i assumes that the reader knows which one is
// meant: "the error" and "the new flag", but not "the error in main.go" or "the error handler". A
// statement's subject is allowed, as the statement says something about it.
func (m *message) isUnspecifiedNoun(i int) bool {
	t, first := m.t, i-1
	for vague.Has(t.Key(first)) || t.At(first).IsNumber() {
		first--
	}
	key, after := t.Key(i), t.Key(i+1)
	if first < 0 {
		return m.that && i == 0 && isGenericNoun(key) && !strings.HasSuffix(key, "s") // "tell X that approach is wrong"
	}
	_, preposition := english.PrepositionAt(t, i+1)
	compound := t.IsWord(i+1) && !english.IsGrammar(after) && !lowContentWords.Has(after) && !english.IsFinite(after) && !english.IsPast(after)
	if (preposition > 0 || after == "to") && after != "for" && after != "with" || compound || !t.IsWord(i) || english.IsGrammar(key) {
		return false
	}
	if emptyNouns.Has(key) && t.Key(first) != "a" && !english.IsFinite(after) {
		return true // whatever stands before it: "the null pointer thing"
	}
	unspecific := isGenericNoun(key) || t.Key(first) == "the" && !vague.Has(key) && !m.namesItself(i, first < i-1)
	return unspecific && words.List("the my both all").Has(t.Key(first)) && (m.mood != statement || first > 0)
}

// namesItself reports whether the noun at token i is clear without the conversation: a file, a symbol, a
// label, or one of projectNouns. After a vague word such as "new" or "last", few nouns are clear. Otherwise
// only a command is checked, since its reader would act on a guess.
func (m *message) namesItself(i int, afterVague bool) bool {
	key := m.t.Key(i)
	if afterVague {
		return key == "commit" || key == "tests"
	}
	adjective := english.IsPast(key) && m.t.IsWord(i+1)
	return m.mood != command || adjective || projectNouns.Has(key) || strings.ContainsAny(key, "./_") || m.x.Term(m.t, i).Exact != 0
}

// mayDelaySending reports whether token i may say when to send rather than when to act.
func (m *message) mayDelaySending(i int) bool {
	key, after := m.t.Key(i), m.t.Key(i+1)
	switch {
	case m.direct:
		return false
	case english.Times.Has(key):
		return m.mood != statement || key == "later" || i == 0
	case key == "every" || key == "again":
		return m.mood == question
	case !english.Subordinators.Has(key):
		return false
	case i == 0: // "ask X when it is free to review"
		return m.mood != question || key == "when" && words.List("to").Within(m.t, 1, len(m.t))
	}
	return m.mood != command || key != "before" && english.IsParticiple(after) || states.Has(after) // "when done" does not say who is done
}

// saysWhat reports whether the message has a word that says what it is about, unlike "take a look".
func (m *message) saysWhat() bool {
	t := m.t
	switch m.mood {
	case command:
		verb := (english.Politeness + " " + prohibitions + " " + requests + " " + answers + " just now not").Skip(t, 0)
		return verb >= len(t) || intransitiveVerbs.Starts(t, verb) || slices.ContainsFunc(t[verb+1:], isContent)
	case statement:
		return len(t) > 1 && (!english.IsFinite(t.Key(0)) || m.hasSubject()) ||
			len(t) == 1 && !english.IsGrammar(t[0].Key) && isContent(t[0]) && !english.IsFinite(t[0].Key)
	case question:
		return slices.ContainsFunc(t, isContent)
	}
	return true
}

// isForeign reports whether a text has non-English words, not counting labels.
func isForeign(t words.Text, x *labels.Index) bool {
	for i, token := range t {
		script := strings.IndexFunc(token.Key, func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) }) >= 0
		if (script && len(token.Parts) > 0 || foreign.Has(token.Key)) && x.Term(t, i).Exact == 0 {
			return true
		}
	}
	return false
}
