package relay

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"panetalk/internal/textutil"
)

// Patterns, compiled on use since every command links this package.
const (
	// clauseEnd ends the words that say whether a signal holds. What follows is the reason.
	clauseEnd = `[,;.!(—–]| - `
	// denial matches a whole clause that says no: "no", "not yet", "none needed so far".
	denial = `^(still |is |currently )?(no|nope|not|none|nothing|never|false|n a|0|❌|✗|✘|unnecessary)` +
		`( (yet|needed|required|necessary|reached|set|so|far|for|right|now|at|this|the|all|time|point|moment|leg|currently|anymore|longer))*$`
	// doubt anywhere in the clause keeps work from counting as complete.
	doubt = `\b(not|cannot|\w+n t|never|yet|false|pending|todo|tbd|incomplete|unfinished|blocked|in progress|almost|` +
		`nearly|partly|partial(ly)?|maybe|soon|later|will|would|should|when|once|if|until|unless)\b|` +
		`^(after|only|still|withheld|nope|negative|no (because|as|since|but|still|due))\b|❌|✗|✘`
)

// stripMarkdown drops the Markdown with which a line may start.
func stripMarkdown(line string) string { return strings.TrimLeft(strings.TrimSpace(line), "#*_`>- \t") }

// signalled returns the first line of a status that starts with a signal, perhaps after "Status:",
// and does not deny it; or "". In the middle of a line, a signal is only being talked about.
//
// The intervention signal is negated only by a bare no, since "NEEDS-HUMAN: not sure which schema" does call for a person.
// The completion signal is negated by any doubt: at worst one more leg runs.
func signalled(status, signal string, completion bool) string {
	for line := range strings.FieldsFuncSeq(status, func(r rune) bool { return r == '\n' || r == '\r' }) {
		start := stripMarkdown(line)
		label, value, labelled := strings.Cut(start, ":")
		if labelled && slices.Contains([]string{"status", "state"}, strings.ToLower(strings.Trim(label, "*_"))) {
			start = stripMarkdown(value)
		}
		rest, found := strings.CutPrefix(start, stripMarkdown(signal))
		next := []rune(rest + " ")[0]
		if !found || unicode.IsLetter(next) || unicode.IsDigit(next) {
			continue
		}
		clause := firstClause(rest)
		asked := strings.HasPrefix(strings.TrimLeft(rest, "*_` "), "?") && !strings.HasPrefix(clause, "yes")
		doubted := completion && (asked || regexp.MustCompile(doubt).MatchString(clause))
		if !doubted && !regexp.MustCompile(denial).MatchString(clause) {
			return textutil.Escape(fmt.Sprintf("%.500s", stripMarkdown(line)))
		}
	}
	return ""
}

// firstClause returns the first words that follow a signal, in lower case and without punctuation.
func firstClause(rest string) string {
	rest = strings.ReplaceAll(strings.ToLower(rest), " no:", " no,") // any other colon may only end a label
	for _, clause := range regexp.MustCompile(clauseEnd).Split(rest, -1) {
		words := strings.FieldsFunc(clause, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.So) })
		if len(words) > 0 {
			return strings.Join(words, " ")
		}
	}
	return ""
}
