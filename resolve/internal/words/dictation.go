package words

import "strconv"

// numberWordValue gives the value of a number word, or -1.
func numberWordValue(word string) int {
	if len(word) < 3 || len(word) > 9 {
		return -1
	}
	switch word[0] {
	case 'z', 'o', 't', 'f', 's', 'e', 'n':
	default:
		return -1
	}
	for i, name := range &numberNames {
		if name == word {
			return max(i, (i-18)*10)
		}
	}
	return -1
}

var numberNames = [...]string{
	"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
	"eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
	"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
}

// digits writes a number word in digits, and leaves any other word alone.
func digits(word string) string {
	if n := numberWordValue(word); n >= 0 {
		return strconv.Itoa(n)
	}
	return word
}

// IsNumber reports whether a word from [Split] is a number.
func IsNumber(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }

// readNumber reads a dictated number from the front of t, and says how many
// tokens it took. Groups are written one after the other, as people read out
// ticket numbers: "fourteen eighty two" is 1482.
func readNumber(t Text) (number string, n int) {
	value, room := 0, 0 // room is the limit on what may still be added to value
	for ; n < len(t) && n < 8 && (n == 0 || !t[n].NewLine); n++ {
		v, scale := numberWordValue(t[n].Key), scaleOf(t[n].Key)
		switch {
		case scale > 0 && n > 0:
			value, room = value-value%1000+value%1000*scale, scale
			continue
		case t[n].Key == "and" && room >= 100 && numberWordValue(t.Key(n+1)) > 0:
			continue
		case v < 0:
			return number + strconv.Itoa(value), n
		case v > 0 && v < room:
			value += v
		case n > 0:
			number, value = number+strconv.Itoa(value), v
		default:
			value = v
		}
		room = 0
		if v >= 20 {
			room = 10
		}
	}
	return number + strconv.Itoa(value), n
}

func scaleOf(word string) int {
	switch word {
	case "hundred":
		return 100
	case "thousand":
		return 1000
	}
	return 0
}

// dropHesitations merges "um" and its commas into the previous token, so that "the, uh, reviewer" is one
// phrase. They stay in a message, because that is copied from the original text.
func dropHesitations(t Text) Text {
	const noises, framed List = "um umm uh uhh uhm erm", "er ah eh hmm like you_know"
	const unfinished List = "the a an my our this that all every each both on in at for of to and or not tell ask let"
	out := t[:0]
	for i := 0; i < len(t); i++ {
		last := len(out) - 1
		comma := out.Key(last) == ","
		n := noises.MatchLen(t, i)
		if m := framed.MatchLen(t, i); comma && t.Key(i+m) == "," {
			n = max(n, m)
		}
		if n == 0 || last < 0 || t[i].NewLine || t[i].Quote != 0 || !comma && !out.IsWord(last) {
			out = append(out, t[i])
			continue
		}
		i += n - 1
		if t.Key(i+1) == "," {
			i++
		}
		if comma && (unfinished.Has(out.Key(last-1)) || out.Key(last-2) == "the") {
			out, last = out[:last], last-1
		}
		out[last].End, out[last].Hesitant = t[i].End, true
	}
	return out
}

// joinDictated makes one token of what dictation spreads over several:
// "twenty one", "feat slash cart", "two point four", "percent seven".
func joinDictated(t Text) Text {
	const symbols List = "slash dash hyphen underscore"
	const beforeNumbers List = "point dot colon"
	out := t[:0]
	for i := 0; i < len(t); i++ {
		token := t[i]
		if number, n := readNumber(t[i:]); n > 1 {
			token.Key, token.Parts, token.End = number, []string{number}, t[i+n-1].End
			i += n - 1
		}
		last, numeric := len(out)-1, len(token.Parts) > 0 && IsNumber(token.Parts[0])
		switch {
		case numeric && out.Key(last) == "percent":
			out[last].Parts = []string{"%"}
			out[last].absorb(token)
		case token.Kind == Word && out.IsWord(last-1) && len(out[last-1].Parts) < mostParts &&
			(symbols.Has(out.Key(last)) || numeric && beforeNumbers.Has(out.Key(last))):
			out = out[:last]
			out[last-1].absorb(token)
		default:
			out = append(out, token)
		}
	}
	return out
}

func (t *Token) absorb(next Token) {
	t.Key, t.Parts, t.End = t.Key+"-"+next.Key, append(t.Parts, next.Parts...), next.End
}
