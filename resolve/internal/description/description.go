// Package description parses the words that describe a recipient, such as
// "every idle worker in shop except lane-2". [Find] finds where they end within a sentence,
// and [Read] turns them into qualifiers: conditions that an agent must meet.
//
// A label is the value of an agent's field, such as its name or role. A field noun names a field: "branch",
// "window". A function word is one such as "the", "on" or "not": see [english.IsGrammar].
package description

import (
	"panetalk/resolve/internal/english"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// MostTokens is the maximum length of a description. Longer text is treated as prose that names no agent.
const MostTokens = 60

// A Description holds the conditions that a phrase puts on its recipients.
type Description struct {
	Wanted   []Alternative // an agent must match one of these
	Unwanted []Alternative // and none of these
	Ignored  []string      // words that add no condition
	Group    bool          // "all", "every", "both"
	Count    int           // the required size of a group ("both", "all three"), or 0
	// NeedsCaller is set by "here", "this project", "the other one" and the like.
	NeedsCaller bool
	// Anyone is set when the phrase has a subject that needs no qualifier:
	// "everyone", "the other one", "anyone but lane-2".
	Anyone bool
}

// An Alternative is one side of "A or B". All its qualifiers must match.
type Alternative struct {
	Qualifiers []Qualifier
	All        bool // it means every agent that matches

	role     []Word // its role, which "the billing or shop reviewer" shares
	article  bool
	hasNoun  bool // it has a role, a name or a word like "agent"
	hasName  bool
	attached int // how many of the last qualifiers follow a preposition
}

// A Qualifier is one condition: consecutive words with no function word between them, or a field that must equal the caller's.
type Qualifier struct {
	Words        []Word
	SameAsCaller labels.Field
	Bare         bool // it stands alone, as a name does
}

// A Word is one word of a qualifier, with what the words around it say about its field.
type Word struct {
	Text            string       // normalized by words.Fold
	Token           string       // the token that it is part of
	Joined          bool         // no space separates it from the previous word
	MayMatchTitle   bool         // it is where people say what an agent is doing, so it may match a title
	AllowedFields   labels.Field // if set, the only fields that it may match
	NamedField      labels.Field // the field that a field noun next to it names
	PreferredFields labels.Field // the fields that its preposition suggests first
}

// phrase is the text and the label index that both Find and Read work on.
type phrase struct {
	t words.Text
	x *labels.Index
}

// label returns the number of tokens from i on that form a label, although they could be
// mistaken for function words: "all hands", "on call", or a name in quotes.
func (p phrase) label(i int) int {
	term := p.x.Term(p.t, i)
	switch last := i + term.Tokens - 1; {
	case term.Tokens > 1 && p.t.Key(last) == "one" && p.oneIsNoun(i, last):
		return 0
	case term.Tokens > 1 && term.Whole.Is(^(labels.Coordinates | labels.Pane)) && (term.Exact != 0 || !english.IsGrammar(p.t.Key(i))):
		return term.Tokens
	case term.Tokens == 1 && term.Exact.Is(^labels.State) && (p.t.At(i).Quote != 0 || p.standsAlone(i, term)):
		return 1
	}
	return 0
}

// oneIsNoun distinguishes "the lane one", which is any lane, from "lane one" and "the lane one agent".
func (p phrase) oneIsNoun(first, one int) bool {
	return english.Articles.Has(p.t.Key(first-1)) && !p.isContent(one+1)
}

// standsAlone reports whether a word that is both somebody's label and common
// English is used as the label: "tell all that", but "tell all workers that".
func (p phrase) standsAlone(i int, term labels.Term) bool {
	key, before := p.t.Key(i), p.t.Key(i-1)
	_, noun := english.NounAt(p.t, i)
	switch {
	case english.NamingWords.Has(before) || before == "@":
		return true
	case english.AgentNouns.Has(key):
		return term.Exact.Is(labels.Role) && (key != "agent" || !p.isContent(i-1)) ||
			term.Exact.Is(labels.Name) && p.t.Key(i+1) != "of" && !english.Articles.Has(before) && p.x.Term(p.t, i-1).Tokens == 0
	case noun > 0:
		return false // it depends on the words beside it
	case english.IsGrammar(key):
		governs := p.isContent(i+1) || english.Articles.Has(p.t.Key(i+1)) && p.t.Key(i+1) != "that" || p.t.Key(i+1) == "of"
		return term.Exact.Is(labels.Identity) && !governs
	}
	return !english.AgentNouns.Has(before) && !english.Relatives.Has(before) && !english.Copulas.Has(before) || !english.LinkingVerbs.Has(key)
}

// isContent reports whether token i is a word that could name something.
func (p phrase) isContent(i int) bool { return p.t.IsWord(i) && !english.IsGrammar(p.t.Key(i)) }

// isHuman reports whether token i is "me" or another word for the person.
func (p phrase) isHuman(i int) bool {
	return english.Self.Has(p.t.Key(i)) && !p.isContent(i-1) || p.t.Key(i) == "me" && p.t.Key(i-1) != "for"
}

func (p phrase) knowsHuman() bool {
	return p.x.Term(words.Read("human"), 0).Exact.Is(labels.Name)
}

// relative parses "this project", "the same machine as me" or "another branch" at token i. It returns the
// field, whether it must differ from the caller's, and the number of tokens consumed.
func (p phrase) relative(i int) (field labels.Field, differs bool, n int) {
	n = english.Here.MatchLen(p.t, i)
	if n > 0 {
		return labels.Machine, false, n
	}
	n = english.Elsewhere.MatchLen(p.t, i)
	if n > 0 {
		return labels.Machine, true, n
	}
	n = english.Mine.MatchLen(p.t, i)
	differs = n == 0
	if differs {
		n = english.NotMine.MatchLen(p.t, i)
	}
	if n > 0 && p.x.Term(p.t, i+n).Exact.Is(labels.Mux) {
		n++ // "my tmux session"
	}
	noun, length := english.NounAt(p.t, i+n)
	if n == 0 || length == 0 {
		return 0, false, 0
	}
	return noun.Means, differs, n + length + english.LikeMe.MatchLen(p.t, i+n+length)
}

// negation gives the length of the negating words at token i, and whether a list may follow.
func (p phrase) negation(i int) (n int, list bool) {
	n = english.Excepts.MatchLen(p.t, i)
	if n > 0 {
		return n, true
	}
	n = english.Nots.MatchLen(p.t, i)
	return n, !notWords.Within(p.t, i, i+n)
}

const notWords words.List = "not never no_longer"
