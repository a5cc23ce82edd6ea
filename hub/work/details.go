package work

import (
	"panetalk/hub/identity"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
)

// Details are what the person, and nobody else, is shown of an agent beside its roster entry.
type Details struct {
	Task     string // a title made from its first mail, where the roster has none
	Asks     string // the question of its dialog
	Answer   store.Answer
	Finished bool // it is at rest, with an answer that the person has not seen
}

// DetailsFor returns the details of one of this machine's agents. They are empty unless the caller is the person.
func DetailsFor(c *identity.Caller, agent profile.Agent) (details Details) {
	h, r := c.Store, &directory.Record{Address: agent.Address}
	if !c.Self.IsPerson() {
		return details
	}
	details.Answer = h.Answer(r)
	details.Finished = agent.State == profile.Idle && unseen(h, r, details.Answer)
	if agent.Title == "" && h.Rules().Titles {
		details.Task = h.Work(r).Task
	}
	if agent.State == profile.Waiting {
		if local := identity.Local(h, agent.Address); local != nil {
			details.Asks = h.Activity(local).Asks
		}
	}
	return details
}
