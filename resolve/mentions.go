package resolve

import (
	"maps"
	"slices"
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/evidence"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// This file finds the agents that a sentence mentions, in any language, when the outcome is Unsure.

type mention struct {
	words     string
	agents    []int
	ambiguous bool
}

// mostMentions limits how many descriptions are resolved in one text.
const mostMentions = 200

// mentions returns the likely recipient, if there is one, and every other description that matches an agent.
// Part of a label, or a project that several agents share, may be just an ordinary word. Such a weak mention counts only
// if there is also a clear one, so that the candidates do not leave out the agent who was meant.
func (res *resolver) mentions(phrase string, t words.Text, recipient decision) []mention {
	plain := res.mentioned(recipient)
	var weak []mention
	seen := map[string]bool{recipient.said: true}
	for i := 0; i < len(t) && len(seen) < mostMentions; i++ {
		s := description.Find(t, res.Index, i)
		if s.End == i {
			continue
		}
		d := decision{outcome: None}
		said := phrase[t[i].Start:t[s.End-1].End]
		if seen[said] {
			i = s.End - 1
			continue
		}
		if s.NamesAgent || !s.HasUnknownWord {
			seen[said], d = true, res.decideRecipient(phrase, t[i:s.End], nil)
		}
		called := res.Index.Term(t, i).Whole.Is(description.NameLike &^ (labels.Machine | labels.Project))
		switch {
		case d.outcome == None && called: // what follows is not a description: "codex on Monday"
			end := i + res.Index.Term(t, i).Tokens
			plain = append(plain, res.mentioned(res.decideRecipient(phrase, t[i:end], nil))...)
		case d.outcome == None, len(d.tables[0].Words) == 0 && !d.Group && !d.NeedsCaller:
			continue
		case s.NamesAgent && (d.outcome == Match || called || s.HasDeterminer && (s.End > i+2 || d.Group || res.hasRole(d))):
			plain, i = append(plain, res.mentioned(d)...), s.End-1
		default:
			if i = s.End - 1; d.outcome == Match {
				weak = append(weak, res.mentioned(d)...)
			}
		}
	}
	plain = append(plain, res.unspacedMentions(t)...)
	if len(plain) == 0 {
		return nil
	}
	return append(plain, weak...)
}

// hasRole reports whether the description matched its agents by role, name or harness.
func (res *resolver) hasRole(d decision) bool {
	return slices.ContainsFunc(d.tables[0].Of(d.agents[0]), func(f evidence.Fit) bool {
		return f.Field.Is(labels.Role | labels.Name | labels.Harness)
	})
}

// mentioned returns one mention for each alternative of a description: two for "A and B".
func (res *resolver) mentioned(d decision) (list []mention) {
	if d.outcome == None || d.outcome == "" {
		return nil
	}
	for k, t := range d.tables {
		agents := t.Best(slices.DeleteFunc(slices.Clone(d.agents), func(i int) bool { return t.Misses(i) > 0 }))
		said := d.said
		if len(d.tables) > 1 {
			var typed []string
			for _, word := range t.Words {
				typed = append(typed, word.Token)
			}
			said = strings.Join(slices.Compact(typed), " ")
		}
		list = append(list, mention{said, agents, len(agents) > 1 && !d.Wanted[k].All})
	}
	return list
}

// unspacedMentions finds labels inside text in a script that has no spaces between words, such as Chinese.
func (res *resolver) unspacedMentions(t words.Text) (list []mention) {
	var text strings.Builder
	for i, token := range t {
		if token.Unspaced() && res.Index.Term(t, i).Exact == 0 {
			text.WriteString(token.Key + " ")
		}
	}
	holders := map[string][]int{}
	for i := 0; text.Len() > 0 && i < len(res.agents); i++ {
		for _, field := range []labels.Field{labels.Name, labels.Role, labels.Harness, labels.WindowName, labels.Project} {
			label := words.Fold(res.value(i, field))
			if len(label) > 1 && !res.isCaller(i) && strings.Contains(text.String(), label) && !slices.Contains(holders[label], i) {
				holders[label] = append(holders[label], i)
			}
		}
	}
	for _, label := range slices.Sorted(maps.Keys(holders)) {
		agents := res.liveFirst(holders[label])
		list = append(list, mention{label, agents, len(agents) > 1})
	}
	return list
}
