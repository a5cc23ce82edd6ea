package resolve

import (
	"fmt"
	"slices"
	"strings"

	"panetalk/resolve/internal/description"
	"panetalk/resolve/internal/evidence"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/sentence"
)

// mostOrders is how many of a sentence's orders are weighed. Two already tie.
const mostOrders = 8

// An order is one recipient of a sentence, judged.
type order struct {
	description.Description
	said    string           // its words as typed
	tables  []evidence.Table // one for each wanted choice
	removed []int            // who fits, but was negated
	agents  []int
	outcome Outcome
	why     string
}

// verbatim reads a phrase that was pasted from a roster: an address or a printed
// place. Such text may hold anything, so no grammar is applied to it.
func (w *world) verbatim(phrase string) *order {
	printed := strings.Contains(phrase, " · ")
	fits := w.where(func(i int) bool {
		a := w.agents[i]
		return a.Address == phrase || printed && strings.HasPrefix(phrase, a.Machine) && a.String() == phrase
	})
	if len(fits) == 0 {
		return nil
	}
	o := &order{said: phrase, agents: w.liveFirst(slices.DeleteFunc(fits, w.isCaller))}
	if o.settle(); o.outcome == Match {
		o.why = "that is its own address or place"
	}
	if o.outcome == None {
		o.why = onlyCaller
	}
	return o
}

func (w *world) judgeAll(phrase string, s sentence.Sentence) []order {
	var excluded []description.Choice
	for _, text := range s.Excluded {
		excluded = append(excluded, description.Read(text, w.Index).Wanted...)
	}
	var orders []order
	for _, text := range s.Recipients[:min(len(s.Recipients), mostOrders)] {
		o := order{Description: description.Read(text, w.Index), outcome: None}
		if len(text) > 0 {
			o.said = phrase[text[0].Start:text[len(text)-1].End]
		}
		w.judge(&o, excluded)
		orders = append(orders, o)
	}
	return orders
}

// judge decides one order. Whatever is unknown or unmet in it leaves it None.
func (w *world) judge(o *order, excluded []description.Choice) {
	for _, c := range o.Wanted {
		o.tables = append(o.tables, w.Weigh(c))
	}
	if o.why = w.objection(o); o.why != "" {
		return
	}
	unwanted := make([]evidence.Table, 0, len(o.Unwanted)+len(excluded))
	for k, c := range slices.Concat(o.Unwanted, excluded) {
		t := w.Weigh(c)
		// A slip in "except X" must not send to X. "Don't send it to X" may be about anyone else.
		if word := w.unknownWord(t); word != nil && (k < len(o.Unwanted) || w.namesWanted(o, t)) {
			o.why = fmt.Sprintf("%q is to be left out, but nobody here goes by it", word.Token)
			return
		}
		if len(t.Words) > 0 {
			unwanted = append(unwanted, t)
		}
	}
	unclear, offline := false, 0
	for k, t := range o.tables {
		fits := w.choose(o, t, unwanted)
		live := w.liveFirst(fits)
		if o.Wanted[k].All && !mentionsState(t, live) {
			live = slices.DeleteFunc(live, func(i int) bool { return w.agents[i].offline() })
		}
		if len(live) == 0 && (len(o.tables) == 1 || w.unknownWord(t) != nil || o.Group && !o.Wanted[k].All) {
			o.agents, o.why = nil, w.whyNobody(o, t, len(fits))
			return
		}
		unclear = unclear || len(live) > 1 && !o.Wanted[k].All
		o.agents, offline = append(o.agents, live...), offline+len(fits)-len(live)
	}
	slices.Sort(o.agents)
	if o.agents = slices.Compact(o.agents); !o.Group && len(w.liveFirst(o.agents)) > 1 {
		o.agents = w.liveFirst(o.agents)
	}
	if o.settle(); o.Group && !unclear {
		o.settleGroup(offline)
	}
}

// namesWanted reports whether an exclusion begins with the name or role of an agent that the order fits.
func (w *world) namesWanted(o *order, exclusion evidence.Table) bool {
	return len(w.where(func(i int) bool {
		first := exclusion.Of(i)[0]
		return first.Field.Is(labels.Name|labels.Role|labels.Address) && first.Extent == labels.Whole &&
			slices.ContainsFunc(o.tables, func(t evidence.Table) bool { return t.Misses(i) == 0 })
	})) > 0
}

// objection says why an order can fit nobody, whoever is in the directory.
func (w *world) objection(o *order) string {
	switch {
	case o.NeedsCaller && w.from == (Agent{}):
		return `words like "here", "this project" and "the other" need to know who is asking (--from)`
	case !o.Anyone && slices.ContainsFunc(o.tables, func(t evidence.Table) bool { return len(t.Words) == 0 }):
		return "the phrase does not say who is meant: add a name, a role or a place"
	}
	return ""
}

// choose gives the best fits of one choice, less the caller and the unwanted.
func (w *world) choose(o *order, t evidence.Table, unwanted []evidence.Table) []int {
	fits := w.where(func(i int) bool { return t.Misses(i) == 0 && !w.isCaller(i) })
	for _, u := range unwanted {
		named := u.Best(slices.DeleteFunc(slices.Clone(fits), func(i int) bool { return u.Misses(i) > 0 }))
		o.removed = append(o.removed, named...)
		fits = slices.DeleteFunc(fits, func(i int) bool { _, found := slices.BinarySearch(named, i); return found })
	}
	return t.Best(fits)
}

// liveFirst leaves out the offline agents, unless that leaves nobody.
func (w *world) liveFirst(agents []int) []int {
	live := slices.DeleteFunc(slices.Clone(agents), func(i int) bool { return w.agents[i].offline() })
	if len(live) == 0 {
		return slices.Clone(agents)
	}
	return live
}

func mentionsState(t evidence.Table, agents []int) bool {
	return len(agents) > 0 && slices.ContainsFunc(t.Of(agents[0]), func(f evidence.Fit) bool { return f.Field == labels.State })
}

func (o *order) settle() {
	switch len(o.agents) {
	case 0:
		o.outcome, o.why = None, "nobody fits all the words"
	case 1:
		o.outcome, o.why = Match, ""
	default:
		o.outcome, o.why = Tie, `several fit: add a word that tells them apart, or say "all"`
	}
}

// settleGroup holds a group to the number that the phrase gave. Members that are offline count towards it.
func (o *order) settleGroup(offline int) {
	switch n := len(o.agents); {
	case o.Count > 0 && n != o.Count && n+offline != o.Count:
		if o.why = fmt.Sprintf("the phrase says %d, and %d fit", o.Count, n); n < 2 {
			o.outcome, o.agents = None, nil
		}
	case n > 1:
		o.outcome, o.why = Group, ""
	}
}

// conclude joins a sentence's orders into its result.
func (w *world) conclude(s sentence.Sentence, orders []order) Result {
	r := Result{Outcome: None, Draft: s.Draft, Handover: s.Handover, Message: s.Message, Nearest: []Agent{}}
	r.Guess, r.Ambiguous = []Agent{}, []Mention{}
	r.reasons = &reasons{world: w, orders: orders, why: s.Nobody}
	var agents []int
	for k, o := range orders {
		if o.outcome == None {
			r.Outcome, r.reasons.why, agents = None, o.why, nil
			r.Nearest, r.UnknownMachine = w.list(w.nearest(o)), w.unknownMachine(o)
			break
		}
		if k == 0 {
			r.Outcome, r.reasons.why, agents = o.outcome, o.why, o.agents
		} else if !slices.Equal(agents, o.agents) {
			agents = slices.Compact(slices.Sorted(slices.Values(slices.Concat(agents, o.agents))))
			r.Outcome, r.reasons.why = Tie, "the sentence has more than one order: send them one at a time"
		}
	}
	r.Candidates, r.reasons.chosen = w.list(agents), agents
	return r
}
