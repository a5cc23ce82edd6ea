package words

import "strings"

// A List is a word list: entries are separated by white space, and the words of one entry are
// joined by "_". Being a constant, it costs nothing at start-up.
type List string

// Has reports whether word is an entry.
func (l List) Has(word string) bool {
	for rest := l.find(word, 0); rest >= 0; rest = l.find(word, rest) {
		if l.ends(rest) {
			return true
		}
	}
	return false
}

// MatchLen gives the number of tokens in the longest entry that begins at token i, or 0.
func (l List) MatchLen(t Text, i int) int {
	longest := 0
	for rest := l.find(t.Key(i), 0); rest >= 0; rest = l.find(t.Key(i), rest) {
		n, at := 1, rest
		for !l.ends(at) && l[at] == '_' && t.IsWord(i+n) && strings.HasPrefix(string(l[at+1:]), t[i+n].Key) {
			at += 1 + len(t[i+n].Key)
			n++
		}
		if l.ends(at) {
			longest = max(longest, n)
		}
	}
	return longest
}

// Starts reports whether an entry begins at token i.
func (l List) Starts(t Text, i int) bool { return l.MatchLen(t, i) > 0 }

// Skip returns the first position from i on where no entry begins. It stops after more consecutive
// entries than real speech has, so that repetitive input stays cheap.
func (l List) Skip(t Text, i int) int {
	const most = 16
	for range most {
		n := l.MatchLen(t, i)
		if n == 0 {
			break
		}
		i += n
	}
	return i
}

// Within reports whether an entry begins at any of the tokens from..to.
func (l List) Within(t Text, from, to int) bool {
	for i := from; i < to; i++ {
		if l.Starts(t, i) {
			return true
		}
	}
	return false
}

// find looks for the next entry that starts with prefix, and returns the offset just after that prefix, or -1.
func (l List) find(prefix string, from int) int {
	if prefix == "" || strings.IndexByte(prefix, '_') >= 0 {
		return -1
	}
	for {
		i := strings.Index(string(l[from:]), prefix)
		if i < 0 {
			return -1
		}
		from += i
		if from == 0 || l[from-1] <= ' ' {
			return from + len(prefix)
		}
		from += len(prefix) // no entry begins inside a word
	}
}

func (l List) ends(at int) bool { return at == len(l) || l[at] <= ' ' }
