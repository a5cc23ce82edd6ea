package work

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"panetalk/internal/textutil"
)

const (
	maxTitle = 72  // characters
	gap      = "…" // stands for what was left out
)

// promptTitle is [RedactedTitle] for a prompt. A command of the harness, or a shell line, says nothing of the work.
func promptTitle(text string) string {
	words := textutil.OpeningWords(text)
	if len(words) == 0 || strings.ContainsAny(words[0][:1], "!$<") || strings.LastIndex(words[0], "/") == 0 {
		return ""
	}
	return RedactedTitle(text)
}

// saysEnough tells a new piece of work from "yes, go on", which leaves the title as it is.
func saysEnough(title string) bool {
	const fewestWords, fewestBytes = 2, 12
	words := slices.DeleteFunc(strings.FieldsFunc(strings.ToLower(title), notAlphanumeric), func(word string) bool {
		return hasWord("yes yeah yep no ok okay sure please thanks thank you go on ahead continue proceed do it that this try again "+
			"good great looks sounds fine lgtm and now the keep going carry", word)
	})
	unspaced := len(words) == 1 && len(words[0]) >= fewestBytes && len(words[0]) > utf8.RuneCountInString(words[0])
	return len(words) >= fewestWords || unspaced
}

// RedactedTitle returns the first words of a text, without anything that might be a secret.
//
// Secrets are not recognised by their formats. A word is kept only if it looks like
// language or a short name, and the title ends where a word announces a secret.
func RedactedTitle(text string) string {
	words := textutil.OpeningWords(text)
	wary := slices.ContainsFunc(words, func(word string) bool { return namesPassword(word) || namesKey(word) })
	at := func(i int) string {
		if i < 0 || i >= len(words) {
			return ""
		}
		return strings.ToLower(words[i])
	}
	var kept []string
	for i, word := range words {
		announces := announcesSecret(word, at(i+1))
		switch {
		case !isPlain(word), announces && !isBareWord(word), strings.HasPrefix(at(i-1), "-") && at(i-1) != "-",
			hasDigit(word) && (wary || hasDigit(at(i-1)) || hasDigit(at(i+1))), // a PIN, or a card's number in groups
			hasWord("is as for", at(i+1)) && slices.ContainsFunc([]string{at(i + 2), at(i + 3), at(i + 4)}, namesPassword):
			word = gap
		}
		if word != gap || len(kept) == 0 || kept[len(kept)-1] != gap {
			kept = append(kept, word)
		}
		if announces {
			break
		}
	}
	title := strings.Join(kept, " ")
	if !strings.ContainsFunc(title, unicode.IsLetter) {
		return ""
	}
	return textutil.OneLine(title, maxTitle)
}

// announcesSecret reports whether what follows a word may be a secret that looks like any other word.
func announcesSecret(word, next string) bool {
	if namesPassword(word) {
		const topics = "reset field form page hashing manager rotation validation policy check flow rules"
		return !isBareWord(word) || strings.HasSuffix(word, ":") || !hasWord(topics, strings.TrimFunc(next, notAlphanumeric))
	}
	return namesKey(word) && (strings.ContainsAny(word, ":=") || hasWord("is was to = : := =>", next) || word == strings.ToUpper(word) ||
		strings.IndexAny(next, "\"'`“‘") == 0)
}

func namesPassword(word string) bool {
	word = strings.ToLower(word)
	contains := func(part string) bool { return strings.Contains(word, part) }
	return slices.ContainsFunc(strings.Fields("passw passphrase passcode secret credential mnemonic kennwort contraseña "+
		"senha wachtwoord hasło парол 密码 密碼 密钥 パスワード 비밀번호"), contains) ||
		hasPart("pass passe pw pwd pin otp creds login seed bearer", word)
}

func namesKey(word string) bool {
	return hasPart("key keys apikey token auth authorization cookie code", strings.ToLower(word))
}

// isPlain reports whether a word looks like language, a short name or a path. Only ASCII is checked, since secrets are made of it.
func isPlain(word string) bool {
	const longestWord, longestPart, longestNumber, mostHyphens = 48, 16, 4, 2
	const longestShout, mostCapitals = 14, 3 // a longer word with more capitals is taken for random
	core := strings.TrimLeft(strings.TrimRight(word, ".,:;!?)]\"'`*"), "([\"'`*@#~")
	ascii := strings.FieldsFunc(core, func(r rune) bool { return r > unicode.MaxASCII })
	parts := strings.FieldsFunc(strings.Join(ascii, " "), notAlphanumeric)
	if strings.ContainsAny(core, "=:@$%^&*+!?#\\|<>{}") || (strings.HasPrefix(core, "-") && core != "-") ||
		len(strings.Join(ascii, "")) > longestWord || strings.Count(core, "-") > mostHyphens {
		return false
	}
	if letters := strings.Join(parts, ""); len(letters) > longestShout && countCapitals(letters) > mostCapitals {
		return false
	}
	if hasDigit(core) {
		return len(strings.Join(parts, "")) <= longestNumber // v2, utf8, 1.26, #481
	}
	return !slices.ContainsFunc(parts, func(part string) bool { return len(part) > longestPart || !isPronounceable(part) })
}

// isPronounceable passes words, acronyms and camelCase, and fails most random letters.
func isPronounceable(letters string) bool {
	const longestAcronym, mostConsonants, shortestHump = 6, 5, 3
	if letters == strings.ToUpper(letters) {
		return len(letters) <= longestAcronym
	}
	consonants, humps := 0, 1
	for i, r := range letters {
		consonants++
		if strings.ContainsRune("aeiouy", unicode.ToLower(r)) {
			consonants = 0
		}
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(rune(letters[i-1])) {
			humps, consonants = humps+1, min(consonants, 1)
		}
		if consonants > mostConsonants {
			return false
		}
	}
	return humps <= 2 || (humps <= 3 && len(letters) > humps*shortestHump)
}

// isBareWord reports whether a word has nothing attached to it, as "password=x" has.
func isBareWord(word string) bool {
	return !strings.ContainsFunc(strings.TrimFunc(word, notAlphanumeric), func(r rune) bool { return r > 0x2e7f || !unicode.IsLetter(r) })
}

func countCapitals(word string) (n int) {
	for _, r := range word {
		if unicode.IsUpper(r) {
			n++
		}
	}
	return n
}

func notAlphanumeric(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func hasDigit(word string) bool { return strings.ContainsAny(word, "0123456789") }

// hasWord reports whether a word is in a list of words with spaces between them.
func hasWord(list, word string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}

// hasPart reports whether a part of a word, such as "pass" in "db_pass", is in a list.
func hasPart(list, word string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(word, notAlphanumeric), func(part string) bool { return hasWord(list, part) })
}
