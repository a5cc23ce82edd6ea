package description

import (
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// MarkLabels makes a word a literal if it is in a position where only a label can be, whatever else it may mean:
// "on prod", "in checkout", "the bot project". Parsed as a keyword, such a qualifier would be lost, and the phrase
// would match agents that it rules out. This applies even if no agent has the label.
func MarkLabels(t words.Text, x *labels.Index) {
	const pointing = english.Articles + " " + english.Others + " " + english.Mine + " " + english.NotMine
	p := phrase{t, x}
	for i := range t {
		if p.joinsPlace(i) {
			t[i].Kind = words.Pause
		}
		if len(t[i].Parts) != 1 || t.Key(i+1) == "of" || pointing.Has(t.Key(i)) {
			continue
		}
		if fields := p.slot(i); fields != 0 && !p.leadsToValue(i) && (p.isLabelOf(i, fields) || p.wouldVanish(i)) {
			t[i].MakeLiteral()
		}
	}
}

// joinsPlace reports whether token i is the colon of "server:billing-review" or "lab:editor",
// which separates two qualifiers, not a recipient and its message.
func (p phrase) joinsPlace(i int) bool {
	if colon := p.t.At(i); colon.Kind != words.Colon || p.t.At(i-1).End != colon.Start || p.t.At(i+1).Start != colon.End {
		return false
	}
	before := p.x.Term(p.t[:i], i-1).Exact
	return before.Is(labels.Machine|labels.Session) && !before.Is(labels.Name|labels.Role) && p.x.Term(p.t, i+1).Whole != 0
}

// slot returns the fields that token i could be a label of, judging by the words around it, or 0 if they do not require a label.
func (p phrase) slot(i int) labels.Field {
	before, _ := english.NounAt(p.t, i-1)
	after, _ := english.NounAt(p.t, i+1)
	switch {
	case p.t.Key(i-1) == "@" && p.t.IsWord(i-2) && p.t.At(i-2).End == p.t.At(i-1).Start:
		return labels.Machine // "reviewer@X"
	case english.NamingWords.Has(p.t.Key(i - 1)):
		return labels.Name
	case before.Means != 0 && p.pointsTo(i-2) != 0:
		return before.Means // "in session X"
	case p.t.Key(i-1) != "the":
		return p.pointsTo(i - 1) // "on X"
	case after.Means != 0:
		return after.Means | after.Allows // "the X window"
	case p.x.Term(p.t, i+1).Exact.Is(labels.Role) && (p.isLabelOf(i, labels.Project) || english.LinkingVerbs.Has(p.t.Key(i))):
		return labels.Project // "the X reviewer"
	}
	return 0
}

// pointsTo returns the fields that a preposition at token i suggests. "With" is left out: it has too many other uses.
func (p phrase) pointsTo(i int) labels.Field {
	if fields, n := english.PrepositionAt(p.t, i); n == 1 && !english.WithWords.Starts(p.t, i) {
		return fields
	}
	return 0
}

// leadsToValue reports whether token i is a field noun before its value ("on box 3", "the terminal window"), not a label ("on box").
func (p phrase) leadsToValue(i int) bool {
	noun, n := english.NounAt(p.t, i)
	if next, _ := english.NounAt(p.t, i+n); p.t.Key(i-1) == "the" {
		return n > 0 && (noun.Allows != 0 && next.Allows != 0 || next.Means.Is(labels.Name|labels.Address)) && p.x.Term(p.t, i).Exact == 0
	}
	last := p.t.IsWord(i+n) && !english.MessageOpeners.Starts(p.t, i+n) && BoundaryAt(p.t, i+n+1) == Marked
	return n > 0 && (last || p.isContent(i+n) || p.x.Term(p.t, i+n).Exact != 0 || english.NamingWords.Starts(p.t, i+n) ||
		p.colonNumber(i+n))
}

// colonNumber reports whether token i is the colon of "window: 3".
func (p phrase) colonNumber(i int) bool {
	return p.t.At(i).Kind == words.Colon && p.t.At(i+1).IsNumber()
}

func (p phrase) isLabelOf(i int, fields labels.Field) bool {
	term := p.x.Term(p.t, i)
	return term.Tokens == 1 && term.Exact.Is(fields)
}

// wouldVanish reports whether token i, parsed as a keyword, would add no condition.
func (p phrase) wouldVanish(i int) bool {
	const empty = english.AgentNouns + " " + english.LinkingVerbs + " " + english.Nots + " hello well will may later first"
	key := p.t.Key(i)
	if key == "one" || p.t.At(i).Possessive || p.x.Term(p.t, i).Tokens > 1 || english.Asides.Starts(p.t, i-1) {
		return false
	}
	_, noun := english.NounAt(p.t, i)
	return noun == 1 || empty.Has(key) && (!english.LinkingVerbs.Has(key) || !english.IsParticiple(key))
}
