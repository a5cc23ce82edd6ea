package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"panetalk/internal/textutil"
	"panetalk/resolve/internal/evidence"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// reasons keeps what Explain needs, so that the explanation is built only on demand.
type reasons struct {
	*resolver
	decision decision
	chosen   []int
	why      string
	compose  string
}

// Lists in an explanation stop at these lengths; Result.Candidates never does.
const mostChosen, mostOthers = 20, 5

// Explain says how the phrase was resolved, in human-readable lines: who was chosen, which words
// matched which field, which were ignored, and why the other agents were not chosen. Control
// characters from the phrase or the agent list are escaped.
// It reads the agent list given to [Phrase], which must not have changed since.
func (r Result) Explain() string {
	e := r.reasons
	if e == nil {
		return ""
	}
	lines := []string{r.headline()}
	for _, i := range e.chosen[:min(len(e.chosen), mostChosen)] {
		lines = append(lines, "  "+e.describe(i))
		lines = append(lines, e.evidenceFor(e.decision, i)...)
	}
	lines = append(lines, andMore(len(e.chosen)-mostChosen)...)
	if d := e.decision; d.said != "" {
		lines = append(lines, "recipient: "+strconv.Quote(d.said))
		if len(d.Ignored) > 0 {
			lines = append(lines, "ignored: "+strings.Join(d.Ignored, ", "))
		}
		lines = append(lines, e.others(d)...)
	}
	if r.Message != "" {
		lines = append(lines, "message: "+strconv.Quote(r.Message))
	}
	if r.Compose {
		lines = append(lines, "compose: "+e.compose+", so the sending agent's model writes the message")
	}
	if r.Handover {
		lines = append(lines, "handover: the work passes to the recipient")
	}
	if r.Draft {
		lines = append(lines, "draft: to be shown, not sent")
	}
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(textutil.Escape(line) + "\n")
	}
	return b.String()
}

func (r Result) headline() string {
	line := string(r.Outcome)
	if len(r.Candidates) > 1 {
		line += fmt.Sprintf(" of %d", len(r.Candidates))
	}
	if r.reasons.why != "" {
		line += ": " + r.reasons.why
	}
	return line
}

func (res *resolver) describe(i int) string {
	a := res.agents[i]
	parts := []string{a.Address, cmp.Or(a.Name, a.Role), a.String()}
	if a.offline() {
		parts = append(parts, "(offline)")
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "  ")
}

// evidenceFor says which words matched which of a chosen agent's fields.
func (e *reasons) evidenceFor(d decision, agent int) (lines []string) {
	k := slices.IndexFunc(d.tables, func(t evidence.Table) bool { return t.Misses(agent) == 0 })
	if k < 0 {
		return nil
	}
	t := d.tables[k]
	for word, fit := range t.Of(agent) {
		if !fit.Continues {
			lines = append(lines, fmt.Sprintf("    %q %s", typedAt(t, agent, word), e.fitting(agent, fit)))
		}
	}
	return lines
}

// typedAt returns the typed words, from the given one on, that match one label.
func typedAt(t evidence.Table, agent, word int) string {
	fits, said := t.Of(agent), cmp.Or(t.Words[word].Text, t.Words[word].Token)
	end := word + 1
	for ; end < len(fits) && fits[end].Continues; end++ {
		said += " " + t.Words[end].Text
	}
	oneToken := !t.Words[word].Joined && (end == len(fits) || !t.Words[end].Joined) && t.Words[end-1].Token == t.Words[word].Token
	if oneToken {
		return t.Words[word].Token
	}
	return said
}

func (res *resolver) fitting(agent int, fit evidence.Fit) string {
	relation := "is"
	if fit.Extent != labels.Whole {
		relation = "is part of"
	}
	if fit.Field == labels.Title {
		fit.Closeness = words.Exact
	}
	how := [...]string{words.Typo: " (a typo)", words.Inflected: " (another form)", words.Plural: " (but for a plural)", words.Exact: ""}
	return fmt.Sprintf("%s its %s %q%s", relation, fit.Field, res.agents[agent].value(fit.Field), how[fit.Closeness])
}

// others says why the agents that came closest were not chosen.
func (e *reasons) others(d decision) []string {
	if len(d.tables) == 0 {
		return nil
	}
	t := d.tables[0]
	losers := e.where(func(i int) bool {
		_, chosen := slices.BinarySearch(e.chosen, i)
		return !chosen && (t.Misses(i) < len(t.Words) || len(t.Words) == 0 && d.Anyone)
	})
	if len(losers) == 0 {
		return nil
	}
	slices.SortStableFunc(losers, func(a, b int) int { return t.Misses(a) - t.Misses(b) })
	lines := []string{"not chosen:"}
	if len(e.chosen) == 0 {
		lines[0] = "nearest:"
	}
	for _, i := range losers[:min(len(losers), mostOthers)] {
		lines = append(lines, "  "+e.describe(i), "    "+e.whyNot(d, i))
	}
	return append(lines, andMore(len(losers)-mostOthers)...)
}

func (e *reasons) whyNot(d decision, agent int) string {
	t := d.tables[0]
	var missed []string
	for word, fit := range t.Of(agent) {
		if fit.Field == 0 {
			missed = append(missed, strconv.Quote(t.Words[word].Token))
		}
	}
	switch {
	case len(missed) > 0:
		return "does not fit " + strings.Join(slices.Compact(missed), ", ")
	case e.isCaller(agent):
		return "is the caller"
	case slices.Contains(d.removed, agent):
		return "is left out by the phrase"
	}
	for _, winner := range d.agents {
		if word, beats := evidence.Beats(t.Of(winner), t.Of(agent)); beats {
			return fmt.Sprintf("fits less well: %q %s", t.Words[word].Token, e.fitting(agent, t.Of(agent)[word]))
		}
	}
	if e.agents[agent].offline() {
		return "is offline"
	}
	return "fits these words, but not the whole phrase"
}

func andMore(n int) []string {
	if n <= 0 {
		return nil
	}
	return []string{fmt.Sprintf("  and %d more", n)}
}
