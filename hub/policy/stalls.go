package policy

import (
	"slices"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/place"
)

// A Stall is an agent's latest message that was refused because it needs a person's permission: no person
// asked for it, or it hit the hop limit or a rate limit. It ends when the agent's user deals with it, a
// later message to the same recipient goes through, or the agent exits.
type Stall struct {
	ID     string        `json:"id"`
	From   profile.Agent `json:"from"`
	To     profile.Agent `json:"to"`
	Code   string        `json:"code"`   // of the refusal
	Reason string        `json:"reason"` // safe to show
	At     time.Time     `json:"at"`
}

// A storedStall is kept with its sender, who has at most one.
type storedStall struct {
	ID      string    `json:"id"`
	To      string    `json:"to"`
	Code    string    `json:"code"`
	Reason  string    `json:"reason"`
	At      time.Time `json:"at"`
	Process place.ID  `json:"process"`
}

// recordStall records a refusal that a person can lift. Refusals in a tester's thread are never shown to the person.
func (s *Sender) recordStall(to *directory.Record, header *mailbox.Header, decision rules.Decision) {
	h, from := s.Store, s.From
	liftable := slices.Contains([]string{rules.CodeUnasked, rules.CodeHops, rules.CodeRate}, decision.Code)
	if !liftable || !from.IsAgent() || from.IsRemote() || !to.IsAgent() || from.Address == to.Address || header.Tester || s.Auto ||
		EffectiveConsent(h, from, to) == PairDenied {
		return
	}
	stall := storedStall{
		ID: naming.HashID(from.Address, to.Address, decision.Code), To: to.Address, Code: decision.Code, Reason: decision.Reason,
		At: time.Now().UTC(), Process: from.Process,
	}
	if disk.Replace(h.StallFile(from), disk.JSON(stall)) == nil { // else only the log shows it
		h.SetFlag(store.FlagStalled, naming.MailboxName(from.Address), true)
	}
}

func stallOf(h *store.Store, from *directory.Record) (stall storedStall, found bool) {
	found = disk.ReadJSON(h.StallFile(from), &stall) == nil
	return stall, found && stall.Process == from.Process && from.Life() != place.Dead
}

// EndStall ends an agent's stall, if it has one.
func EndStall(h *store.Store, from *directory.Record) {
	if disk.Exists(h.StallFile(from)) {
		h.SetFlag(store.FlagStalled, naming.MailboxName(from.Address), false)
		disk.Discard(h.StallFile(from))
		h.Notifier().Notify()
	}
}

// endStallWith ends an agent's stall if the refused message was for to.
func endStallWith(h *store.Store, from, to *directory.Record) {
	if stall, found := stallOf(h, from); found && to.Owns(stall.To) {
		EndStall(h, from)
	}
}

// endStalls ends the stalls that a control resolves.
func endStalls(h *store.Store, control Control, agents []*directory.Record) {
	switch {
	case control.Verb == "pair", control.Verb == "deny", control.Verb == "revoke":
		endStallWith(h, agents[0], agents[1])
		endStallWith(h, agents[1], agents[0])
	case control.Verb != "allow", control.Typing:
	case len(agents) == 2:
		endStallWith(h, agents[0], agents[1])
	default:
		EndStall(h, agents[0])
	}
}

// Stalls lists the agents that are stalled, oldest first.
func Stalls(h *store.Store) []Stall {
	stalls := []Stall{}
	for _, mailboxName := range h.Flagged(store.FlagStalled) {
		if from, err := h.Agents.Read(mailboxName); err == nil {
			if stall, found := stallOf(h, from); found {
				to := identity.RecordAt(h, stall.To)
				stalls = append(stalls,
					Stall{stall.ID, identity.Describe(h, from), identity.Describe(h, to), stall.Code, stall.Reason, stall.At})
				continue
			}
		}
		h.SetFlag(store.FlagStalled, mailboxName, false)
	}
	slices.SortFunc(stalls, func(a, b Stall) int { return a.At.Compare(b.At) })
	return stalls
}

// FindStall returns the stall that has an id, for a person who is about to lift or dismiss it.
func FindStall(c *identity.Caller, id string) (Stall, *directory.Record, error) {
	if err := c.RequirePerson("lifting or dismissing a refusal"); err != nil {
		return Stall{}, nil, err
	}
	for _, stall := range Stalls(c.Store) {
		if stall.ID == id {
			return stall, identity.RecordAt(c.Store, stall.From.Address), nil
		}
	}
	return Stall{}, nil, errs.NoSuchID.New("that agent is not stalled any more: see panetalk status")
}
