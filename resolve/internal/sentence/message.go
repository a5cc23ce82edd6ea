package sentence

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// This file checks that the text a row matched as the message begins as the row's kind
// requires. doubts.go then checks that all of it is for the recipient, and references.go that
// the recipient can understand it without the conversation.

// A message is the prose part of a message: its words and punctuation, without code or what follows a colon.
type message struct {
	t      words.Text
	x      *labels.Index
	mood   kind // command, statement, question, topicOnly, doNotSend, or unmarked for a greeting
	direct bool // "you" is the recipient
	that   bool // it was introduced by "that"
	pasted bool // a colon follows, and then the text that the prose refers to
}

// readMessage fills in the fields of p that depend on the message, and reports whether the message is of the row's kind.
func (s *Sentence) readMessage(r row, m slots, p *Parse) bool {
	switch {
	case r.kind == verbatim || r.kind == verbatimAfterVerb:
		p.Doubt = s.lastLineDoubt(m.from, r.kind == verbatimAfterVerb && !p.Handover)
		return true
	case r.kind == doNotSend && p.Handover:
		p.NoRecipientReason = "the handover does not say who takes it"
		return true
	case m.before:
		s.readBefore(m, p)
		return true
	}
	from, to := m.from, m.to
	if r.kind == topicOnly && m.thing {
		from, to = max(m.rest, m.who.End), len(s.plain)
	}
	if to == len(s.plain) && !m.named {
		to = s.cutTail(from, p)
		if !m.thing && to < len(s.plain) {
			p.Message = s.slice(from, to)
		}
	}
	text, colon := s.prose(from, to)
	msg := message{t: text, x: s.x, direct: m.named, that: r.kind == statement, pasted: colon < to}
	if !msg.begins(r, s.plain.Key(from-1), m) {
		return false
	}
	p.Doubt = msg.doubt(p.Handover || p.Draft)
	if p.Doubt == "" && msg.pasted && !p.Handover {
		p.Doubt = s.lastLineDoubt(colon+1, true)
	}
	if (m.who.HasDeterminer && msg.mood == statement || msg.mood == unmarked) && msg.hasStrayInfinitive() {
		p.Doubt = "its first words may describe the recipient"
	}
	switch {
	case r.kind == doNotSend:
		p.NoRecipientReason = "the sentence says not to send"
	case msg.mood == topicOnly:
		p.ComposeReason = "the words say what to write about"
	default:
		p.ComposeReason = msg.composeReason()
		p.SendableAsTyped = p.ComposeReason != "" && !m.thing
	}
	return true
}

// readBefore handles the text before a final instruction. It is sent as typed only if it looks
// pasted: several lines, with no pronoun or other reference to the conversation.
func (s *Sentence) readBefore(m slots, p *Parse) {
	const speaking = english.Pronouns + " " + secondPerson + " " + contextReferences + " my this that"
	t := s.plain[:m.to]
	p.Message = strings.TrimSuffix(p.Message, ";")
	points := oneOf(it).Within(s.plain, m.to, len(s.plain))
	pasted := strings.Contains(p.Message, "\n") && s.plain[m.to].NewLine && points
	if !pasted || p.Handover || speaking.Within(t, m.from, m.to) {
		p.ComposeReason = "the instruction comes after what it is about"
	}
	briefed := p.Handover && points
	if wantsDraft(t, m.from) || withdrawals.Within(t, m.from, m.to) || !briefed && s.hasSendInstruction(m.from, m.to) ||
		s.hasSendInstruction(m.from, m.from+1) || english.Nots.Has(t.Key(m.to-1)) || english.Nots.Has(t.Key(m.to-2)) {
		p.Doubt = "what comes before the instruction may be about it"
	}
}

// cutTail handles a final clause that excludes a recipient or asks for a draft, and returns the index where the message ends.
func (s *Sentence) cutTail(from int, p *Parse) int {
	const longest = 20
	t, end := s.plain, len(s.plain)
	for i := len(t) - 1; i >= max(from, len(t)-longest) && t[i].Kind != words.Colon && !t.At(i+1).NewLine; i-- {
		if t[i].Quote != 0 || !s.isProse(i) && t[i].Key != "but" && t[i].Key != "and" {
			continue
		}
		s.match(strings.Fields(exclusion), i+1, slots{}, func(m slots) {
			if !m.who.HasUnknownWord {
				p.Excluded, end = s.Text[m.whoFrom:m.who.End], i
			}
		})
		tail, _ := s.prose(i+1, len(t))
		if end == len(t) && wantsDraft(tail, 0) && !(message{t: tail, x: s.x}).mentions(0, len(tail)) {
			p.Draft, end = true, i
		}
	}
	for end < len(t) && end > from && (t[end-1].Kind == words.Pause || t[end-1].Key == ";") {
		end--
	}
	return end
}

// isProse reports whether token i is sentence punctuation, unlike the symbols in "--force", "f(x)" and "1,000".
func (s *Sentence) isProse(i int) bool {
	t := s.plain.At(i)
	if t.Kind == words.Word || t.Kind == words.End || t.Quote != 0 {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(s.src[:t.Start])
	after, size := utf8.DecodeRuneInString(s.src[t.End:])
	switch {
	case len(t.Key) > 1: // not ASCII
		return true
	case t.Key == "(" || t.Key == "[":
		return unicode.IsSpace(before)
	case t.Key == ",":
		return !unicode.IsDigit(after)
	case t.Key == "-":
		return unicode.IsSpace(after) || before == '-' && s.plain.IsWord(i-2) && s.plain[i-2].End == t.Start-1
	}
	return t.Kind != words.Pause && (size == 0 || unicode.IsSpace(after) || before == '.')
}

// prose returns the tokens from..to up to a colon or a code block, and the index where it stopped. A line break
// becomes a full stop. Quoted words and pieces of code become literals, which match no word list.
func (s *Sentence) prose(from, to int) (text words.Text, colon int) {
	fence := strings.Index(s.src, "```")
	for colon = from; colon < to; colon++ {
		t := s.plain[colon]
		if t.Kind == words.Colon && s.isProse(colon) || fence >= 0 && t.End > fence && colon > from {
			break
		}
		if t.NewLine && text.IsWord(len(text)-1) {
			text = append(text, words.Token{Kind: words.Stop, Key: "."})
		}
		before, _ := utf8.DecodeLastRuneInString(s.src[:t.Start])
		if t.Kind == words.Word && (t.Quote != 0 || strings.ContainsRune("-$=#<", before) && !s.isProse(colon-1)) {
			t.MakeLiteral()
			t.Parts = nil
		}
		if t.Kind == words.Word || s.isProse(colon) && (len(text) == 0 || text.IsWord(len(text)-1)) {
			text = append(text, t)
		}
	}
	if last := len(text) - 1; last >= 0 && !text.IsWord(last) {
		text = text[:last]
	}
	return text, colon
}

// begins sets the message's mood, and reports whether it begins as its kind requires. opener is the word before it.
func (m *message) begins(r row, opener string, s slots) bool {
	t, first, k := m.t, m.t.Key(0), r.kind
	please := (english.Politeness + " just now").Skip(t, 0)
	isCommand := english.IsVerb(t.Key(please)) && !english.IsFinite(t.Key(please+1)) || prohibitions.Starts(t, please)
	asks := english.Questions.Has(first) || english.Auxiliaries.Has(first) && !isCommand
	m.mood = k
	switch k {
	case command:
		return opener == "to" && (isCommand || !english.IsGrammar(t.Key(please)) || first == "not" || first == "be" || first == "do" ||
			first == "have") ||
			words.List("not_to").Starts(t, 0)
	case statement:
		// After a noun, "that" and a verb may still describe the recipient: "the tester that broke the build that it is fixed".
		return !english.Auxiliaries.Has(first) && (!s.who.HasDeterminer || !english.IsFinite(first) || !english.MessageOpeners.Within(t, 1, len(t)))
	case question:
		return asks && (t.Key(1) != "a" || english.Questions.Has(first)) &&
			(first != "who" || !s.who.HasDeterminer || !words.List("to").Within(t, 1, len(t)))
	case topicOnly, doNotSend:
		return k == doNotSend || m.opensTopic(r, s, opener)
	case commandAfterName:
		m.mood = command
		return s.named && (requests.Starts(t, 0) || please > 0 || answers.Has(first)) && !s.who.HasDeterminer || m.isUnmarkedCommand(s, opener)
	}
	_, field := english.NounAt(t, 0)
	switch {
	case !isCommand && (english.AgentNouns.Has(first) || field > 0 && m.x.Term(t, 1).Whole != 0):
		return false // still part of the recipient
	case isCommand:
		m.mood = command
	case k == afterNameAndComma && asks:
		m.mood = question
	case (answers + " " + greetings).Starts(t, 0):
		m.mood = unmarked
	default:
		m.mood = statement
		return m.hasSubject() || k == unmarked && !s.thing && isForeign(t, m.x)
	}
	return true
}

// opensTopic reports whether the words after a recipient say what or when to write, and cannot be more of its description.
func (m *message) opensTopic(r row, s slots, opener string) bool {
	const topics = english.Articles + " " + english.Subordinators + " " + english.Times + " " + english.Politeness + " " + contextReferences +
		" about regarding saying asking what how why where whether everything all it your and"
	t, first := m.t, m.t.Key(0)
	switch {
	case !t.IsWord(0), english.Asides.Starts(t, 0), opener == "on" || opener == "about":
		return true
	case first == "to":
		return (s.thing || r.flags != 0) && english.IsVerb(t.Key(1))
	case first == "for":
		return r.flags&asks != 0 || lowContentWords.Has(t.Key(1)) || t.Key(1) == "a" || isGenericNoun(t.Key(1))
	case first == "that":
		return !english.IsFinite(t.Key(1))
	}
	return topics.Starts(t, 0) && (first != "unless" && first != "if" || !s.who.HasDeterminer)
}

// hasStrayInfinitive reports whether "to VERB" follows a word that does not take an infinitive. The words before it
// may then describe the recipient: "tell the composer | we started on farm | to stop".
func (m *message) hasStrayInfinitive() bool {
	const takers words.List = `need needs needed want wants going have has had able ready safe free ok okay good fine time seems seem
		about trying supposed how what where fails failed nothing not you it`
	for i := 1; m.t.IsWord(i); i++ {
		if m.t.Key(i) == "to" && english.IsVerb(m.t.Key(i+1)) && !takers.Has(m.t.Key(i-1)) && m.x.Term(m.t, i+1).Exact == 0 {
			return true
		}
	}
	return false
}

// isUnmarkedCommand reports whether the text is a command although no "to" or punctuation
// introduces it. A name that is an ordinary word may begin any sentence
// ("docs build broken again"), so after one the verb must have a clear object or need none.
func (m *message) isUnmarkedCommand(s slots, name string) bool {
	t := m.t
	if !english.IsVerb(t.Key(0)) || slices.ContainsFunc(t[:m.clauseEnd(0)], isTensed) || english.IsPast(t.Key(m.clauseEnd(0)-1)) {
		return false
	}
	if english.IsFinite(t.Key(1)) && t.IsWord(2) && (english.IsPast(t.Key(1)) || !english.IsGrammar(t.Key(2))) {
		return false // "lane-1 fix looks wrong"
	}
	proper := strings.ContainsAny(name, "-0123456789") || m.x.Term(words.Read(name), 0).Exact.Is(labels.Harness)
	object := (english.Articles + " " + english.Quantifiers + " it").Has(t.Key(1)) || intransitiveVerbs.Starts(t, 0) && !isContent(t.At(1))
	return !s.named || !s.who.HasDeterminer && !english.IsVerb(name) && (proper || object)
}

func isTensed(t words.Token) bool { return english.Auxiliaries.Has(t.Key) }

// clauseEnd returns the index of the first punctuation or conjunction after token i.
func (m *message) clauseEnd(i int) int {
	for i++; m.t.IsWord(i) && !joiningWords.Has(m.t.Key(i)) && !english.Subordinators.Has(m.t.Key(i)); {
		i++
	}
	return min(i, len(m.t))
}

// hasSubject reports whether the text begins with a subject and its verb, as "the API is up" does and "the new port" does not.
func (m *message) hasSubject() bool {
	t := m.t
	if english.Subjects.Has(t.Key(0)) {
		indefinite := strings.HasSuffix(t.Key(0), "thing") // "something nice" is not a statement
		return t.IsWord(1) && (!indefinite || english.IsFinite(t.Key(1)))
	}
	start := (english.Articles + " " + english.Quantifiers + " its your no").Skip(t, 0)
	if first := t.Key(start); !t.IsWord(start) || english.IsGrammar(first) && !english.Auxiliaries.Has(first) || t.Key(0) == "that" ||
		start == 0 && (english.Auxiliaries.Has(first) || english.IsPast(first) || t[0].IsNumber() || english.Times.Has(first) ||
			strings.HasSuffix(first, "ly")) {
		return false
	}
	for i := max(start, 1); t.IsWord(i); i++ {
		key := t.Key(i)
		_, preposition := english.PrepositionAt(t, i)
		_, governed := english.PrepositionAt(t, i-1)
		inflected := strings.HasSuffix(key, "s") && !strings.HasSuffix(key, "ss") && t.IsWord(i+1) && !english.IsGrammar(key)
		_, attached := english.PrepositionAt(t, i+1)
		switch {
		case english.Auxiliaries.Has(key):
			return !english.Subjects.Has(t.Key(i+1)) || t.Key(i+1) == "there" || t.Key(i+1) == "this"
		case preposition > 0, governed > 0, key == "and", key == "just", i == start, english.Articles.Has(t.Key(i - 1)):
		case english.IsGrammar(key):
			return false
		case english.IsPast(key) && !t.IsWord(i+1): // "the files affected" is not a statement
			return outcomes.Has(key)
		case english.IsPast(key), english.IsVerb(key) && strings.HasSuffix(t.Key(i-1), "s"):
			return true
		case !isGenericNoun(key) && attached == 0 && (inflected || english.IsFinite(key) && t.IsWord(i+1)), key == "works", key == "fails":
			return true
		}
	}
	return false
}

// mentions reports whether the tokens from..to mention an agent.
func (m message) mentions(from, to int) bool {
	for i := from; i < to; i++ {
		key := m.t.Key(i)
		if m.x.Term(m.t, i).Whole.Is(description.NameLike) || agentWords.Has(key) || key == "@" {
			return true
		}
	}
	return false
}
