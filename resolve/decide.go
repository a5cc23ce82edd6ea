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

// An decision is a description of a recipient, judged.
type decision struct {
	description.Description
	said    string           // its words as typed
	tables  []evidence.Table // one for each wanted choice
	removed []int            // who fits, but was negated
	agents  []int
	outcome Outcome
	why     string
}

// byAddressOrPlace reads a phrase that was pasted from a roster: an address or a printed
// place. Such text may hold anything, so no grammar is applied to it.
func (w *resolver) byAddressOrPlace(phrase string) *decision {
	printed := strings.Contains(phrase, " · ")
	fits := w.where(func(i int) bool {
		a := w.agents[i]
		return a.Address == phrase || printed && strings.HasPrefix(phrase, a.Machine) && a.String() == phrase
	})
	if len(fits) == 0 {
		return nil
	}
	o := &decision{said: phrase, agents: w.liveFirst(slices.DeleteFunc(fits, w.isCaller))}
	if o.setOutcome(); o.outcome == Match {
		o.why = "that is its own address or place"
	}
	if o.outcome == None {
		o.why = onlyCaller
	}
	return o
}

// decideRecipient judges the words that describe a recipient, less whom the excluded words describe.
func (w *resolver) decideRecipient(phrase string, recipient, excluded words.Text) decision {
	o := decision{Description: description.Read(recipient, w.Index), outcome: None}
	if len(recipient) > 0 {
		o.said = phrase[recipient[0].Start:recipient[len(recipient)-1].End]
	}
	if len(excluded) > 0 {
		o.Unwanted = append(o.Unwanted, description.Read(excluded, w.Index).Wanted...)
	}
	w.decide(&o)
	return o
}

// decide decides one order. Whatever is unknown or unmet in it leaves it None.
func (w *resolver) decide(o *decision) {
	for _, c := range o.Wanted {
		o.tables = append(o.tables, w.Match(c))
	}
	o.why = w.whyUnresolvable(o)
	if o.why != "" {
		return
	}
	unwanted := make([]evidence.Table, 0, len(o.Unwanted))
	for _, c := range o.Unwanted {
		t := w.Match(c)
		// A typo in "except X" must not send to X.
		if word := w.unknownWord(t); word != nil {
			o.why = fmt.Sprintf("%q is excluded, but matches no agent", word.Token)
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
	o.agents = slices.Compact(o.agents)
	if !o.Group && len(w.liveFirst(o.agents)) > 1 {
		o.agents = w.liveFirst(o.agents)
	}
	if o.setOutcome(); o.Group && !unclear {
		o.setGroupOutcome(offline)
	}
}

// whyUnresolvable says why an order can fit nobody, whoever is in the directory.
func (w *resolver) whyUnresolvable(o *decision) string {
	switch {
	case o.NeedsCaller && w.from.Address+w.from.Machine == "":
		return `words like "here", "this project" and "the other" need to know who is asking (--from)`
	case !o.Anyone && slices.ContainsFunc(o.tables, func(t evidence.Table) bool { return len(t.Words) == 0 }):
		return "the phrase does not say who is meant: add a name, a role or a place"
	}
	return ""
}

// choose gives the best fits of one choice, less the caller and the unwanted.
func (w *resolver) choose(o *decision, t evidence.Table, unwanted []evidence.Table) []int {
	fits := w.where(func(i int) bool { return t.Misses(i) == 0 && !w.isCaller(i) })
	for _, u := range unwanted {
		named := u.Best(slices.DeleteFunc(slices.Clone(fits), func(i int) bool { return u.Misses(i) > 0 }))
		o.removed = append(o.removed, named...)
		fits = slices.DeleteFunc(fits, func(i int) bool { _, found := slices.BinarySearch(named, i); return found })
	}
	return t.Best(fits)
}

// liveFirst leaves out the offline agents, unless that leaves nobody.
func (w *resolver) liveFirst(agents []int) []int {
	live := slices.DeleteFunc(slices.Clone(agents), func(i int) bool { return w.agents[i].offline() })
	if len(live) == 0 {
		return slices.Clone(agents)
	}
	return live
}

func mentionsState(t evidence.Table, agents []int) bool {
	return len(agents) > 0 && slices.ContainsFunc(t.Of(agents[0]), func(f evidence.Fit) bool { return f.Field == labels.State })
}

func (o *decision) setOutcome() {
	switch len(o.agents) {
	case 0:
		o.outcome, o.why = None, "nobody fits all the words"
	case 1:
		o.outcome, o.why = Match, ""
	default:
		o.outcome, o.why = Tie, `several fit: add a word that tells them apart, or say "all"`
	}
}

// setGroupOutcome holds a group to the number that the phrase gave. Members that are offline count towards it.
func (o *decision) setGroupOutcome(offline int) {
	switch n := len(o.agents); {
	case o.Count > 0 && n != o.Count && n+offline != o.Count:
		o.why = fmt.Sprintf("the phrase says %d, and %d fit", o.Count, n)
		if n < 2 {
			o.outcome, o.agents = None, nil
		}
	case n > 1:
		o.outcome, o.why = Group, ""
	}
}
