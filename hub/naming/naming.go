// Package naming generates ids and file names, and parses addresses.
package naming

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/url"
	"strings"
)

// Length is the number of characters in every token, which holds 60 bits.
const Length = 12

const alphabet = "0123456789abcdefghjkmnpqrstvwxyz" // no look-alike letters

// Random returns a new token.
func Random() string { return token(rand.Uint64()) }

// HashID returns the same token for the same parts. An id that is derived
// from its cause can be made twice but delivered only once. It is not secret.
func HashID(parts ...string) string {
	hash := fnv.New64a()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	// FNV leaves similar inputs with similar bits; SplitMix64's finisher spreads them.
	sum := hash.Sum64()
	sum = (sum ^ sum>>30) * 0xbf58476d1ce4e5b9
	sum = (sum ^ sum>>27) * 0x94d049bb133111eb
	return token(sum ^ sum>>31)
}

func token(bits uint64) string {
	var text [Length]byte
	for i := range text {
		text[i], bits = alphabet[bits&31], bits>>5
	}
	return string(text[:])
}

// IsID reports whether text is prefix followed by a token.
func IsID(prefix, text string) bool {
	rest, ok := strings.CutPrefix(text, prefix)
	return ok && len(rest) == Length && strings.Trim(rest, alphabet) == ""
}

// The kinds of address.
const (
	Agent  = "agent"
	Human  = "human"
	Script = "script"
	Tester = "tester"
	Hub    = "hub"
)

// Reserved reports whether no agent may have a word as its name or role.
func Reserved(word string) bool {
	word = strings.ToLower(strings.TrimSpace(word))
	return word == Human || word == Hub || word == Tester
}

// AgentEnvVar is the environment variable that holds an agent's address, for jobs whose process tree
// no longer leads to the agent. The process tree always takes precedence.
const AgentEnvVar = "PANETALK_AGENT"

// Kind returns an address's scheme, or "" if text is not an address.
func Kind(text string) string {
	switch kind, _, found := strings.Cut(text, "://"); kind {
	case Agent, Human, Script, Tester, Hub:
		if found {
			return kind
		}
	}
	return ""
}

// MailboxName names an address's mailbox, and is always a safe file name. The person
// has one mailbox under any user or machine name, and so do scripts.
func MailboxName(address string) string {
	if kind := Kind(address); kind != Agent && kind != "" {
		return kind
	}
	return Agent + "-" + FileName(strings.TrimPrefix(address, "agent://"))
}

// AgentAddress is the inverse of [MailboxName] for an agent.
func AgentAddress(mailboxName string) string {
	name := strings.ReplaceAll(strings.TrimPrefix(mailboxName, Agent+"-"), "_", "/")
	text, _ := url.PathUnescape(name) // FileName wrote the escapes
	return "agent://" + text
}

// FileName turns any text into a short file name that no other text gets,
// even where the file system ignores case.
func FileName(text string) string {
	var name strings.Builder
	for _, b := range []byte(text) {
		switch {
		case b >= 'a' && b <= 'z', b >= '0' && b <= '9', b == '-':
			name.WriteByte(b)
		case b == '/':
			name.WriteByte('_')
		default:
			fmt.Fprintf(&name, "%%%02x", b)
		}
	}
	if name.Len() == 0 || name.Len() > 100 {
		return "%" + HashID(text)
	}
	return name.String()
}
