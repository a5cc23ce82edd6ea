package resolve

import (
	"fmt"
	"slices"
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/evidence"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// This file says what went wrong when an order fits nobody.

const onlyCaller = "that fits only you, the caller"

// unknownWord gives the first word that fits no agent at all, or nil.
func (w *resolver) unknownWord(t evidence.Table) *description.Word {
	for k := range t.Words {
		if w.unknown(t, k) {
			return &t.Words[k]
		}
	}
	return nil
}

func (w *resolver) unknown(t evidence.Table, k int) bool {
	return !labels.IsState(t.Words[k].Text) && len(w.where(func(i int) bool { return t.Of(i)[k].Field != 0 })) == 0
}

func (w *resolver) whyNobody(o *decision, t evidence.Table, offline int) string {
	switch word := w.unknownWord(t); {
	case len(w.agents) == 0:
		return "the directory is empty"
	case word != nil:
		return fmt.Sprintf("%q fits nobody", word.Token)
	case offline > 0:
		return "all who fit are offline, and a group leaves those out"
	case len(o.removed) > 0:
		return "all who fit were left out by the phrase"
	case len(w.where(func(i int) bool { return t.Misses(i) == 0 })) > 0:
		return onlyCaller
	}
	return "nobody fits all the words"
}

// nearest gives the few agents that miss the fewest words, if they fit any.
func (w *resolver) nearest(o decision) []int {
	const most = 3
	if len(o.tables) == 0 {
		return nil
	}
	t := o.tables[0]
	near := w.where(func(i int) bool { return t.Misses(i) < len(t.Words) && !w.isCaller(i) })
	slices.SortStableFunc(near, func(a, b int) int { return t.Misses(a) - t.Misses(b) })
	return near[:min(len(near), most)]
}

// unknownMachine gives the word after "on" or "@", or beside "machine", if nobody has it.
func (w *resolver) unknownMachine(o decision) string {
	for _, t := range o.tables {
		for k, word := range t.Words {
			if !w.unknown(t, k) || word.Text == "" || strings.Contains(word.Token, "/") || words.IsNumber(word.Token) {
				continue
			}
			if word.NamedField == labels.Machine || word.NamedField == 0 && word.PreferredFields.Is(labels.Machine) {
				return word.Token
			}
		}
	}
	return ""
}
