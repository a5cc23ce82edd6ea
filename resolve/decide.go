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

// A decision is a description of a recipient, with the agents that it resolved to.
type decision struct {
	description.Description
	said    string           // its words as typed
	tables  []evidence.Table // one for each alternative in Wanted
	removed []int            // agents that match, but that the phrase excludes
	agents  []int
	outcome Outcome
	why     string
}

// byAddressOrPlace resolves a phrase that was pasted from a roster: an address or a printed place.
// Such text may contain anything, so it is compared literally, not parsed.
func (res *resolver) byAddressOrPlace(phrase string) *decision {
	printed := strings.Contains(phrase, " · ")
	matches := res.where(func(i int) bool {
		a := res.agents[i]
		return a.Address == phrase || printed && strings.HasPrefix(phrase, a.Machine) && a.String() == phrase
	})
	if len(matches) == 0 {
		return nil
	}
	d := &decision{said: phrase, agents: res.liveFirst(slices.DeleteFunc(matches, res.isCaller))}
	if d.setOutcome(); d.outcome == Match {
		d.why = "that is its own address or place"
	}
	if d.outcome == None {
		d.why = onlyCaller
	}
	return d
}

// decideRecipient resolves the tokens in recipient, leaving out the agents that the tokens in excluded describe.
func (res *resolver) decideRecipient(phrase string, recipient, excluded words.Text) decision {
	d := decision{Description: description.Read(recipient, res.Index), outcome: None}
	if len(recipient) > 0 {
		d.said = phrase[recipient[0].Start:recipient[len(recipient)-1].End]
	}
	if len(excluded) > 0 {
		d.Unwanted = append(d.Unwanted, description.Read(excluded, res.Index).Wanted...)
	}
	res.decide(&d)
	return d
}

// decide fills in the agents and outcome of d. An unknown word or an unmet condition leaves the outcome None.
func (res *resolver) decide(d *decision) {
	for _, alt := range d.Wanted {
		d.tables = append(d.tables, res.Match(alt))
	}
	d.why = res.whyUnresolvable(d)
	if d.why != "" {
		return
	}
	unwanted := make([]evidence.Table, 0, len(d.Unwanted))
	for _, alt := range d.Unwanted {
		t := res.Match(alt)
		// A typo in "except X" must not send to X.
		if word := res.unknownWord(t); word != nil {
			d.why = fmt.Sprintf("%q is excluded, but matches no agent", word.Token)
			return
		}
		if len(t.Words) > 0 {
			unwanted = append(unwanted, t)
		}
	}
	unclear, offline := false, 0
	for k, t := range d.tables {
		matches := res.choose(d, t, unwanted)
		live := res.liveFirst(matches)
		if d.Wanted[k].All && !mentionsState(t, live) {
			live = slices.DeleteFunc(live, func(i int) bool { return res.agents[i].offline() })
		}
		if len(live) == 0 && (len(d.tables) == 1 || res.unknownWord(t) != nil || d.Group && !d.Wanted[k].All) {
			d.agents, d.why = nil, res.whyNobody(d, t, len(matches))
			return
		}
		unclear = unclear || len(live) > 1 && !d.Wanted[k].All
		d.agents, offline = append(d.agents, live...), offline+len(matches)-len(live)
	}
	slices.Sort(d.agents)
	d.agents = slices.Compact(d.agents)
	if !d.Group && len(res.liveFirst(d.agents)) > 1 {
		d.agents = res.liveFirst(d.agents)
	}
	if d.setOutcome(); d.Group && !unclear {
		d.setGroupOutcome(offline)
	}
}

// whyUnresolvable says why a description cannot be resolved against any agent list, or returns "".
func (res *resolver) whyUnresolvable(d *decision) string {
	switch {
	case d.NeedsCaller && res.from.Address+res.from.Machine == "":
		return `words like "here", "this project" and "the other" need to know who is asking (--from)`
	case !d.Anyone && slices.ContainsFunc(d.tables, func(t evidence.Table) bool { return len(t.Words) == 0 }):
		return "the phrase does not say who is meant: add a name, a role or a place"
	}
	return ""
}

// choose returns the best matches for one alternative, without the caller and the excluded agents.
func (res *resolver) choose(d *decision, t evidence.Table, unwanted []evidence.Table) []int {
	matches := res.where(func(i int) bool { return t.Misses(i) == 0 && !res.isCaller(i) })
	for _, u := range unwanted {
		named := u.Best(slices.DeleteFunc(slices.Clone(matches), func(i int) bool { return u.Misses(i) > 0 }))
		d.removed = append(d.removed, named...)
		matches = slices.DeleteFunc(matches, func(i int) bool { _, found := slices.BinarySearch(named, i); return found })
	}
	return t.Best(matches)
}

// liveFirst leaves out the offline agents, unless that leaves nobody.
func (res *resolver) liveFirst(agents []int) []int {
	live := slices.DeleteFunc(slices.Clone(agents), func(i int) bool { return res.agents[i].offline() })
	if len(live) == 0 {
		return slices.Clone(agents)
	}
	return live
}

func mentionsState(t evidence.Table, agents []int) bool {
	return len(agents) > 0 && slices.ContainsFunc(t.Of(agents[0]), func(f evidence.Fit) bool { return f.Field == labels.State })
}

func (d *decision) setOutcome() {
	switch len(d.agents) {
	case 0:
		d.outcome, d.why = None, "nobody fits all the words"
	case 1:
		d.outcome, d.why = Match, ""
	default:
		d.outcome, d.why = Tie, `several fit: add a word that tells them apart, or say "all"`
	}
}

// setGroupOutcome checks a group's size against the number in the phrase, if any. Offline members count towards it.
func (d *decision) setGroupOutcome(offline int) {
	switch n := len(d.agents); {
	case d.Count > 0 && n != d.Count && n+offline != d.Count:
		d.why = fmt.Sprintf("the phrase says %d, and %d fit", d.Count, n)
		if n < 2 {
			d.outcome, d.agents = None, nil
		}
	case n > 1:
		d.outcome, d.why = Group, ""
	}
}
