// Package sentence splits a sentence such as "tell bob that CI is green" into its recipient and its message.
//
// grammar.go is the table of the sentence patterns that are understood, and message.go says when a message may be sent
// as typed. Nothing else is understood: any other wording has no parse, and so is never sent.
//
// In this package the caller is the agent that the person typed the sentence to, and a
// label is the value of an agent's field, such as its name or role.
package sentence

import (
	"slices"
	"strings"
	"unicode/utf8"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A Parse is the result of matching a sentence against one row of the grammar.
type Parse struct {
	Recipient, Excluded words.Text
	Message             string // a substring of the phrase
	// Doubt says why the parse must not be acted on; ComposeReason, why the model must write the message instead of sending it as typed.
	Doubt, ComposeReason string
	// NoRecipientReason says why the sentence has no recipient.
	NoRecipientReason string
	// SendableAsTyped is set with ComposeReason if the message will do as typed where there is no model to write it.
	SendableAsTyped, Draft, Handover bool
	// ClearRecipient is set when the words are clearly meant as a recipient: if they match no agent, the parse is still right.
	ClearRecipient bool
	// DirectAddress is set for a name with no verb or colon, which could also be the caller's own name.
	DirectAddress bool
}

// A Sentence is a phrase as tokens.
type Sentence struct {
	// Text has been through description.MarkLabels, and is used to parse descriptions.
	Text  words.Text
	plain words.Text
	src   string
	x     *labels.Index
}

// New splits a phrase into tokens.
func New(phrase string, x *labels.Index) *Sentence {
	s := &Sentence{src: phrase, x: x, plain: words.Read(phrase)}
	s.Text = slices.Clone(s.plain)
	description.MarkLabels(s.Text, x)
	return s
}

// slots are what a pattern has matched so far.
type slots struct {
	who      description.Span
	whoFrom  int
	from, to int // the message's tokens
	rest     int // where TEXT or REST begins, or 0
	// These say which of THING, BEFORE and QUOTE the message is, and whether the recipient is a NAME.
	thing, before, quote, named bool
}

// Parses returns every parse of the sentence from token start on, in the order of the grammar.
func (s *Sentence) Parses(start int) (parses []Parse) {
	starts := s.afterLeadIns(start)
	for _, r := range grammar {
		for _, i := range starts {
			s.match(strings.Fields(r.pattern), i, slots{}, func(m slots) {
				if p, ok := s.parse(r, m, english.Auxiliaries.Within(s.plain, start, i)); ok {
					parses = append(parses, p)
				}
			})
		}
	}
	return parses
}

// NextSendVerb returns the index of the first verb such as "tell" or "send" after the first word, or 0.
func (s *Sentence) NextSendVerb() int {
	return max(0, slices.IndexFunc(s.plain, func(t words.Token) bool {
		return t.Start > s.plain[0].Start && t.Quote == 0 && oneOf(tell+"|ask|let|"+send).Has(t.Key)
	}))
}

func oneOf(element string) words.List { return words.List(strings.ReplaceAll(element, "|", " ")) }

// afterLeadIns returns i, and the position after each lead-in from there on, since a lead-in word may also be an agent's name.
func (s *Sentence) afterLeadIns(i int) []int {
	const most = 10
	starts, list := []int{i}, oneOf(leadIn)
	for n := list.MatchLen(s.plain, i); n > 0 && len(starts) < most && s.plain[i].Quote == 0; n = list.MatchLen(s.plain, i) {
		i += n
		starts = append(starts, i)
	}
	return starts
}

// match calls found for each way in which the pattern consumes all the tokens from i on.
func (s *Sentence) match(pattern []string, i int, m slots, found func(slots)) {
	t := s.plain
	if len(pattern) == 0 {
		if ending := (english.Politeness + " , . ! ?").Skip(t, i); ending >= len(t) {
			found(m)
		}
		return
	}
	next := func(j int) { s.match(pattern[1:], j, m, found) }
	element, optional := strings.CutSuffix(pattern[0], "?")
	if optional {
		defer s.match(pattern[1:], i, m, found) // last, so that taking the element comes first
	}
	switch element {
	case "WHO", "NAME":
		m.who, m.whoFrom, m.named = description.Find(s.Text, s.x, i), i, element == "NAME"
		if m.who.End > i {
			next(m.who.End)
		}
	case "TEXT", "REST":
		if !m.thing || t.At(i-1).Kind == words.Colon {
			m.from, m.to, m.thing = i, len(t), false
		}
		m.rest = i
		if !t.At(i).Contracted && (element == "REST" || s.slice(i, len(t)) != "") {
			found(m)
		}
	case "QUOTE", "THING", "BEFORE":
		s.matchMessage(element, i, &m, next)
	case "ASIDE":
		next(i)
		if j := (english.Asides + " ,").Skip(t, i); j > i {
			next(j)
		}
	case "PAUSE":
		if pauses.Has(t.Key(i)) && s.isProse(i) {
			next(i + 1)
		}
	case ":":
		if _, noun := english.NounAt(t, i-1); s.Text.At(i).Kind == words.Colon && (noun == 0 || !t.At(i+1).IsNumber()) { // "window: 3"
			next(i + 1)
		}
	default:
		if n := oneOf(element).MatchLen(t, i); n > 0 && t[i].Quote == 0 {
			next(i + n)
		}
	}
}

// matchMessage records in m each way in which the slot can begin at token i, and calls next with what follows.
func (s *Sentence) matchMessage(element string, i int, m *slots, next func(int)) {
	t := s.plain
	switch element {
	case "QUOTE":
		for m.from, m.to, m.quote = i, i, true; t.At(i).Quote != 0 && t.At(m.to).Quote == t[i].Quote; {
			m.to++
		}
		if m.to > i {
			next(m.to)
		}
	case "THING":
		const longest = 12
		for j := i; j < i+longest && s.inThing(i, j); j++ {
			if !m.before {
				m.from, m.to, m.thing = i, j+1, true
			}
			next(j + 1)
		}
	case "BEFORE":
		for j := max(i+1, len(t)-description.MostTokens); j < len(t); j++ {
			if t[j].Quote == 0 && (t[j].NewLine || t[j-1].Kind == words.Stop && t[j-1].End < t[j].Start) {
				m.from, m.to, m.before = i, j, true
				next(slices.Max(s.afterLeadIns(j)))
			}
		}
	}
}

// inThing reports whether token i can be part of a THING slot that begins at token from.
func (s *Sentence) inThing(from, i int) bool {
	t, key := s.plain, s.plain.Key(i)
	if key == "and" && words.List("to").Within(t, from, i) {
		return false // "the refunds to A and the fees | to B"
	}
	return t.IsWord(i) && !t[i].NewLine && key != "me" && !english.Subordinators.Has(key) && !correctionWords.Starts(t, i) &&
		(key != "to" || !description.Find(s.Text, s.x, i+1).NamesAgent || description.Find(s.Text, s.x, i+1).HasUnknownWord)
}

const pauses words.List = ", - – — ， 、"

// slice returns the typed text of tokens from..to, including any characters between them and the previous token.
func (s *Sentence) slice(from, to int) string {
	end := len(s.src)
	if to < len(s.plain) {
		end = s.plain[to].Start
	}
	return strings.TrimSpace(s.src[min(s.plain.At(from-1).End, end):end])
}

// parse turns a matched row into a Parse, unless its message cannot be of the row's kind.
// polite means that the sentence began like a question: "could you …".
func (s *Sentence) parse(r row, m slots, polite bool) (Parse, bool) {
	p := Parse{
		Recipient: s.Text[m.whoFrom:m.who.End], Message: s.slice(m.from, m.to),
		Draft: r.flags&drafts != 0, Handover: r.flags&handsOver != 0, DirectAddress: m.named && r.kind != verbatim,
		ClearRecipient: s.hasClearRecipient(r, m),
	}
	switch {
	case m.named && !m.who.NamesAgent && (r.kind != verbatim || !m.who.HasUnknownWord), p.DirectAddress && m.who.HasUnknownWord, m.before && s.isBrief(m):
		return p, false
	case m.quote:
		p.Message = words.Unquote(p.Message)
	case !s.readMessage(r, m, &p):
		return p, false
	}
	if last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(s.src)); last == '?' && r.kind > verbatimAfterVerb && r.flags&asks == 0 &&
		!strings.Contains(p.Message, "\n") {
		if polite {
			p.Message = strings.TrimSuffix(p.Message, "?")
		} else if p.Doubt == "" {
			p.Doubt = "it may be a question for the sending agent"
		}
	}
	if !s.endsPlainly(r, m) {
		p.Doubt = "it is not clear where the recipient ends and the message begins"
	}
	return p, true
}

// endsPlainly reports whether it is clear where the recipient ends: its last words cannot begin the
// message, and the message's first words cannot describe the recipient.
func (s *Sentence) endsPlainly(r row, m slots) bool {
	t, who := s.plain, m.who
	switch {
	case description.BoundaryAt(t, who.End) < who.MinBoundary, s.titleGoesOn(who):
		return false
	case r.kind == verbatim && t.IsWord(who.End) && t[who.End].Quote == 0: // "@lane-1 @lane-2 is waiting"
		spokenOf := words.List("@").Within(t, m.whoFrom, who.End) && english.IsFinite(t.Key(who.End)) && !requests.Starts(t, who.End)
		return who.NamesAgent && !spokenOf
	case r.kind == topicOnly && !m.thing && !m.before && who.End == len(t): // "ask the tester who is on server"
		return !english.Relatives.Within(t, m.whoFrom+1, who.End)
	}
	return true
}

// hasClearRecipient reports whether the words are clearly meant as a recipient, even if they match no agent.
func (s *Sentence) hasClearRecipient(r row, m slots) bool {
	who := m.who
	switch {
	case m.before, who.MayBeMessage:
		return false
	case !who.HasUnknownWord:
		return true
	case m.named && !who.NamesAgent: // "TypeError: …", "two things: …"
		return who.End == m.whoFrom+1 && !strings.Contains(s.src, "\n") && !s.hasSendInstruction(who.End, len(s.plain))
	case m.named:
		return m.whoFrom+1 == who.End || who.HasDeterminer || s.x.Term(s.Text, m.whoFrom).Tokens > 0
	case r.kind == topicOnly && !m.thing && who.End < len(s.plain):
		return r.flags&asks != 0 && s.plain.Key(who.End) == "for"
	}
	return description.BoundaryAt(s.plain, who.End) == description.Marked && !english.Ors.Within(s.plain, m.whoFrom, who.End)
}

// isBrief reports whether the text before a final instruction has its own recipient, as in "lane-2: rebase. Tell lane-1."
// The instruction is then part of that message, unless it is on its own line and refers to what was pasted above.
func (s *Sentence) isBrief(m slots) bool {
	first := description.Find(s.Text, s.x, m.from)
	addressed := s.plain.Key(m.from) == "@" || first.NamesAgent && s.Text.At(first.End).Kind == words.Colon
	return addressed && (!s.plain[m.to].NewLine || !oneOf(it).Within(s.plain, m.to, len(s.plain)))
}

// titleGoesOn reports whether what looks like the start of the message is more of an agent's title: "the one working on export to csv".
func (s *Sentence) titleGoesOn(who description.Span) bool {
	typed := slices.Concat(s.plain.At(who.End-1).Parts, s.plain.At(who.End).Parts, s.plain.At(who.End+1).Parts)
	return who.HasUnknownWord && len(typed) > 2 && slices.ContainsFunc(s.x.Hits(typed), func(h labels.Hit) bool {
		return h.Field == labels.Title && int(h.Words) == len(typed)
	})
}
