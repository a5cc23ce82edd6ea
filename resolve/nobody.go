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

// This file explains why a description matches no agent.

const onlyCaller = "that fits only you, the caller"

// unknownWord returns the first word that matches no agent at all, or nil.
func (res *resolver) unknownWord(t evidence.Table) *description.Word {
	for k := range t.Words {
		if res.unknown(t, k) {
			return &t.Words[k]
		}
	}
	return nil
}

func (res *resolver) unknown(t evidence.Table, k int) bool {
	return !labels.IsState(t.Words[k].Text) && len(res.where(func(i int) bool { return t.Of(i)[k].Field != 0 })) == 0
}

func (res *resolver) whyNobody(d *decision, t evidence.Table, offline int) string {
	switch word := res.unknownWord(t); {
	case len(res.agents) == 0:
		return "there are no agents"
	case word != nil:
		return fmt.Sprintf("%q fits nobody", word.Token)
	case offline > 0:
		return "all who fit are offline, and a group leaves those out"
	case len(d.removed) > 0:
		return "all who fit were left out by the phrase"
	case len(res.where(func(i int) bool { return t.Misses(i) == 0 })) > 0:
		return onlyCaller
	}
	return "nobody fits all the words"
}

// nearest returns the few agents with the fewest unmatched words. Each must match at least one word.
func (res *resolver) nearest(d decision) []int {
	const most = 3
	if len(d.tables) == 0 {
		return nil
	}
	t := d.tables[0]
	near := res.where(func(i int) bool { return t.Misses(i) < len(t.Words) && !res.isCaller(i) })
	slices.SortStableFunc(near, func(a, b int) int { return t.Misses(a) - t.Misses(b) })
	return near[:min(len(near), most)]
}

// unknownMachine returns the word after "on" or "@", or next to "machine", if it matches no agent.
func (res *resolver) unknownMachine(d decision) string {
	for _, t := range d.tables {
		for k, word := range t.Words {
			if !res.unknown(t, k) || word.Text == "" || strings.Contains(word.Token, "/") || words.IsNumber(word.Token) {
				continue
			}
			if word.NamedField == labels.Machine || word.NamedField == 0 && word.PreferredFields.Is(labels.Machine) {
				return word.Token
			}
		}
	}
	return ""
}
