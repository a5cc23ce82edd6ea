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

// This file finds the agents that an unsure sentence speaks of, in any language.

type mention struct {
	words     string
	agents    []int
	ambiguous bool
}

// mostMentions bounds the descriptions that are judged in one text.
const mostMentions = 200

// mentions gives the likely recipient, if there is one, and every other description that fits somebody.
// A piece of a label, or a project that several share, may be an ordinary word. It counts only beside
// a plainer mention, so that the candidates do not leave out the agent who was meant.
func (w *resolver) mentions(phrase string, t words.Text, recipient decision) []mention {
	plain := w.mentioned(recipient)
	var weak []mention
	seen := map[string]bool{recipient.said: true}
	for i := 0; i < len(t) && len(seen) < mostMentions; i++ {
		s := description.Find(t, w.Index, i)
		if s.End == i {
			continue
		}
		o := decision{outcome: None}
		said := phrase[t[i].Start:t[s.End-1].End]
		if seen[said] {
			i = s.End - 1
			continue
		}
		if s.NamesAgent || !s.HasUnknownWord {
			seen[said], o = true, w.decideRecipient(phrase, t[i:s.End], nil)
		}
		called := w.Index.Term(t, i).Whole.Is(description.NameLike &^ (labels.Machine | labels.Project))
		switch {
		case o.outcome == None && called: // what follows is not a description: "codex on Monday"
			end := i + w.Index.Term(t, i).Tokens
			plain = append(plain, w.mentioned(w.decideRecipient(phrase, t[i:end], nil))...)
		case o.outcome == None, len(o.tables[0].Words) == 0 && !o.Group && !o.NeedsCaller:
			continue
		case s.NamesAgent && (o.outcome == Match || called || s.HasDeterminer && (s.End > i+2 || o.Group || w.hasRole(o))):
			plain, i = append(plain, w.mentioned(o)...), s.End-1
		default:
			if i = s.End - 1; o.outcome == Match {
				weak = append(weak, w.mentioned(o)...)
			}
		}
	}
	plain = append(plain, w.unspacedMentions(t)...)
	if len(plain) == 0 {
		return nil
	}
	return append(plain, weak...)
}

// hasRole reports whether an order speaks of its agents by role, name or harness.
func (w *resolver) hasRole(o decision) bool {
	return slices.ContainsFunc(o.tables[0].Of(o.agents[0]), func(f evidence.Fit) bool {
		return f.Field.Is(labels.Role | labels.Name | labels.Harness)
	})
}

// mentioned gives a mention for each side of an order's "A and B".
func (w *resolver) mentioned(o decision) (list []mention) {
	if o.outcome == None || o.outcome == "" {
		return nil
	}
	for k, t := range o.tables {
		agents := t.Best(slices.DeleteFunc(slices.Clone(o.agents), func(i int) bool { return t.Misses(i) > 0 }))
		said := o.said
		if len(o.tables) > 1 {
			var typed []string
			for _, word := range t.Words {
				typed = append(typed, word.Token)
			}
			said = strings.Join(slices.Compact(typed), " ")
		}
		list = append(list, mention{said, agents, len(agents) > 1 && !o.Wanted[k].All})
	}
	return list
}

// unspacedMentions finds labels inside the text of a script that does not part its words with spaces.
func (w *resolver) unspacedMentions(t words.Text) (list []mention) {
	var text strings.Builder
	for i, token := range t {
		if token.Unspaced() && w.Index.Term(t, i).Exact == 0 {
			text.WriteString(token.Key + " ")
		}
	}
	holders := map[string][]int{}
	for i := 0; text.Len() > 0 && i < len(w.agents); i++ {
		for _, field := range []labels.Field{labels.Name, labels.Role, labels.Harness, labels.WindowName, labels.Project} {
			label := words.Fold(w.value(i, field))
			if len(label) > 1 && !w.isCaller(i) && strings.Contains(text.String(), label) && !slices.Contains(holders[label], i) {
				holders[label] = append(holders[label], i)
			}
		}
	}
	for _, label := range slices.Sorted(maps.Keys(holders)) {
		agents := w.liveFirst(holders[label])
		list = append(list, mention{label, agents, len(agents) > 1})
	}
	return list
}
