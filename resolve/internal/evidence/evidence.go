// Package evidence says, for each agent and each word of a description, which
// field the word fits and how well. It adds nothing up across words: one agent
// beats another only by fitting every word at least as well, and one better.
package evidence

import (
	"slices"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A Matcher holds a directory and its caller.
type Matcher struct {
	Index  *labels.Index
	Caller func(labels.Field) string
}

// A Fit is how one word fits one agent. The zero Fit means that it does not.
type Fit struct {
	Field     labels.Field
	Extent    labels.Extent
	Closeness words.Closeness
	// Precedence orders equally good fits: 2 for a name or the field that a noun
	// beside the word names, 1 for any other label of several words.
	Precedence uint8
	// Continues is set when the word is in the same label as the one before.
	Continues bool
}

// A Table holds the fits of one choice.
type Table struct {
	Words []description.Word
	fits  []Fit // by agent, then by word
}

// Of gives one agent's fit for each word.
func (t Table) Of(agent int) []Fit { return t.fits[agent*len(t.Words):][:len(t.Words)] }

// Misses counts the words that an agent does not fit.
func (t Table) Misses(agent int) (n int) {
	for _, fit := range t.Of(agent) {
		if fit.Field == 0 {
			n++
		}
	}
	return n
}

// Match fits a choice to every agent.
func (w Matcher) Match(c description.Alternative) Table {
	var t Table
	for _, q := range c.Qualifiers {
		t.Words = append(t.Words, q.Words...)
	}
	t.fits = make([]Fit, w.Index.Agents*len(t.Words))
	offset := 0
	for _, q := range c.Qualifiers {
		steps := w.cover(q, c.All)
		for agent := range w.Index.Agents {
			row := t.Of(agent)[offset:]
			for i := 0; i < len(q.Words); {
				s := steps[i*w.Index.Agents+agent]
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

// A step is the best way for one agent to cover a qualifier from some word on.
type step struct {
	score int32
	fit   Fit
	words uint8
}

// cover finds each agent's best reading of a run of words, from the last word
// back: "billing review" may be one window, or a project and a role.
func (w Matcher) cover(q description.Qualifier, group bool) []step {
	const miss = -1 << 16
	agents := w.Index.Agents
	steps := make([]step, (len(q.Words)+1)*agents)
	nextRole := len(q.Words)
	for i := len(q.Words) - 1; i >= 0; i-- {
		row := steps[i*agents:][:agents]
		for agent := range row {
			row[agent] = step{score: miss + steps[(i+1)*agents+agent].score, words: 1}
		}
		hits := w.readings(q, i)
		if isRole(hits) {
			nextRole = i
		}
		for _, h := range hits {
			end := i + int(h.Words)
			fit := Fit{Field: h.Field, Extent: h.Extent, Closeness: h.Closeness}
			if h.Field == labels.Title {
				fit.Closeness = words.Typo // so that any other fit beats it
			} else if !group || h.Field == q.Words[end-1].NamedField {
				fit.Precedence = precedence(q, i, h, nextRole < end)
			}
			// The one point for length makes a single label win over two as good.
			worth := int32(h.Words)*(fit.score()+1) - 1 + steps[end*agents+int(h.Agent)].score
			if worth > row[h.Agent].score {
				row[h.Agent] = step{worth, fit, h.Words}
			}
		}
	}
	return steps
}

// precedence says how soon a reading comes to mind. A name is first; and "ops
// desk" is the window ops-desk before it is session ops on machine desk. Words
// that hold a role are as likely to mean the role: "the reviewer", "shop builder".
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

// score orders one agent's readings of the same word. It never compares agents.
func (f Fit) score() int32 {
	const perExtent, perCloseness, perPrecedence = 1024, 256, 64
	return int32(f.Extent)*perExtent + int32(f.Closeness)*perCloseness + int32(f.Precedence)*perPrecedence
}

// compare gives 1 if f is the better fit, -1 if g is, and 0 if they are equal
// or each is better in one way, as a loose whole and an exact part are.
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

// Beats reports whether a fits no word worse than b, and gives the first that it fits better.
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

// Best keeps those of the agents that no other of them beats.
func (t Table) Best(agents []int) []int {
	var front []int // one agent for each way of fitting that is unbeaten so far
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
