package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind says whether a token is a word or punctuation, and which sort of punctuation.
type Kind uint8

// The kinds of token.
const (
	End   Kind = iota // past either end of the text
	Word              // a run of characters between spaces and punctuation
	Pause             // a comma, bracket or dash
	Colon
	Stop // the end of a sentence, or a semicolon
)

// A Token is a word or a punctuation character, with its position in the original text.
type Token struct {
	Key        string   // normalized by [Fold], without quotes or a possessive ending
	Parts      []string // the words within it, as [Split] gives them
	Start, End int      // byte offsets; an opening quote mark belongs to the token
	Quote      int      // which quotation holds it, from 1; 0 outside any
	Kind       Kind
	Possessive bool
	NewLine    bool // it is the first on its line
	Hesitant   bool // an "um" follows, and is part of it
	Contracted bool // it is the second half of "don't" or "that's"
}

// Text is a phrase as tokens. Its methods accept any index, so that a parser can look ahead and behind freely.
type Text []Token

// At returns token i, or a token of kind End.
func (t Text) At(i int) Token {
	if i < 0 || i >= len(t) {
		return Token{}
	}
	return t[i]
}

// Key returns the key of token i, or "".
func (t Text) Key(i int) string { return t.At(i).Key }

// IsWord reports whether token i is a word.
func (t Text) IsWord(i int) bool { return t.At(i).Kind == Word }

// Read splits a phrase into tokens.
func Read(phrase string) Text {
	r := reader{src: phrase, opened: -1, text: make(Text, 0, len(phrase)/5+2)}
	for r.pos < len(phrase) {
		r.step()
	}
	return joinDictated(dropHesitations(r.text))
}

// Unquote removes the quotes around a whole text. Backticks stay, as they show that it is code.
func Unquote(text string) string {
	trimmed := strings.TrimSpace(text)
	first, opener := utf8.DecodeRuneInString(trimmed)
	last, closer := utf8.DecodeLastRuneInString(trimmed)
	if family := quoteFamily(first); family == 0 || family == '`' || family != quoteFamily(last) {
		return text
	}
	if t := Read(trimmed); len(t) == 0 || t[0].Quote == 0 || t[0].Quote != t[len(t)-1].Quote {
		return text
	}
	return trimmed[opener : len(trimmed)-closer]
}

// mostParts is the most words that a token is split into. A longer one cannot be a label, and is left unsplit.
const mostParts = 24

type reader struct {
	src     string
	pos     int
	text    Text
	newLine bool
	quotes  int  // quotations closed so far
	opened  int  // the first token of the open quotation, or -1
	closer  rune // its type of quote, as quoteFamily returns it
	lead    int  // bytes of opening quotes to include in the next token
}

func (r *reader) step() {
	c, size := utf8.DecodeRuneInString(r.src[r.pos:])
	if end := r.wordEnd(); end > r.pos {
		r.word(end)
		return
	}
	switch kind := markKind(c); {
	case quoteFamily(c) != 0:
		r.quote(quoteFamily(c), size)
	case c == '@' || c == '&':
		key := "@"
		if c == '&' {
			key = "and"
		}
		r.add(Token{Kind: Word, Key: key, Start: r.pos, End: r.pos + size})
	case kind != End:
		r.add(Token{Kind: kind, Key: string(c), Start: r.pos, End: r.pos + size})
	default:
		r.newLine, r.lead = r.newLine || c == '\n' || c == '\r', 0
	}
	r.pos += size
}

func (r *reader) add(t Token) {
	t.NewLine, t.Start = r.newLine && len(r.text) > 0, t.Start-r.lead
	r.newLine, r.lead = false, 0
	r.text = append(r.text, t)
}

func markKind(c rune) Kind {
	switch {
	case c == ':' || c == '：':
		return Colon
	case strings.ContainsRune(".!?;…。！？；", c):
		return Stop
	case strings.ContainsRune(",()[]{}-–—·|>→，、（）•", c):
		return Pause
	}
	return End
}

func quoteFamily(c rune) rune {
	switch {
	case strings.ContainsRune(`"“”„«»「」`, c):
		return '"'
	case strings.ContainsRune("'‘’", c):
		return '\''
	case c == '`':
		return c
	}
	return 0
}

// quote opens or closes a quotation. One that is never closed quotes nothing.
func (r *reader) quote(family rune, size int) {
	last := len(r.text) - 1
	attached := last >= 0 && r.text[last].End == r.pos
	switch {
	case r.opened >= 0 && r.closer == family && r.opened <= last:
		r.quotes++
		for i := r.opened; i <= last; i++ {
			r.text[i].Quote = r.quotes
		}
		r.text[last].End, r.opened = r.pos+size, -1
	case attached && r.text[last].Kind == Word: // "the workers' lead"
		r.text[last].End += size
		r.text[last].Possessive = family == '\''
	case r.opened < 0:
		r.opened, r.closer = last+1, family
		fallthrough
	default:
		r.lead += size
	}
}

// wordEnd finds the end of the word at the reader's position, if one is there.
// Punctuation inside it is part of it: "feat/cart", "~/src", "lab:1", "v2.4".
func (r *reader) wordEnd() int {
	rest, end := r.src[r.pos:], 0
	address := false
	for i, c := range rest {
		class := classify(c)
		switch {
		case class == suffix && (quoteFamily(c) != 0 || end == 0):
			if end == 0 && c != '#' {
				return r.pos
			}
		case class != separator:
			end = i + utf8.RuneLen(c)
		case c == ':' && end > 0 && strings.HasPrefix(rest[i:], "://"):
			address = true
		case c == ':' && end == i && end > 0 && coordinate(rest[i+1:]):
		case c == '@' && address, c == '/', c == '~', c == '_' && end > 0:
		case strings.ContainsRune("-.&‐‑", c) && i > 0 && (end == i || rest[i-1] == '/'):
		default:
			return r.pos + end
		}
		if end == 0 && i > 3 {
			break
		}
	}
	return r.pos + end
}

// coordinate reports whether s begins like the part after the colon of "lab:1" or "w2:p1".
func coordinate(s string) bool {
	return IsNumber(s) || len(s) > 1 && strings.IndexByte("pPtT", s[0]) >= 0 && IsNumber(s[1:])
}

func (r *reader) word(end int) {
	raw := r.src[r.pos:end]
	t := Token{Kind: Word, Key: Fold(raw), Start: r.pos, End: end}
	r.pos = end
	if first, second := expand(t.Key); second != "" {
		t.Key, t.Parts = first, []string{first}
		r.add(t)
		r.add(Token{Kind: Word, Key: second, Parts: []string{second}, Start: end, End: end, Contracted: true})
		return
	}
	t.Key, t.Possessive = strings.CutSuffix(t.Key, "'s")
	t.Parts = Split(nil, raw)
	if len(t.Parts) > mostParts {
		t.Parts = []string{t.Key}
	}
	r.add(t)
}

// expand splits a contraction such as "don't" into its two words, with or without its apostrophe.
func expand(key string) (first, second string) {
	const negated List = "do does did is are was were has have had should would could must need"
	const subjects List = "it that who what whoever whatever whichever which there here he she where how"
	bare := strings.ReplaceAll(key, "'", "")
	stem, ending, _ := strings.Cut(key, "'")
	switch verb, ok := strings.CutSuffix(bare, "nt"); {
	case ok && negated.Has(verb):
		return verb, "not"
	case bare == "cant" || bare == "cannot":
		return "can", "not"
	case bare == "wont":
		return "will", "not"
	case bare == "lets":
		return "let", "us"
	case ending == "s" && subjects.Has(stem), bare == "whos", bare == "thats", bare == "whats", bare == "whoevers":
		return bare[:len(bare)-1], "is"
	case bare == "im":
		return "i", "am"
	case bare == "ive":
		return "i", "have"
	}
	for _, pair := range [...][2]string{{"d", "would"}, {"ll", "will"}, {"ve", "have"}, {"re", "are"}} {
		if ending == pair[0] {
			return stem, pair[1]
		}
	}
	return key, ""
}

// literalMark goes before the key of a literal. No entry of a [List] has it.
const literalMark = "="

// MakeLiteral hides the token from every [List]. Its parts stay as they are.
func (t *Token) MakeLiteral() { t.Key = literalMark + t.Key }

// Spelling gives the token's key, whether or not it is a literal.
func (t Token) Spelling() string { return strings.TrimPrefix(t.Key, literalMark) }

// Unspaced reports whether the token is in a script that does not put spaces around a name, such as Chinese.
func (t Token) Unspaced() bool {
	return strings.ContainsFunc(t.Key, func(r rune) bool {
		return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	})
}

// IsNumber reports whether the token is one number, written or spoken.
func (t Token) IsNumber() bool { return len(t.Parts) == 1 && IsNumber(t.Parts[0]) }

// IsAddress reports whether the token has the form of an agent's address.
func (t Token) IsAddress() bool { return strings.Contains(t.Key, "://") }
