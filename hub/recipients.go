package hub

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"panetalk/hub/internal/ident"
	"panetalk/place"
	"panetalk/resolve"
)

// Find reads a phrase or a whole sentence against the roster, offline agents included.
func (c *Caller) Find(words string) (resolve.Result, error) {
	result, _, err := c.find(words)
	return result, err
}

// Addressees is [Caller.Find] for one who is about to send: it also returns the
// addresses, or else why there are none. A tie, an unsure sentence, and a
// group unless all is set, is an [Error] with the candidates.
func (c *Caller) Addressees(sentence string, all bool) (result resolve.Result, to []string, err error) {
	result, chosen, err := c.find(sentence)
	if err == nil {
		chosen, err = c.hub.decided(sentence, result, chosen, all || (result.Draft && result.Outcome == resolve.Group))
	}
	for _, r := range chosen {
		to = append(to, r.Address)
	}
	return result, to, err
}

func (c *Caller) find(words string) (resolve.Result, []*record, error) {
	if len(words) > resolve.MaxPhrase {
		return resolve.Result{}, nil, tooLong("the phrase", resolve.MaxPhrase)
	}
	records, err := c.hub.look()
	if err != nil {
		return resolve.Result{}, nil, err
	}
	return c.findAmong(resolve.Phrase, words, records)
}

// A phraseReader is [resolve.Phrase] or [resolve.Recipient].
type phraseReader func(string, []resolve.Agent, resolve.Agent) (resolve.Result, error)

func (c *Caller) findAmong(read phraseReader, words string, records []*record) (resolve.Result, []*record, error) {
	h := c.hub
	var entries []resolve.Agent
	var from resolve.Agent
	for _, r := range records {
		agent := h.agent(r)
		if agent.State == Offline && r.Conversation+r.Name+agent.Role == "" && !isRemote(r) {
			continue // nothing could bring it back
		}
		entries = append(entries, agent.Agent)
		if r.Address == c.self.Address {
			from = entries[len(entries)-1]
		}
	}
	if from.Address == "" {
		from = c.Where().Agent
	}
	result, err := read(words, entries, from)
	if err != nil {
		return result, nil, failure(BadInput, "bad-phrase", "%v", err)
	}
	if len(result.Candidates) == 0 && !isPerson(c.self) {
		// The human is tried last and alone, so that no group or tie takes them in.
		human := h.nonAgent(ident.Human)
		entry := resolve.Agent{Address: human.Address, Name: ident.Human, State: Idle}
		second, _ := read(words, append(entries, entry), from)
		if second.Outcome == resolve.Match && second.Candidates[0].Address == human.Address {
			return second, []*record{human}, nil
		}
	}
	var chosen []*record
	for _, candidate := range result.Candidates {
		chosen = append(chosen, records[slices.IndexFunc(records, func(r *record) bool { return r.Address == candidate.Address })])
	}
	return result, chosen, nil
}

// recipients tries words as "human", an address, a name, a role, and last as a
// loose phrase. Several are returned only with all. It never makes one up.
func (c *Caller) recipients(words string, all bool) ([]*record, error) {
	h := c.hub
	switch words = strings.TrimSpace(words); {
	case words == "":
		return nil, failure(BadInput, "no-recipient", "no recipient was named: give a name, a role, an address, a phrase, or human")
	case len(words) > resolve.MaxPhrase:
		return nil, tooLong("the phrase", resolve.MaxPhrase)
	case strings.EqualFold(words, ident.Human):
		return []*record{h.nonAgent(ident.Human)}, nil
	case ident.Kind(words) != "":
		r, err := h.addressed(words)
		return []*record{r}, err
	}
	if named := h.holders(h.agents.ByName(words)); len(named) > 0 {
		return h.several(words, named, all, resolve.Tie)
	}
	records, err := h.look()
	if err != nil {
		return nil, err
	}
	inRole := slices.DeleteFunc(slices.Clone(records), func(r *record) bool {
		return !h.hasRole(r, words) || r.Address == c.self.Address
	})
	if len(inRole) > 0 {
		return h.several(words, h.holders(inRole), all, resolve.Tie)
	}
	result, chosen, err := c.findAmong(resolve.Recipient, words, records)
	if err != nil {
		return nil, err
	}
	return h.decided(words, result, chosen, all)
}

// recipient is recipients for a command that takes exactly one.
func (c *Caller) recipient(words string) (*record, error) {
	found, err := c.recipients(words, false)
	if problem := asError(err); problem != nil && problem.Code == "group" {
		problem.Message = fmt.Sprintf("%.200q is a group, and this takes one agent, so nothing was done: name one of them", words)
	}
	if err != nil {
		return nil, err
	}
	return c.hub.keep(found[0])
}

func (h *Hub) addressed(address string) (*record, error) {
	switch kind := ident.Kind(address); kind {
	case ident.Human:
		return h.nonAgent(kind), nil
	case ident.Script, ident.Tester:
		if script := h.nonAgent(kind); script.Address == address {
			return script, nil
		} else if script := h.remoteScript(address); script != nil {
			return script, nil
		}
	case ident.Agent:
		if r := h.agents.ByAddress(address); r != nil {
			return r, nil
		}
		records, err := h.look() // it may be one that only sits in a pane
		if i := slices.IndexFunc(records, func(r *record) bool { return r.Address == address }); i >= 0 {
			return records[i], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, failure(NotFound, "no-match", "nobody who takes mail has the address %.200q: see panetalk roster --all", address)
}

// holders returns those who are live, or else the last one who was on each machine.
func (h *Hub) holders(records []*record) []*record {
	live := slices.DeleteFunc(slices.Clone(records), func(r *record) bool { return r.Life() == place.Dead })
	if len(live) > 0 || len(records) == 0 {
		return live
	}
	byMachine := map[string][]*record{}
	for _, r := range records {
		byMachine[r.Peer] = append(byMachine[r.Peer], r)
	}
	for _, peer := range slices.Sorted(maps.Keys(byMachine)) {
		live = append(live, lastJoined(byMachine[peer]))
	}
	return live
}

// decided turns the reading of a phrase into recipients, or the reason that there are none.
func (h *Hub) decided(words string, result resolve.Result, chosen []*record, all bool) ([]*record, error) {
	if result.Outcome == resolve.Unsure {
		err := failure(Tie, "unsure", "nothing was sent: it is not certain what in %.200q is to go to whom", words)
		err.Candidates = h.describe(chosen, true)
		return nil, err
	}
	if result.Outcome != resolve.None {
		return h.several(words, chosen, all, result.Outcome)
	}
	message := fmt.Sprintf("no agent matches %.200q", words)
	if result.UnknownMachine != "" {
		message += "; " + h.noSuchMachine(result.UnknownMachine)
	}
	for _, near := range result.Nearest {
		message += fmt.Sprintf("\n  nearest: %s · %s", Agent{Agent: near}.Label(), Inert(near.String()))
	}
	return nil, failure(NotFound, "no-match", "%s\nsee who is there with: panetalk roster", message)
}

func (h *Hub) several(words string, found []*record, all bool, outcome resolve.Outcome) ([]*record, error) {
	if all || (len(found) == 1 && outcome != resolve.Group) {
		return found, nil
	}
	err := failure(Tie, "tie", "%.200q fits %d agents, so nothing was done: name one of them", words, len(found))
	if outcome == resolve.Group {
		err = failure(Tie, "group", "%.200q is a group of %d, and nothing was sent yet: confirm it with --all", words, len(found))
	}
	err.Candidates = h.describe(found, true)
	return nil, err
}
