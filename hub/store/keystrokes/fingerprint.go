package keystrokes

import (
	"math/rand/v2"
	"strings"
)

const (
	longestPrefix = 200 // bytes of a text that its fingerprint covers
	distinctive   = 8   // text this long is not in a person's prompt by chance
	fullBits      = 32
	// weakBits is for text that may be a password: so many guesses match that the sum confirms none.
	weakBits = 12
)

// A Fingerprint recognises a text without holding it. White space is ignored, since harnesses rewrap it.
type Fingerprint struct {
	Length int    `json:"length"`
	Salt   uint64 `json:"salt"`
	Bits   int    `json:"bits"`
	Sum    uint64 `json:"sum"`
}

// Strong returns a fingerprint that can be searched for in a long prompt. It is for text that is meant for an agent.
func Strong(text string) Fingerprint { return newFingerprint(text, fullBits) }

// Weak returns a fingerprint that is only good for comparing with whole lines.
func Weak(text string) Fingerprint { return newFingerprint(text, weakBits) }

func newFingerprint(text string, bits int) Fingerprint {
	text = squeeze(text)
	f := Fingerprint{Length: len(text), Salt: rand.Uint64() | 1, Bits: min(bits, fullBits*len(text)/distinctive)}
	f.Sum = f.truncate(f.hash(text))
	return f
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// hash is a polynomial in the salt, so that it can be rolled along a prompt.
func (f Fingerprint) hash(text string) (sum uint64) {
	for i := range min(len(text), longestPrefix) {
		sum = sum*f.Salt + uint64(text[i])
	}
	return sum
}

func (f Fingerprint) truncate(sum uint64) uint64 { return sum * f.Salt >> max(0, 64-f.Bits) }

// Is reports whether this is the fingerprint of a text. That of no text matches nothing.
func (f Fingerprint) Is(text string) bool {
	text = squeeze(text)
	return f.Length > 0 && len(text) == f.Length && f.truncate(f.hash(text)) == f.Sum
}

// IsLineOf reports whether the text is a prompt, or a distinctive line of it.
func (f Fingerprint) IsLineOf(prompt string) bool {
	for line := range strings.Lines(prompt) {
		if f.Length >= distinctive && f.Is(line) {
			return true
		}
	}
	return f.Is(prompt)
}

// In reports whether a prompt holds the text. It is false unless the fingerprint is strong and the text distinctive.
func (f Fingerprint) In(prompt string) bool {
	prompt = squeeze(prompt)
	width := min(f.Length, longestPrefix)
	if f.Bits < fullBits || width < distinctive || len(prompt) < width {
		return false
	}
	weight := uint64(1) // of the byte that leaves the window
	for range width {
		weight *= f.Salt
	}
	sum := f.hash(prompt[:width])
	for end := width; f.truncate(sum) != f.Sum; end++ {
		if end == len(prompt) {
			return false
		}
		sum = sum*f.Salt + uint64(prompt[end]) - weight*uint64(prompt[end-width])
	}
	return true
}

// MatchesConcatenation reports whether a prompt is exactly the last few of some texts, in order.
func MatchesConcatenation(texts []Fingerprint, prompt string) bool {
	rest := squeeze(prompt)
	for i := len(texts) - 1; i >= 0; i-- {
		cut := len(rest) - texts[i].Length
		if cut < 0 || !texts[i].Is(rest[cut:]) {
			return false
		}
		rest = rest[:cut]
		if rest == "" {
			return true
		}
	}
	return false
}
