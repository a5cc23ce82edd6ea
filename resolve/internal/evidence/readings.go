package evidence

import (
	"slices"
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// This file decides what a word may mean across the whole agent list, before any other word
// narrows the list. That prevents falling back to a worse match: in "api on laptop", api is
// the agent of that name even if only api-v2 is on laptop.

// readings returns the ways in which the words from i on may match an agent.
func (m Matcher) readings(q description.Qualifier, i int) []labels.Hit {
	if hits, special := m.byValue(q, i); special {
		return hits
	}
	typed := make([]string, 0, len(q.Words)-i)
	for _, word := range q.Words[i:] {
		typed = append(typed, word.Text)
	}
	hits := slices.DeleteFunc(m.Index.Hits(typed), func(h labels.Hit) bool { return !m.allowed(q, i, h) })
	if word := q.Words[i]; word.MayMatchTitle && word.AllowedFields.Is(labels.Pane) &&
		!slices.ContainsFunc(hits, func(h labels.Hit) bool { return h.Field != labels.Title }) {
		// With no session or window of that name, "the ios session" is "the ios agent".
		q.Words = slices.Clone(q.Words)
		for k := range q.Words {
			q.Words[k].AllowedFields = 0
		}
		hits = slices.DeleteFunc(m.Index.Hits(typed), func(h labels.Hit) bool { return !m.allowed(q, i, h) })
	}
	hits = pointedTo(q.Words[i].PreferredFields, hits)
	if q.Bare && i == 0 {
		hits = nameFirst(len(q.Words), hits)
	}
	return wholeFirst(m.Index, hits)
}

// byValue handles the words that are compared directly with a field's value: an address,
// a window, pane or session number, or the caller's own value.
func (m Matcher) byValue(q description.Qualifier, i int) (hits []labels.Hit, special bool) {
	word, field := q.Words[i], q.SameAsCaller
	var matches func(agent int) bool
	alone := words.IsNumber(word.Text) && !word.Joined && (i+1 == len(q.Words) || !q.Words[i+1].Joined) &&
		(i == 0 || q.Words[i-1].NamedField != word.NamedField)
	switch value := m.Index.Value; {
	case q.SameAsCaller != 0:
		matches = func(agent int) bool { return m.likeCaller(agent, q.SameAsCaller) }
	case word.AllowedFields == labels.Address:
		field, matches = labels.Address, func(agent int) bool { return m.Index.HasAddress(agent, word.Text) }
	case alone && word.NamedField == labels.WindowName:
		field, matches = labels.Window, func(agent int) bool { return value(agent, labels.Window) == word.Text }
	case alone && word.NamedField == labels.Pane:
		field, matches = labels.Pane, func(agent int) bool {
			pane := value(agent, labels.Pane)
			return pane == "%"+word.Text || strings.HasSuffix(pane, ":p"+word.Text)
		}
	case alone && word.NamedField == labels.Session:
		field, matches = labels.Session, func(agent int) bool {
			return value(agent, labels.Session) == word.Text || strings.HasPrefix(value(agent, labels.Pane), "w"+word.Text+":")
		}
	default:
		return nil, false
	}
	for agent := range m.Index.Agents {
		if matches(agent) {
			hits = append(hits, labels.Hit{Agent: int32(agent), Field: field, Words: 1, Extent: labels.Whole, Closeness: words.Exact})
		}
	}
	return hits, true
}

// likeCaller reports whether an agent shares a field with the caller. Sessions,
// windows and folders are the same only on the same machine.
func (m Matcher) likeCaller(agent int, field labels.Field) bool {
	const session = labels.Machine | labels.Mux | labels.Session
	fields := field
	switch field {
	case labels.Session:
		fields = session
	case labels.WindowName:
		field, fields = labels.Window, session|labels.Window
	case labels.Pane:
		fields |= session
	case labels.Folder:
		fields |= labels.Machine
	default:
	}
	for f := labels.Address; f <= labels.Window; f <<= 1 {
		if fields.Is(f) && m.Caller(f) != m.Index.Value(agent, f) {
			return false
		}
	}
	return m.Caller(field) != ""
}

// allowed reports whether the words around a hit allow it to match that field.
func (m Matcher) allowed(q description.Qualifier, i int, h labels.Hit) bool {
	end, first := i+int(h.Words), q.Words[i]
	if h.Field == labels.Title {
		return !slices.ContainsFunc(q.Words[i:end], func(word description.Word) bool {
			return !word.MayMatchTitle || word.AllowedFields != 0 && !word.AllowedFields.Is(labels.Pane)
		})
	}
	for _, word := range q.Words[i:end] {
		if word.AllowedFields != 0 && !word.AllowedFields.Is(h.Field) {
			return false
		}
	}
	splitsToken := first.Joined || end < len(q.Words) && q.Words[end].Joined
	value := m.Index.Value(int(h.Agent), h.Field)
	switch {
	case first.NamedField == labels.Name && h.Field != labels.Name:
		return m.Index.Value(int(h.Agent), labels.Name) == "" // an agent with no name is called by its window's name
	case strings.Contains(first.Token, ":"):
		return !splitsToken && h.Extent == labels.Whole && (h.Field.Is(labels.Coordinates|labels.Pane) || strings.Contains(value, ":"))
	case first.Token[0] == '/' || first.Token[0] == '~':
		rooted := h.Head || first.Token[0] == '~' && value[0] != '~'
		return !splitsToken && h.Field == labels.Folder && h.Extent != labels.Part && rooted && h.Closeness == words.Exact
	}
	// "billing-reviewer" may be two labels, but "api-v3" is not api and a piece of something.
	return !splitsToken || h.Extent == labels.Whole && !words.IsNumber(first.Text) && !strings.Contains(first.Token, "/")
}

// pointedTo prefers the fields that a preposition suggests, if any agent has the word in one of
// them: "on server" is the machine, even if an agent is named server.
func pointedTo(fields labels.Field, hits []labels.Hit) []labels.Hit {
	var best labels.Hit
	for _, h := range hits {
		if h.Field.Is(fields) && h.Extent != labels.Part {
			best.Words, best.Closeness = max(best.Words, h.Words), max(best.Closeness, h.Closeness)
		}
	}
	return slices.DeleteFunc(hits, func(h labels.Hit) bool {
		return !h.Field.Is(fields) && h.Words <= best.Words && h.Closeness <= best.Closeness
	})
}

// nameFirst treats words that stand alone as a name, if some agent has that name.
func nameFirst(length int, hits []labels.Hit) []labels.Hit {
	isName := func(h labels.Hit) bool { return h.Field == labels.Name && h.IsExact() && int(h.Words) == length }
	if !slices.ContainsFunc(hits, isName) {
		return hits
	}
	return slices.DeleteFunc(hits, func(h labels.Hit) bool {
		return !isName(h) && (!h.Field.Is(labels.Role|labels.Harness) || !h.IsExact() || int(h.Words) != length)
	})
}

// wholeFirst drops the partial and approximate matches of words that are exactly some agent's
// label: "api" is not api-v2, and "the deployer" is not a window "deploy".
func wholeFirst(x *labels.Index, hits []labels.Hit) []labels.Hit {
	var exact [256]labels.Field // by the number of words
	for _, h := range hits {
		if h.IsExact() {
			exact[h.Words] |= h.Field
		}
	}
	return slices.DeleteFunc(hits, func(h labels.Hit) bool {
		taken := exact[h.Words]
		switch {
		case h.Field == labels.Title:
			return taken.Is(labels.Identity)
		case h.Field == labels.Role && h.Tail:
			return false // a code-reviewer is a reviewer, and reviews
		case taken == labels.Role && x.Value(int(h.Agent), labels.Role) == "":
			return false // it has no role, so only its window says what it does
		case h.Extent == labels.Part:
			return taken.Is(labels.Identity | h.Field)
		}
		return h.Closeness != words.Exact && taken.Is(labels.Identity)
	})
}
