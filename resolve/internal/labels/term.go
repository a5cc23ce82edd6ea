package labels

import (
	"slices"

	"panetalk/resolve/internal/words"
)

// A Term is the longest run of tokens that matches as one label.
// It lets a parser ask "is this a role?" without asking whose.
type Term struct {
	Tokens int   // 0 when no label matches
	Any    Field // fields that it matches in any way
	Whole  Field // fields that it matches in full, allowing for a plural or a typo
	Exact  Field // fields that it matches in full and exactly
}

// Term looks up the tokens from i on.
func (x *Index) Term(t words.Text, i int) Term {
	if !t.IsWord(i) || len(t[i].Parts) == 0 {
		return Term{}
	}
	t = t[i:min(len(t), i+longestTerm)]
	key := termKey{&t[0], len(t)}
	term, ok := x.terms[key]
	if !ok {
		term = x.term(t)
		x.terms[key] = term
	}
	return term
}

const longestTerm = 10 // tokens

// A termKey identifies a range of tokens. Terms are cached by it, as the parsers look each one up many times.
type termKey struct {
	first  *words.Token
	length int
}

func (x *Index) term(t words.Text) Term {
	if t[0].IsAddress() || x.IsID(t[0].Key) {
		return Term{1, Address, Address, Address}
	}
	var typed []string
	var ends []int // ends[k] is the number of words in the first k+1 tokens
	for j := 0; t.IsWord(j) && len(t[j].Parts) > 0 && t[j].Quote == t[0].Quote; j++ {
		typed = append(typed, t[j].Parts...)
		ends = append(ends, len(typed))
	}
	hits := x.namingHits(typed)
	if first := summarize(hits, ends[0]); ends[0] > 1 && first.Exact.Is(Name) {
		ends = ends[:1] // "pipe-b" is a complete name, whatever number follows
	}
	for k := len(ends) - 1; k >= 0; k-- {
		if term := summarize(hits, ends[k]); term.Any != 0 {
			term.Tokens = k + 1
			return term
		}
	}
	return x.compound(t[0].Parts)
}

// namingHits leaves out titles, which are prose: any word of a message may be in one.
func (x *Index) namingHits(typed []string) []labelHit {
	return slices.DeleteFunc(x.labelHits(typed), func(h labelHit) bool { return h.Field == Title })
}

// compound looks up a token made of several labels, such as "billing-reviewer".
// The term has the fields of the last one.
func (x *Index) compound(typed []string) (term Term) {
	for len(typed) > 0 {
		hits, longest := x.namingHits(typed), 0
		for _, h := range hits {
			longest = max(longest, int(h.Words))
		}
		if longest == 0 {
			return Term{}
		}
		term, typed = summarize(hits, longest), typed[longest:]
	}
	term.Tokens, term.Exact = 1, 0
	return term
}

func summarize(hits []labelHit, length int) (term Term) {
	for _, h := range hits {
		if int(h.Words) != length {
			continue
		}
		term.Any |= h.Field
		// The last word of a role is a role: a code-reviewer is a reviewer.
		covers := h.Extent == Whole || h.Tail && (h.Field == Role || h.Extent == Segment)
		if covers && h.Closeness != words.Inflected {
			term.Whole |= h.Field
		}
		if covers && h.Closeness == words.Exact {
			term.Exact |= h.Field
		}
	}
	return term
}
