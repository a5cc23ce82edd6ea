package evidence

import (
	"slices"
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// This file decides what a word may mean, looking at the whole directory and
// before any other word narrows it. That order is what rules out a fallback:
// in "api on laptop", api is the agent of that name even if only api-v2 is on laptop.

// readings gives the ways in which the words from i on may fit somebody.
func (w Matcher) readings(q description.Qualifier, i int) []labels.Hit {
	if hits, special := w.byValue(q, i); special {
		return hits
	}
	typed := make([]string, 0, len(q.Words)-i)
	for _, word := range q.Words[i:] {
		typed = append(typed, word.Text)
	}
	hits := slices.DeleteFunc(w.Index.Hits(typed), func(h labels.Hit) bool { return !w.allowed(q, i, h) })
	if word := q.Words[i]; word.MayMatchTitle && word.AllowedFields.Is(labels.Pane) &&
		!slices.ContainsFunc(hits, func(h labels.Hit) bool { return h.Field != labels.Title }) {
		// With no session or window of that name, "the ios session" is "the ios agent".
		q.Words = slices.Clone(q.Words)
		for k := range q.Words {
			q.Words[k].AllowedFields = 0
		}
		hits = slices.DeleteFunc(w.Index.Hits(typed), func(h labels.Hit) bool { return !w.allowed(q, i, h) })
	}
	hits = pointedTo(q.Words[i].PreferredFields, hits)
	if q.Bare && i == 0 {
		hits = nameFirst(len(q.Words), hits)
	}
	return wholeFirst(w.Index, hits)
}

// byValue reads the words that are compared with a field as it stands: an
// address, a window's or pane's number, or the caller's own value.
func (w Matcher) byValue(q description.Qualifier, i int) (hits []labels.Hit, special bool) {
	word, field := q.Words[i], q.SameAsCaller
	var fits func(agent int) bool
	alone := words.IsNumber(word.Text) && !word.Joined && (i+1 == len(q.Words) || !q.Words[i+1].Joined) &&
		(i == 0 || q.Words[i-1].NamedField != word.NamedField)
	switch value := w.Index.Value; {
	case q.SameAsCaller != 0:
		fits = func(agent int) bool { return w.likeCaller(agent, q.SameAsCaller) }
	case word.AllowedFields == labels.Address:
		field, fits = labels.Address, func(agent int) bool { return w.Index.HasAddress(agent, word.Text) }
	case alone && word.NamedField == labels.WindowName:
		field, fits = labels.Window, func(agent int) bool { return value(agent, labels.Window) == word.Text }
	case alone && word.NamedField == labels.Pane:
		field, fits = labels.Pane, func(agent int) bool {
			pane := value(agent, labels.Pane)
			return pane == "%"+word.Text || strings.HasSuffix(pane, ":p"+word.Text)
		}
	case alone && word.NamedField == labels.Session:
		field, fits = labels.Session, func(agent int) bool {
			return value(agent, labels.Session) == word.Text || strings.HasPrefix(value(agent, labels.Pane), "w"+word.Text+":")
		}
	default:
		return nil, false
	}
	for agent := range w.Index.Agents {
		if fits(agent) {
			hits = append(hits, labels.Hit{Agent: int32(agent), Field: field, Words: 1, Extent: labels.Whole, Closeness: words.Exact})
		}
	}
	return hits, true
}

// likeCaller reports whether an agent shares a field with the caller. Sessions,
// windows and folders are the same only on the same machine.
func (w Matcher) likeCaller(agent int, field labels.Field) bool {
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
		if fields.Is(f) && w.Caller(f) != w.Index.Value(agent, f) {
			return false
		}
	}
	return w.Caller(field) != ""
}

// allowed applies what the words around a hit say about its field.
func (w Matcher) allowed(q description.Qualifier, i int, h labels.Hit) bool {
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
	value := w.Index.Value(int(h.Agent), h.Field)
	switch {
	case first.NamedField == labels.Name && h.Field != labels.Name:
		return w.Index.Value(int(h.Agent), labels.Name) == "" // a nameless agent goes by its window
	case strings.Contains(first.Token, ":"):
		return !splitsToken && h.Extent == labels.Whole && (h.Field.Is(labels.Coordinates|labels.Pane) || strings.Contains(value, ":"))
	case first.Token[0] == '/' || first.Token[0] == '~':
		rooted := h.Head || first.Token[0] == '~' && value[0] != '~'
		return !splitsToken && h.Field == labels.Folder && h.Extent != labels.Part && rooted && h.Closeness == words.Exact
	}
	// "billing-reviewer" may be two labels, but "api-v3" is not api and a piece of something.
	return !splitsToken || h.Extent == labels.Whole && !words.IsNumber(first.Text) && !strings.Contains(first.Token, "/")
}

// pointedTo keeps to a preposition's own fields, if anybody has the word there:
// "on server" is the machine, whoever is named server.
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

// nameFirst reads words that stand alone as a name, if they are anybody's.
func nameFirst(length int, hits []labels.Hit) []labels.Hit {
	isName := func(h labels.Hit) bool { return h.Field == labels.Name && h.IsExact() && int(h.Words) == length }
	if !slices.ContainsFunc(hits, isName) {
		return hits
	}
	return slices.DeleteFunc(hits, func(h labels.Hit) bool {
		return !isName(h) && (!h.Field.Is(labels.Role|labels.Harness) || !h.IsExact() || int(h.Words) != length)
	})
}

// wholeFirst drops the partial and loose readings of words that are, to the
// letter, somebody's label: "api" is not api-v2, "the deployer" not a window "deploy".
func wholeFirst(x *labels.Index, hits []labels.Hit) []labels.Hit {
	var sure [256]labels.Field // by the number of words
	for _, h := range hits {
		if h.IsExact() {
			sure[h.Words] |= h.Field
		}
	}
	return slices.DeleteFunc(hits, func(h labels.Hit) bool {
		taken := sure[h.Words]
		switch {
		case h.Field == labels.Title:
			return taken.Is(labels.Identity)
		case h.Field == labels.Role && h.Tail:
			return false // a code-reviewer is a reviewer, and reviews
		case taken == labels.Role && x.Value(int(h.Agent), labels.Role) == "":
			return false // its window is all that says what it does
		case h.Extent == labels.Part:
			return taken.Is(labels.Identity | h.Field)
		}
		return h.Closeness != words.Exact && taken.Is(labels.Identity)
	})
}
