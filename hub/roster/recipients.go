package roster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/place"
	"panetalk/resolve"
)

// Find resolves a phrase or a whole sentence against the roster, offline agents included.
func Find(c *identity.Caller, words string) (resolve.Result, error) {
	result, _, err := find(c, words)
	return result, err
}

// Addressees is [Find] for one who is about to send: it also returns the
// addresses, or else why there are none. A tie, an unsure sentence, and a
// group unless all is set, is an [errs.Error] with the candidates.
func Addressees(c *identity.Caller, sentence string, all bool) (result resolve.Result, to []string, err error) {
	result, chosen, err := find(c, sentence)
	if err == nil {
		chosen, err = decided(c.Store, sentence, result, chosen, all || (result.Draft && result.Outcome == resolve.Group))
	}
	for _, r := range chosen {
		to = append(to, r.Address)
	}
	return result, to, err
}

func find(c *identity.Caller, words string) (resolve.Result, []*directory.Record, error) {
	if len(words) > resolve.MaxPhrase {
		return resolve.Result{}, nil, errs.OverLimit("the phrase", resolve.MaxPhrase)
	}
	records, err := Discover(c.Store)
	if err != nil {
		return resolve.Result{}, nil, err
	}
	return findAmong(c, resolve.Phrase, words, records)
}

// A phraseReader is [resolve.Phrase] or [resolve.Recipient].
type phraseReader func(string, []resolve.Agent, resolve.Agent) (resolve.Result, error)

func findAmong(
	c *identity.Caller, read phraseReader, words string, records []*directory.Record,
) (resolve.Result, []*directory.Record, error) {
	h := c.Store
	var entries []resolve.Agent
	var from resolve.Agent
	for _, r := range records {
		agent := identity.Describe(h, r)
		if agent.State == profile.Offline && r.Conversation+r.Name+agent.Role == "" && !r.IsRemote() {
			continue // nothing could bring it back
		}
		addWork(h, r, &agent)
		entries = append(entries, agent.Agent)
		if r.Address == c.Self.Address {
			from = entries[len(entries)-1]
		}
	}
	if from.Address == "" {
		from = c.Where().Agent
	}
	result, err := read(words, entries, from)
	if err != nil {
		return result, nil, errs.BadPhrase.New("%v", err)
	}
	if len(result.Candidates) == 0 && !c.Self.IsPerson() {
		// The human is tried last and alone, so that no group or tie takes them in.
		human := identity.NonAgent(h, naming.Human)
		entry := resolve.Agent{Address: human.Address, Name: naming.Human, State: profile.Idle}
		second, _ := read(words, append(entries, entry), from)
		if second.Outcome == resolve.Match && second.Candidates[0].Address == human.Address {
			return second, []*directory.Record{human}, nil
		}
	}
	var chosen []*directory.Record
	for _, candidate := range result.Candidates {
		chosen = append(chosen, records[slices.IndexFunc(records,
			func(r *directory.Record) bool { return r.Address == candidate.Address })])
	}
	return result, chosen, nil
}

// Recipients tries words as "human", an address, a name, a role, and last as a
// loose phrase. Several are returned only with all. It never makes one up.
func Recipients(c *identity.Caller, words string, all bool) ([]*directory.Record, error) {
	h := c.Store
	words = strings.TrimSpace(words)
	switch {
	case words == "":
		return nil, errs.NoRecipient.New("no recipient was named: give a name, a role, an address, a phrase, or human")
	case len(words) > resolve.MaxPhrase:
		return nil, errs.OverLimit("the phrase", resolve.MaxPhrase)
	case strings.EqualFold(words, naming.Human):
		return []*directory.Record{identity.NonAgent(h, naming.Human)}, nil
	case naming.Kind(words) != "":
		r, err := ByAddress(h, words)
		return []*directory.Record{r}, err
	}
	if named := holders(h.Agents.ByName(words)); len(named) > 0 {
		return several(h, words, named, all, resolve.Tie)
	}
	records, err := Discover(h)
	if err != nil {
		return nil, err
	}
	inRole := slices.DeleteFunc(slices.Clone(records), func(r *directory.Record) bool {
		return !identity.HasRole(h, r, words) || r.Address == c.Self.Address
	})
	if len(inRole) > 0 {
		return several(h, words, holders(inRole), all, resolve.Tie)
	}
	result, chosen, err := findAmong(c, resolve.Recipient, words, records)
	if err != nil {
		return nil, err
	}
	return decided(h, words, result, chosen, all)
}

// Recipient is [Recipients] for a command that takes exactly one.
func Recipient(c *identity.Caller, words string) (*directory.Record, error) {
	found, err := Recipients(c, words, false)
	if problem := errs.As(err); errs.Group.Matches(err) {
		problem.Message = fmt.Sprintf("%.200q is a group, and this takes one agent, so nothing was done: name one of them", words)
	}
	if err != nil {
		return nil, err
	}
	return identity.EnsureRecord(c.Store, found[0])
}

// ByAddress returns who takes mail at an address.
func ByAddress(h *store.Store, address string) (*directory.Record, error) {
	switch kind := naming.Kind(address); kind {
	case naming.Human:
		return identity.NonAgent(h, kind), nil
	case naming.Script, naming.Tester:
		if script := identity.NonAgent(h, kind); script.Address == address {
			return script, nil
		} else if script := h.Replicator.Script(address); script != nil {
			return script, nil
		}
	case naming.Agent:
		if r := h.Agents.ByAddress(address); r != nil {
			return r, nil
		}
		records, err := Discover(h) // it may be one that only sits in a pane
		if i := slices.IndexFunc(records, func(r *directory.Record) bool { return r.Address == address }); i >= 0 {
			return records[i], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, errs.NoMatch.New("no recipient has the address %.200q: see panetalk roster --all", address)
}

// holders returns the live records or, if there are none, the last to join on each machine.
func holders(records []*directory.Record) []*directory.Record {
	live := slices.DeleteFunc(slices.Clone(records), func(r *directory.Record) bool { return r.Life() == place.Dead })
	if len(live) > 0 || len(records) == 0 {
		return live
	}
	byMachine := map[string][]*directory.Record{}
	for _, r := range records {
		byMachine[r.Peer] = append(byMachine[r.Peer], r)
	}
	for _, peer := range slices.Sorted(maps.Keys(byMachine)) {
		live = append(live, identity.LastJoined(byMachine[peer]))
	}
	return live
}

// decided turns a resolved phrase into recipients, or the reason that there are none.
func decided(h *store.Store, words string, result resolve.Result, chosen []*directory.Record, all bool) ([]*directory.Record, error) {
	if result.Outcome == resolve.Unsure {
		err := errs.Unsure.New("nothing was sent: cannot tell the recipient from the message in %.200q", words)
		err.Candidates = Describe(h, chosen, true)
		return nil, err
	}
	if result.Outcome != resolve.None {
		return several(h, words, chosen, all, result.Outcome)
	}
	message := fmt.Sprintf("no agent matches %.200q", words)
	if result.UnknownMachine != "" {
		message += "; " + h.Replicator.ExplainMachine(result.UnknownMachine)
	}
	for _, near := range result.Nearest {
		message += fmt.Sprintf("\n  nearest: %s · %s", profile.Agent{Agent: near}.Label(), textutil.Escape(near.String()))
	}
	return nil, errs.NoMatch.New("%s\nlist the agents with: panetalk roster", message)
}

func several(h *store.Store, words string, found []*directory.Record, all bool, outcome resolve.Outcome) ([]*directory.Record, error) {
	if all || (len(found) == 1 && outcome != resolve.Group) {
		return found, nil
	}
	err := errs.Ambiguous.New("%.200q fits %d agents, so nothing was done: name one of them", words, len(found))
	if outcome == resolve.Group {
		err = errs.Group.New("%.200q is a group of %d, and nothing was sent yet: confirm it with --all", words, len(found))
	}
	err.Candidates = Describe(h, found, true)
	return nil, err
}
