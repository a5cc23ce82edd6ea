// Package evidence matches a description of a recipient against agents. For each agent and each word, it
// says which field the word matches and how well. It does not sum scores across words: one agent beats
// another only by matching every word at least as well, and one word better.
package evidence

import (
	"slices"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A Matcher matches descriptions against an indexed agent list, for one caller.
type Matcher struct {
	Index  *labels.Index
	Caller func(labels.Field) string
}

// A Fit is how one word matches one agent. The zero Fit means no match.
type Fit struct {
	Field     labels.Field
	Extent    labels.Extent
	Closeness words.Closeness
	// Precedence ranks equally good matches: 2 for a name, or for the field named by a noun next to
	// the word ("branch cart"); 1 for any other label of several words.
	Precedence uint8
	// Continues is set when the word is in the same label as the one before.
	Continues bool
}

// A Table holds a Fit for each agent and each word of one alternative.
type Table struct {
	Words []description.Word
	fits  []Fit // by agent, then by word
}

// Of returns one agent's Fit for each word.
func (t Table) Of(agent int) []Fit { return t.fits[agent*len(t.Words):][:len(t.Words)] }

// Misses counts the words that an agent does not match.
func (t Table) Misses(agent int) (n int) {
	for _, fit := range t.Of(agent) {
		if fit.Field == 0 {
			n++
		}
	}
	return n
}

// Match matches one alternative against every agent.
func (m Matcher) Match(c description.Alternative) Table {
	var t Table
	for _, q := range c.Qualifiers {
		t.Words = append(t.Words, q.Words...)
	}
	t.fits = make([]Fit, m.Index.Agents*len(t.Words))
	offset := 0
	for _, q := range c.Qualifiers {
		steps := m.cover(q, c.All)
		for agent := range m.Index.Agents {
			row := t.Of(agent)[offset:]
			for i := 0; i < len(q.Words); {
				s := steps[i*m.Index.Agents+agent]
				for k := range int(s.words) {
					row[i+k] = s.fit
					row[i+k].Continues = k > 0
				}
				i += int(s.words)
			}
		}
		offset += len(q.Words)
	}
	return t
}

// A step is one agent's best match for a qualifier from some word on.
type step struct {
	score int32
	fit   Fit
	words uint8
}

// cover finds each agent's best interpretation of a qualifier, working back from its last
// word: "billing review" may be one window, or a project and a role.
func (m Matcher) cover(q description.Qualifier, group bool) []step {
	const miss = -1 << 16
	agents := m.Index.Agents
	steps := make([]step, (len(q.Words)+1)*agents)
	nextRole := len(q.Words)
	for i := len(q.Words) - 1; i >= 0; i-- {
		row := steps[i*agents:][:agents]
		for agent := range row {
			row[agent] = step{score: miss + steps[(i+1)*agents+agent].score, words: 1}
		}
		hits := m.readings(q, i)
		if isRole(hits) {
			nextRole = i
		}
		for _, h := range hits {
			end := i + int(h.Words)
			fit := Fit{Field: h.Field, Extent: h.Extent, Closeness: h.Closeness}
			if h.Field == labels.Title {
				fit.Closeness = words.Typo // so that any other match beats it
			} else if !group || h.Field == q.Words[end-1].NamedField {
				fit.Precedence = precedence(q, i, h, nextRole < end)
			}
			// Each label costs one point, so that one long label beats two equally good short ones.
			score := int32(h.Words)*(fit.score()+1) - 1 + steps[end*agents+int(h.Agent)].score
			if score > row[h.Agent].score {
				row[h.Agent] = step{score, fit, h.Words}
			}
		}
	}
	return steps
}

// precedence ranks a match by how likely it is to be meant. A name ranks highest, and "ops desk" is
// the window ops-desk before it is session ops on machine desk. Words that include a role are as
// likely to mean the role: "the reviewer", "shop builder".
func precedence(q description.Qualifier, i int, h labels.Hit, holdsRole bool) uint8 {
	name := h.Field == labels.Name && h.Extent == labels.Whole && h.Closeness != words.Inflected && q.Words[i].PreferredFields == 0
	switch {
	case h.Field == q.Words[i+int(h.Words)-1].NamedField, name && (q.Bare || !holdsRole || h.Words > 1):
		return 2
	case h.IsExact() && h.Words > 1 && !holdsRole && h.Field != labels.Coordinates:
		return 1
	}
	return 0
}

func isRole(hits []labels.Hit) bool {
	for _, h := range hits {
		if h.Field == labels.Role && h.IsExact() {
			return true
		}
	}
	return false
}

// score ranks one agent's matches for the same word. It is never used to compare agents.
func (f Fit) score() int32 {
	const perExtent, perCloseness, perPrecedence = 1024, 256, 64
	return int32(f.Extent)*perExtent + int32(f.Closeness)*perCloseness + int32(f.Precedence)*perPrecedence
}

// compare returns 1 if f is the better match, -1 if g is, and 0 if they are equal or each is better in one
// way, such as an approximate match of a whole label and an exact match of a part.
func (f Fit) compare(g Fit) int {
	better := f.Extent > g.Extent || f.Closeness > g.Closeness
	worse := f.Extent < g.Extent || f.Closeness < g.Closeness
	if !better && !worse {
		better, worse = f.Precedence > g.Precedence, f.Precedence < g.Precedence
	}
	switch {
	case better == worse:
		return 0
	case better:
		return 1
	}
	return -1
}

// Beats reports whether a matches every word at least as well as b and one better, and returns the first such word.
func Beats(a, b []Fit) (word int, ok bool) {
	word = -1
	for i := range a {
		switch c := a[i].compare(b[i]); {
		case c < 0, c == 0 && a[i].Extent != b[i].Extent: // each is better in one way
			return 0, false
		case c > 0 && word < 0:
			word = i
		}
	}
	return word, word >= 0
}

// Best returns those of the given agents that none of the others beats.
func (t Table) Best(agents []int) []int {
	var front []int // one agent for each distinct row of matches that is unbeaten so far
	for _, agent := range agents {
		if !t.beaten(agent, front) && !t.repeats(agent, front) {
			front = append(front, agent)
		}
	}
	var best []int
	for _, agent := range agents {
		if !t.beaten(agent, front) {
			best = append(best, agent)
		}
	}
	return best
}

func (t Table) beaten(agent int, by []int) bool {
	for _, other := range by {
		if _, ok := Beats(t.Of(other), t.Of(agent)); ok {
			return true
		}
	}
	return false
}

func (t Table) repeats(agent int, among []int) bool {
	return slices.ContainsFunc(among, func(other int) bool { return slices.Equal(t.Of(agent), t.Of(other)) })
}
