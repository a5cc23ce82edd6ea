package description

import (
	"strings"

	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A Manner is what the words before a description say of the words after it.
type Manner uint8

// The manners, which combine.
const (
	Speaks  Manner = 1 << iota // a message is sure to follow: "tell X …"
	Asks                       // "for …" and "who …" may be the message: "ask X for a verdict"
	Topic                      // "on …" may be the message: "brief X on the release"
	Mention                    // "@X": one word is enough
)

type finder struct {
	phrase
	manner Manner
	start  int
}

// End gives the token after the description that begins at token i, or i if none does.
func End(t words.Text, x *labels.Index, i int, manner Manner) int {
	f := finder{phrase{t, x}, manner, i}
	end := f.nounPhrase(i)
	for end > i && end < i+MostTokens {
		next := f.more(end)
		if next <= end {
			break
		}
		end = next
	}
	return end
}

// Known reports whether the tokens from..to begin with something that could be
// an agent in this directory, rather than with a thing ("the logs") or a verb.
func Known(t words.Text, x *labels.Index, from, to int) bool {
	f := finder{phrase: phrase{t[:min(to, len(t))], x}}
	i, article := f.openers(from)
	r := f.nouns(i, article)
	if len(r.items) == 0 {
		return f.isHuman(i) && f.knowsHuman() || (english.Indefinites+" "+english.Quantifiers+" others").Within(f.t, from, i+1)
	}
	if len(r.items) == 1 && r.items[0].part == fieldNoun {
		return r.end() < len(f.t) // "the window on desk", but not "the window"
	}
	return r.known == len(r.items) || r.known > 0 && r.hasHead() || r.items[len(r.items)-1].part == agentNoun
}

// Personal reports whether the tokens from..to have a word that can only mean
// an agent: a role, a name, an address, or a noun like "agent".
func Personal(t words.Text, x *labels.Index, from, to int) bool {
	const nouns = english.AgentNouns + " " + english.Indefinites
	for i := from; i < to; i++ {
		const fields = labels.Role | labels.Name | labels.Address | labels.Harness | labels.Coordinates | labels.Pane
		if nouns.Has(t.Key(i)) || x.Term(t, i).Whole.Is(fields) {
			return true
		}
	}
	return false
}

// openers passes the articles and quantifiers that open a noun phrase.
func (f finder) openers(i int) (next int, article bool) {
	const list = english.Articles + " " + english.Quantifiers + " other same current different of @ " + noises
	for start := i; i < start+8 && f.label(i) == 0 && !english.Indefinites.Has(f.t.Key(i)); {
		n := list.At(f.t, i)
		if counted := english.Quantifiers.Within(f.t, start, i) && f.t.At(i).IsNumber(); counted {
			n = 1
		}
		if n == 0 || f.t.Key(i) == "that" && (i > start || !f.isContent(i+1) && f.t.Key(i+1) != "other") || f.t.Key(i) == "of" && i == start {
			break
		}
		article = article || f.t.Key(i) != "@" && f.t.Key(i) != "both" && !noises.Starts(f.t, i)
		i += n
	}
	return i, article
}

func (f finder) nounPhrase(i int) int {
	j, article := f.openers(i)
	quantified := english.Quantifiers.Within(f.t, i, j)
	key := f.t.Key(j)
	if f.label(j) == 0 && (english.Indefinites.Has(key) || key == "others" || quantified && (key == "them" || key == "you") || f.isHuman(j) && f.knowsHuman()) {
		if r := f.nouns(j+1, true); strings.HasSuffix(key, "ever") && r.known > 0 && r.hasHead() && !strings.HasPrefix(key, "who") {
			return r.subjectEnd() // "whichever reviewer"
		}
		return j + 1
	}
	if n, _ := f.negation(j); n > 0 && article && labels.IsState(f.t.Key(j+n)) {
		j += n
	}
	r := f.nouns(j, article)
	switch {
	case len(r.items) > 0 && f.manner&Speaks != 0 && article && !r.hasHead() && r.items[len(r.items)-1].Whole == 0 && f.verbAt(r.end()):
		return i // the recipient was left out: "tell the build is green" is not for the builder
	case len(r.items) > 0 && f.manner&Speaks != 0 && f.t.Key(i) == "that" && f.verbAt(r.subjectEnd()):
		return i // and here: "tell that lane-2 is done"
	case len(r.items) > 0:
		return r.subjectEnd()
	case quantified:
		return j
	}
	return i
}

// object gives the end of the noun phrase after a preposition, or i.
func (f finder) object(i int) int {
	j, article := f.openers(i)
	for k := i; k <= j; k++ {
		if _, _, n := f.relative(k); n > 0 && f.label(k) == 0 {
			return k + n
		}
	}
	r := f.nouns(j, article)
	switch {
	case len(r.items) == 0:
		return i
	case r.items[0].part == fieldNoun && !article && f.colonNumber(r.items[0].to):
		return r.items[0].to + 2
	}
	return r.objectEnd()
}

// more extends a description that ends at token end by one attachment, if one follows.
func (f finder) more(end int) int {
	i, paused := end, f.t.At(end).NewLine
	for range 6 {
		n := (english.Fillers + " " + english.Asides).At(f.t, i)
		if paused && f.t.Key(i) == "no" && !f.t.IsWord(i+1) {
			n = 1 // "(no, not that one)"
		}
		if f.t.At(i).Kind == words.Pause {
			n, paused = 1, true
		}
		if n == 0 || f.label(i) > 1 {
			break
		}
		i += n
	}
	if token := f.t.At(i); token.Kind != words.Word || token.Quote != 0 && token.Quote != f.t.At(end-1).Quote && !f.inPrintedPlace(i) {
		return end
	}
	for _, attachment := range [...]func(int) int{f.particle, f.exception, f.clause, f.place, f.alternative} {
		if next := attachment(i); next > i && (!paused || f.closes(next)) {
			return next
		}
	}
	if paused {
		return max(end, f.apposition(i))
	}
	return end
}

// inPrintedPlace reports whether token i is the quoted window of "lab:1 'billing-review'".
func (f finder) inPrintedPlace(i int) bool {
	return f.x.Term(f.t, i-1).Whole.Is(labels.Coordinates) && f.x.Term(f.t, i).Exact.Is(labels.WindowName)
}

// opensMessage reports whether token i is an explicit start of the message.
func (f finder) opensMessage(i int) bool {
	i = (english.Fillers + " " + english.Asides + " not").Skip(f.t, i)
	return english.Openers.Has(f.t.Key(i)) || f.t.At(i).Kind == words.Colon
}

// closes reports whether a description could end, or go on, at token i.
func (f finder) closes(i int) bool {
	const goesOn = english.Ors + " " + english.Nots + " " + english.Excepts + " " + english.Fillers + " " +
		english.Here + " " + english.NamingWords + " running working sitting over can_you could_you would_you"
	_, preposition := english.PrepositionAt(f.t, i)
	return !f.t.IsWord(i) || f.t.At(i).NewLine || f.opensMessage(i) || preposition > 0 || goesOn.Starts(f.t, i)
}

// vague reports whether the description up to token end has said nothing yet: "the one".
func (f finder) vague(end int) bool {
	for i := f.start; i < end; i++ {
		key := f.t.Key(i)
		if english.Quantifiers.Has(key) || f.isContent(i) && !english.AgentNouns.Has(key) {
			return false
		}
	}
	return true
}

// particle reads the small things that may follow a noun: "here", "else", "@desk", "named X".
func (f finder) particle(i int) int {
	const trailing words.List = "else checked_out all_of_them both_of_them each_of_them every_one_of_them all_of_you will_do"
	j := english.Padding.Skip(f.t, i)
	if n := english.Elsewhere.At(f.t, j) + english.Here.At(f.t, j); n > 0 && f.t.Key(j) != "local" && f.t.Key(j) != "remote" {
		if next := f.t.Key(j + n); next == "is" || next == "are" {
			return i
		}
		return j + n
	}
	switch n := english.NamingWords.At(f.t, i); {
	case n > 0:
		return f.orNothing(i, i+n, f.nounPhrase(i+n))
	case f.t.Key(i) == "@" && (f.t.At(i-1).End == f.t.At(i).Start || f.t.At(i+1).Start > f.t.At(i).End):
		return i + 1 + max(f.x.Term(f.t, i+1).Tokens, 1)
	case f.t.Key(i) == "@" && f.t.Key(f.start) == "@":
		if end := f.nounPhrase(i); !f.verbAt(end) {
			return end
		}
	case words.List("both all each").Has(f.t.Key(i)) && f.t.Key(i+1) == "to": // "tell the reviewers both to …"
		return i + 1
	case f.t.At(i).Quote != 0:
		return i + f.x.Term(f.t, i).Tokens
	case f.t.Key(i) == "open" && english.Copulas.Within(f.t, f.start, i), f.t.Key(i) == "open" && english.WithWords.Within(f.t, f.start, i):
		return i + 1
	case labels.IsState(f.t.Key(j)) && (f.opensMessage(j+1) && f.t.Key(j) != "waiting" && f.t.Key(j) != "free" || !f.t.IsWord(j+1) && f.manner&Speaks == 0 || english.Indefinites.Has(f.t.Key(i-1))):
		return j + 1
	}
	return i + trailing.At(f.t, i)
}

// orNothing gives end if anything was read after from, else i.
func (finder) orNothing(i, from, end int) int {
	if end > from {
		return end
	}
	return i
}

// exception reads "except lane-2", "but not the one on desk", "not busy".
func (f finder) exception(i int) int {
	n, _ := f.negation(i)
	if n == 0 {
		return i
	}
	j := i + n
	if end := max(f.place(j), f.clause(j), f.particle(j)); end > j && !f.verbAt(end) {
		return end
	}
	end := f.nounPhrase(j)
	if end == j || f.verbAt(end) {
		return i
	}
	group := (english.Quantifiers + " " + english.Indefinites).Within(f.t, f.start, i)
	sure := english.Excepts.Starts(f.t, i) || group && f.t.Key(i) == "but" || f.opensMessage(end) && !english.StartsMessage(f.t.Key(j))
	if sure || Personal(f.t, f.x, j, end) && !english.Quantifiers.Starts(f.t, j) || labels.IsState(f.t.Key(j)) && f.closes(end) {
		return end
	}
	return i
}

// alternative reads "or the builder", "and lane-2", but not "and tell it why".
func (f finder) alternative(i int) int {
	n := english.Ors.At(f.t, i)
	if n == 0 {
		return i
	}
	j := i + n
	if end := max(f.place(j), f.exception(j), f.clause(j)); end > j {
		return end
	}
	if english.StartsMessage(f.t.Key(j)) && !english.IsGerund(f.t.Key(j)) && (!f.x.Term(f.t, j).Exact.Is(labels.Identity) || !f.closes(j+1)) {
		return i
	}
	end := f.nounPhrase(j)
	if end == j || f.verbAt(end) && !english.Auxiliaries.Has(f.t.Key(end)) {
		return i
	}
	if f.manner&Speaks != 0 || Known(f.t, f.x, j, end) || f.t.At(j).IsNumber() || !f.t.IsWord(end) && (end == j+1 || english.Articles.Has(f.t.Key(j))) {
		return end
	}
	return i
}

// apposition reads what a comma parts from the noun: "the reviewer, billing, …",
// "the reviewer, the claude one".
func (f finder) apposition(i int) int {
	j, article := f.openers(i)
	r := f.nouns(j, article)
	if len(r.items) == 0 || f.t.At(i).NewLine {
		return 0
	}
	end, last := r.end(), r.items[len(r.items)-1]
	if last.part == agentNoun && !r.hasVerb(r.items) || r.items[0].part == agentNoun && article {
		return r.subjectEnd()
	}
	if last.part == fieldNoun && len(r.items) > 1 && !article && !r.hasVerb(r.items) && !f.t.IsWord(end) && f.t.Key(end) != "?" {
		return end // ", release branch"
	}
	command := r.startsMessage(r.items[0]) && r.items[0].Whole&^labels.State == 0 || f.t.Key(end) == "?"
	framed := !f.t.IsWord(end) && (f.opensMessage(end+1) || f.t.Key(end) == ")" || f.t.At(end).Kind == words.Colon) || f.opensMessage(end) && f.manner&Speaks != 0
	longest := 2 // a heading before a colon may be longer: "tell X, three small points: …"
	if f.t.At(end).Kind == words.Pause {
		longest = 4
	}
	switch {
	case command && !labels.IsState(f.t.Key(j)) || r.hasVerb(r.items) || !f.closes(end):
		return 0
	case r.known == len(r.items) && (!r.startsMessage(r.items[0]) || !f.t.IsWord(end)), framed && len(r.items) <= longest && !(english.Manners+" question update request thing reminder").Within(f.t, j, end):
		return end
	}
	return 0
}
