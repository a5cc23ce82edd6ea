package labels

import (
	"strings"

	"panetalk/resolve/internal/words"
)

// Extent says how much of a label the typed words cover. More is better.
type Extent uint8

// The extents.
const (
	Topic   Extent = iota + 1 // any words of a title
	Part                      // "billing" in billing-export
	Segment                   // "cart" in feat/cart; "src" in ~/src/shop
	Whole                     // all of it; for a folder, its last path elements
)

// A Hit is one way in which the typed words match one agent's label. Words says how many of them, from the first, it uses.
type Hit struct {
	Agent     int32
	Field     Field
	Words     uint8
	Extent    Extent
	Closeness words.Closeness
	Head      bool // it covers the label's first word
	Tail      bool // it covers the label's last word
}

// IsExact reports whether the words match the whole label exactly.
func (h Hit) IsExact() bool { return h.Extent == Whole && h.Closeness == words.Exact }

// Hits finds every way in which a prefix of typed matches a label.
func (x *Index) Hits(typed []string) (hits []Hit) {
	for _, hit := range x.labelHits(typed) {
		for at := x.labels[hit.label].holder; at >= 0; at = x.holders[at].next {
			hit.Agent = x.holders[at].agent
			hits = append(hits, hit.Hit)
		}
	}
	return hits
}

type labelHit struct {
	Hit
	label int32
}

// labelHits returns the hits by label, not repeated for each agent that has the label.
func (x *Index) labelHits(typed []string) (hits []labelHit) {
	if len(typed) == 0 {
		return nil
	}
	for _, s := range x.occurrencesOf(typed[0]).starts {
		l := x.labels[s.label]
		if l.field == State {
			hits = append(hits, labelHit{Hit{0, State, 1, Whole, words.Exact, true, true}, s.label})
			continue
		}
		label, closeness := x.wordsOf(l), words.Exact
		for i, j := 0, int(s.word); i < len(typed) && j < len(label); {
			di, dj, c := x.align(typed[i:], label[j:], l.field)
			if c == words.Different {
				break
			}
			i, j, closeness = i+di, j+dj, min(closeness, c)
			hit := Hit{0, l.field, uint8(i), x.extent(l, int(s.word), j), closeness, s.word == 0, j == len(label)}
			if hit.Extent == Whole || standsForLabel(l.field, label[s.word:j]) {
				hits = append(hits, labelHit{hit, s.label})
			}
		}
	}
	return hits
}

// standsForLabel reports whether part of a label is enough to identify it.
// The "2" of lane-2 is not; the "1482" of pr-1482 is.
func standsForLabel(field Field, piece []string) bool {
	if field.Is(Coordinates | Pane) {
		return field == Pane && len(piece) == 2 // herdr's "w2" or "p1"
	}
	return len(piece) > 1 || len(piece[0]) > 2 || len(piece[0]) == 2 && !words.IsNumber(piece[0])
}

// align matches the next typed word to the label's next word, and returns how many words of each
// it used: one word may be written as several ("build box", buildbox).
func (x *Index) align(typed, label []string, field Field) (took, covered int, c words.Closeness) {
	if n := spelling(typed[0], label); n > 0 {
		return 1, n, words.Exact
	}
	if n := spelling(label[0], typed); n > 0 {
		return n, 1, words.Exact
	}
	c = words.Compare(typed[0], label[0])
	switch {
	case c == words.Plural && field == Role:
		c = words.Exact // "the workers" names the role just as "the worker" does
	case c == words.Typo && field == Title:
		c = words.Different // prose has too many words that are one letter apart
	case c == words.Typo && x.occurrencesOf(typed[0]).exact:
		c = words.Different // not a typo: some label has exactly that word
	case c == words.Inflected && field.Is(Machine|Harness|Mux):
		c = words.Different // a proper name has no other word forms
	case c == words.Inflected && field.Is(Project|Folder|Branch) && words.HasDoerSuffix(typed[0]):
		c = words.Different // "the designer" is a role, not any agent in the project "design"
	}
	return 1, 1, c
}

// spelling returns how many of the pieces, concatenated, spell word, or 0 if they do not.
func spelling(word string, pieces []string) int {
	for i, piece := range pieces {
		rest, ok := strings.CutPrefix(word, piece)
		if !ok || i > 0 && words.IsNumber(piece) {
			return 0
		}
		word = rest
		if word == "" {
			return i + 1
		}
	}
	return 0
}

func (x *Index) extent(l label, from, to int) Extent {
	if l.field == Title {
		return Topic
	}
	if from == 0 && to == int(l.length) {
		return Whole
	}
	if !l.field.Is(Branch | Folder | Project) {
		return Part
	}
	var scratch [16]string
	begins, ends, n := from == 0, false, 0
	for segment := range strings.SplitSeq(x.Value(int(x.holders[l.holder].agent), l.field), "/") {
		n += len(words.Split(scratch[:0], segment))
		begins, ends = begins || n == from, ends || n == to
	}
	switch {
	case !begins || !ends:
		return Part
	case l.field != Branch && to == int(l.length):
		return Whole
	}
	return Segment
}
