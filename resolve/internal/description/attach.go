package description

import (
	"strings"

	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A complement is the noun phrase after a preposition.
type complement struct {
	labels.Term
	article, indefinite bool
	typed               bool // a field noun or "this" says what it is
	purpose             bool // "for review", "for a verdict"
	opener              bool // the message visibly begins after it
}

func (f finder) complement(from, to int) complement {
	j, article := f.openers(from)
	c := complement{article: article, indefinite: f.t.Key(from) == "a" || f.t.Key(from) == "an"}
	if c.Term = f.x.Term(f.t, j); j+c.Tokens < to {
		c.Term = labels.Term{}
	}
	for k := j; k < to; k++ {
		if _, n := english.NounAt(f.t, k); n > 0 && (k > j || to-j > 1 && !article || english.Mine.Within(f.t, from, j)) {
			c.typed = true
		}
	}
	c.purpose = c.indefinite || english.Purposes.Has(f.t.Key(j)) && !c.Exact.Is(labels.Project|labels.Machine)
	after := to
	for range 3 { // "for billing on desk to …"
		if _, n := english.PrepositionAt(f.t, after); n > 0 && f.t.Key(after) != "for" {
			after = f.object(after + n)
		}
	}
	c.opener = f.opensMessage(after) || f.t.Key(after) == "for"
	return c
}

// place reads a preposition and its object, if they describe the recipient.
func (f finder) place(i int) int {
	j := english.Padding.Skip(f.t, i)
	_, n := english.PrepositionAt(f.t, j)
	near := english.NearWords.Starts(f.t, j) && n == 0
	if near {
		n = 1
	}
	if n == 0 || (english.Topics+" "+english.Asides).Starts(f.t, j) && f.x.Term(f.t, j+n).Exact == 0 {
		return i
	}
	end := f.object(j + n)
	if end == j+n {
		return i
	}
	switch c := f.complement(j+n, end); {
	case near && c.Whole == 0 && !c.typed, c.Tokens == 0 && !c.typed && f.isAside(j, j+n, end):
		return i
	case f.vague(i) || f.describes(j, end, c):
		return end
	}
	return i
}

// isAside reports whether a preposition and its unknown object say how or when
// to speak: "for the third time", "at six", ", in the spirit of openness,".
func (f finder) isAside(preposition, from, to int) bool {
	first, _ := f.openers(from)
	for i := first; i < to; i++ {
		if english.Manners.Has(f.t.Key(i)) && (i == to-1 || i == first || f.t.Key(i+1) == "possible") && f.x.Term(f.t, i).Whole == 0 {
			return true
		}
	}
	if f.t.Key(preposition) == "at" && len(f.t.At(from).Parts) > 0 && words.IsNumber(f.t.At(from).Parts[0]) {
		return true
	}
	return !f.t.IsWord(preposition-1) && f.t.Key(to) == "of" && f.manner&Speaks != 0
}

// describes tells "ask the reviewer for billing to look" from "ask the reviewer for a verdict".
func (f finder) describes(preposition, end int, c complement) bool {
	const places = labels.Project | labels.Machine | labels.Session | labels.WindowName | labels.Branch | labels.Folder
	switch {
	case english.WithWords.Starts(f.t, preposition):
		return c.typed || c.opener && !c.indefinite && f.manner&Speaks != 0 || english.Glue.Starts(f.t, end) ||
			c.opener && c.Whole.Is(labels.Branch|labels.Folder|labels.Harness)
	case f.t.Key(preposition) == "of" && f.manner&Speaks != 0: // "remind X of the deadline"
		return c.typed && f.closes(end) || c.Any.Is(places) && c.opener
	case english.ForWords.At(f.t, preposition) > 1, f.t.Key(preposition) == "from" && c.opener: // "assigned to", unlike "for", has no other use
		return true
	case english.ForWords.Starts(f.t, preposition):
		likeProject := c.Whole.Is(labels.Project) || c.Any == 0 && !c.article && !strings.HasSuffix(f.t.Key(end-1), "s")
		projectAtEnd := f.manner&Speaks == 0 && likeProject && !f.t.IsWord(end) // "ping the tester for shop"
		if f.manner&Asks != 0 && f.t.Key(preposition) != "from" && !c.opener && !projectAtEnd {
			return false
		}
		return c.typed || !c.purpose && (c.Any.Is(places) || !c.article || c.opener && f.manner&Asks == 0)
	case f.manner&Topic != 0 && f.t.Key(preposition) == "on":
		topic := c.article || c.purpose || c.Any != 0
		return c.typed || c.Whole.Is(labels.Machine|labels.Branch) || c.opener || f.t.Key(end) == "on" || !topic
	}
	return c.typed || !c.indefinite || c.Tokens > 0
}

// clause reads a relative clause, whole or reduced: "that is on desk", "who has
// feat/cart checked out", "working in shop", "reviewing billing".
func (f finder) clause(i int) int {
	j := i
	pronoun := english.Relatives.Has(f.t.Key(i))
	if pronoun {
		j++
	}
	ever := f.afterEver(i)
	governed := pronoun || ever || english.Ors.Has(f.t.Key(i-1))
	verb := j
	if governed {
		j = english.Copulas.Skip(f.t, j)
	}
	copula := j > verb
	j = english.Padding.Skip(f.t, j)
	if copula && f.t.Key(j) == "not" {
		j = english.Padding.Skip(f.t, j+1)
	}
	glue := f.glueAt(j)
	if glue > 0 && !copula && !ever && (isParticiple(f.t, j) == pronoun || !governed && !isParticiple(f.t, j)) {
		glue = 0 // "tell X that working on it is no fun", "tell X work on it"
	}
	end := i
	switch {
	case f.t.Key(i) == "whose":
		end = f.object(english.Copulas.Skip(f.t, f.object(j)))
	case copula || glue > 0:
		end = f.predicate(j, glue)
	}
	if end > j && f.isQualifier(i, end, pronoun) {
		return end
	}
	return f.unknownClause(i)
}

// afterEver reports whether token i begins the clause of "whoever" or "whichever worker".
func (f finder) afterEver(i int) bool {
	return strings.HasSuffix(f.t.Key(i-1), "ever") ||
		strings.HasSuffix(f.t.Key(f.start), "ever") && (english.Copulas+" "+english.Glue).Starts(f.t, i)
}

// glueAt gives the length of a verb that says what an agent is about. A role's
// own verb is one: "the one that reviews billing".
func (f finder) glueAt(i int) int {
	if n := english.Glue.At(f.t, i); n > 0 {
		return n
	}
	key, term := f.t.Key(i), f.x.Term(f.t, i)
	if term.Any.Is(labels.Role) && !term.Whole.Is(labels.Role) && (strings.HasSuffix(key, "ing") || strings.HasSuffix(key, "s")) {
		return 1
	}
	return 0
}

// predicate gives the end of what follows "who is", at token i, after glue tokens of verb.
func (f finder) predicate(i, glue int) int {
	j := i + glue
	inner := finder{phrase: f.phrase, start: j} // whatever follows is about the agent
	if end := max(inner.place(j), f.particle(j)); end > j {
		return end
	}
	if labels.IsState(f.t.Key(j)) {
		return j + 1
	}
	if end := f.object(j); end > j && (glue > 0 || f.vague(i) || Known(f.t, f.x, j, end) || words.List("checked_out").Starts(f.t, end)) {
		return end
	}
	if glue > 0 && (f.opensMessage(j) || !f.t.IsWord(j)) {
		return j
	}
	return i
}

// isQualifier tells "tell the reviewer that runs on desk to stop" from "tell
// the reviewer that runs on desk are slow" and "ask the lead who is on desk".
func (f finder) isQualifier(i, end int, pronoun bool) bool {
	if f.vague(i) || f.manner&Speaks == 0 && !f.verbAt(end) {
		return true
	}
	after := end
	for range 3 {
		after = max(english.Glue.Skip(f.t, after), f.place(after), f.alternative(after))
	}
	if f.t.At(after).Kind == words.Pause && (!f.t.IsWord(i-1) || f.t.Key(after+1) == "to") {
		return true // set apart by commas
	}
	first, _ := f.openers(f.start)
	common := first > f.start || english.Quantifiers.Starts(f.t, first) // unlike a name, it may need narrowing
	switch {
	case common && f.t.Key(i) == "who" && f.manner&Asks == 0:
		return true
	case common && !f.t.IsWord(after) && (!pronoun || f.manner&Asks == 0) && (english.OnWords+" "+english.InWords).Within(f.t, i, end):
		return true // the message came first: "… Tell everyone working on desk."
	case f.opensMessage(after) || f.t.Key(after) == "for":
		// "tell X that tests seem to hang" has an opener too, but words that nobody has.
		return f.t.Key(i) != "that" || english.Copulas.Starts(f.t, i+1) ||
			!f.roleAt(i+1) && (f.x.Term(f.t, end-1).Tokens > 0 || !f.endsInVerb(end))
	case f.verbAt(after) && (pronoun || f.x.Term(f.t, after-1).Tokens > 0) || pronoun && f.manner&Asks != 0:
		return false
	}
	newSubject := words.List("the a an i we it there").Has(f.t.Key(after)) // "that runs on desk | the build is red"
	surelyRelative := english.Copulas.Starts(f.t, i+1) || !pronoun && english.Glue.Starts(f.t, i) || f.t.Key(i) == "who" ||
		newSubject && english.Glue.Starts(f.t, i+1)
	return surelyRelative && f.t.IsWord(after) && (english.OnWords+" "+english.InWords).Within(f.t, i, end) ||
		surelyRelative && pronoun && f.t.IsWord(after) || f.afterEver(i)
}

// endsInVerb tells the last word of "that work moves | to Monday" and "that runs
// seem | to hang" from the noun of "that handles payroll exports | to stop".
func (f finder) endsInVerb(end int) bool {
	const takeInfinitive words.List = `seem seems appear appears tend tends need needs fail fails begin begins
		continue continues refuse refuses want wants happen happens ought`
	last := f.t.Key(end - 1)
	command := f.t.Key(end) == "to" && english.IsVerb(f.t.Key(end+1))
	return takeInfinitive.Has(last) || f.verbAt(end-1) && (!command || !strings.HasSuffix(last, "s"))
}

func (f finder) roleAt(i int) bool {
	return !english.Glue.Starts(f.t, i) && english.IsFinite(f.t.Key(i)) && f.x.Term(f.t, i).Any.Is(labels.Role)
}

// unknownClause reads "who broke the build" in "tell the reviewer who broke the
// build to fix it". No directory says who that is, so it must lead to none.
func (f finder) unknownClause(i int) int {
	const leadToInfinitive words.List = "going want wants need needs has have had able supposed ready likely plans trying happy willing how"
	if end := f.unknownTrait(i); end > i {
		return end
	}
	verb := f.t.Key(i + 1)
	relative := f.t.Key(i) == "who" && english.IsFinite(verb) ||
		f.t.Key(i) == "that" && english.IsFinite(verb) && !english.Auxiliaries.Has(verb) && english.Articles.Has(f.t.Key(i+2)) && f.t.Key(i+2) != "this"
	if !relative {
		return i
	}
	for j := i + 3; (f.t.IsWord(j) || f.t.Key(j) == "," && f.t.Key(j+1) == "to") && j < i+9; j++ {
		infinitive := f.t.Key(j) == "to" && english.IsVerb(f.t.Key(j+1)) && !leadToInfinitive.Has(f.t.Key(j-1))
		if infinitive || f.t.Key(j) == "that" && f.manner&Asks == 0 {
			return j
		}
	}
	if f.manner&Speaks == 0 && f.t.Key(i) == "who" {
		return i + 2
	}
	return i
}

// verdicts end a remark that goes on to "to" or "that": "that's good to go".
const verdicts words.List = `good fine great nice safe unsafe ready hard easy tricky simple difficult impossible possible quick slow
	cheap expensive risky dangerous important useful helpful better best worse enough likely unlikely bound sure going supposed
	meant expected allowed required needed due time odd strange weird funny annoying interesting proof evidence policy practice procedure`

// unknownTrait reads "that is payroll related" in "tell the reviewer that is
// payroll related to stop". A name needs no such clause, so it must follow a noun.
func (f finder) unknownTrait(i int) int {
	first, _ := f.openers(f.start)
	if first == f.start || !english.Relatives.Has(f.t.Key(i)) || !words.List("is are").Has(f.t.Key(i+1)) {
		return i
	}
	const longest = 4
	end := i + 2
	for f.isContent(end) && end < i+2+longest {
		end++
	}
	opens := f.t.Key(end) == "to" && english.IsVerb(f.t.Key(end+1)) || f.t.Key(end) == "that"
	if !opens || end == i+2 || verdicts.Has(f.t.Key(end-1)) || f.manner&Asks != 0 && f.t.Key(i) != "that" {
		return i
	}
	return end
}
