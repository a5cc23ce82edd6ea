package words

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Closeness says how well a typed word matches a label's word. Higher is closer.
type Closeness uint8

// The degrees of closeness.
const (
	Different Closeness = iota
	Typo                // "biling" for billing
	Inflected           // "review" or "reviewing" for reviewer
	Plural              // "workers" for worker, and the reverse
	Exact
)

// shortestForgiven is the minimum length of a word in which a typo is tolerated. Shorter
// words are too often one letter from another word: "lead", "load".
const shortestForgiven = 6

// Compare says how close a typed word is to a label's word. Both come from [Split].
func Compare(typed, label string) Closeness {
	if typed == label {
		return Exact
	}
	if len(typed) < 2 || len(label) < 2 || IsNumber(typed) || IsNumber(label) {
		return Different
	}
	if typed[0] == label[0] && typed[1] == label[1] {
		if pluralOf(typed, label) || pluralOf(label, typed) {
			return Plural
		}
		if sameStem(american(typed), american(label)) || nounOf(typed, label) || nounOf(label, typed) {
			return Inflected
		}
	}
	if len(label) >= shortestForgiven && (oneTypo(typed, label) || oneTypo(strings.TrimSuffix(typed, "s"), label)) {
		return Typo
	}
	return Different
}

// nounOf reports whether a noun that changes its stem comes from the same verb
// as the other word: "submission" and submitter, "transcription" and transcriber.
func nounOf(noun, other string) bool {
	for _, change := range [...][2]string{{"ssion", "t"}, {"sion", "t"}, {"sion", "d"}, {"ption", "b"}, {"ption", "v"}, {"ption", ""}, {"ution", "v"}} {
		if stem, ok := strings.CutSuffix(noun, change[0]); ok && len(stem) > 2 && !unrelated.Has(noun) {
			if verb := stem + change[1]; other == verb || sameStem(verb, other) {
				return true
			}
		}
	}
	return false
}

// SoundsLike reports whether dictation may have written one word for the other: "codecs" and codex.
func SoundsLike(a, b string) bool {
	consonants := strings.NewReplacer("x", "ks", "ph", "f", "ck", "k", "c", "k", "q", "k", "z", "s",
		"a", "", "e", "", "i", "", "o", "", "u", "", "y", "", "w", "", "h", "")
	return a != "" && b != "" && a[0] == b[0] && consonants.Replace(a) == consonants.Replace(b)
}

// HasDoerSuffix reports whether a word ends in "er", "or" or "ist", as "reviewer" does.
func HasDoerSuffix(word string) bool {
	word = strings.TrimSuffix(word, "s")
	return strings.HasSuffix(word, "er") || strings.HasSuffix(word, "or") || strings.HasSuffix(word, "ist")
}

// american spells "localisation" and "optimiser" with a z.
func american(word string) string {
	if i := strings.LastIndex(word, "is"); i >= 4 && i+2 < len(word) && strings.IndexByte("aei", word[i+2]) >= 0 {
		return word[:i+1] + "z" + word[i+2:]
	}
	return word
}

func pluralOf(many, one string) bool {
	if stem, ok := strings.CutSuffix(many, "ies"); ok && strings.HasSuffix(one, "y") {
		return stem == one[:len(one)-1]
	}
	ending, ok := strings.CutPrefix(many, one)
	last := one[len(one)-1]
	return ok && (ending == "s" && last != 's' || ending == "es" && strings.IndexByte("sxzho", last) >= 0)
}

// endings are the suffixes that form related words from a stem: "testing", "tester", "deployment".
const endings List = `e es s y ies ied ier iers ying ed er ers or ors ing ings ion ions ment ments
	ist ists ian ians ant ants ance ence ure ures ate ates ated ating ator ators ation ations ication ications
	yst ysts ysis yses yze yse yzer yser yzing ysing ainer ainers ain aining enance
	tion tions ition itions al als ue ues ic ics ique ize izer izers izing ization`

// unrelated are words that only look like a stem with an ending.
const unrelated List = `author authors corner corners center former mission missions station stations minion
	version versions session sessions portion offer number mother master matter manner summer winter
	letter letters paper papers factor factory tailor mayor major minor error mirror outer inner
	comment comments moment payment department string strings ping thing spring ring king morning
	question questions notion option options feature features future story history party
	portal signal final general central terminal local global logic topic public position edition`

// sameStem reports whether two words are one stem with different endings.
func sameStem(a, b string) bool {
	const shortestStem, longestEnding = 3, 5
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	for n := shared; n >= max(shortestStem, shared-longestEnding); n-- {
		x, okX := ending(a, n)
		y, okY := ending(b, n)
		// A final "e" or "y" alone makes another word: "plan", "plane".
		if okX && okY && x != y && max(len(x), len(y)) > 1 {
			return !unrelated.Has(a) && !unrelated.Has(b)
		}
	}
	return false
}

// ending returns what follows the first n bytes of word, without a doubled consonant
// ("plan-n-er") or a plural "s", and whether that is a known ending.
func ending(word string, n int) (string, bool) {
	rest := word[n:]
	if len(rest) > 2 && rest[0] == word[n-1] && endings.Has(rest[1:]) {
		rest = rest[1:]
	}
	return strings.TrimSuffix(rest, "s"), rest == "" || endings.Has(rest)
}

// oneTypo reports whether one wrong, missing, extra or swapped letter turns typed into label.
func oneTypo(typed, label string) bool {
	if gap := len(typed) - len(label); gap > utf8.UTFMax || gap < -utf8.UTFMax {
		return false
	}
	if typed[0] != label[0] && typed[len(typed)-1] != label[len(label)-1] {
		return false // a typo leaves one end alone
	}
	a, b := []rune(typed), []rune(label)
	if len(b) < shortestForgiven {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(b) == 2 && slices.Equal(a, []rune{b[1], b[0]})
}
