package hub

import (
	"cmp"
	"os"
	"slices"

	"panetalk/harness"
	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/ident"
	"panetalk/place"
)

// A Host is what a plugin says of the harness that it runs in.
type Host struct {
	Harness      string
	Conversation string // the harness's own id for it
	// PID is the process that holds the conversation; 0 is the nearest harness
	// above this process. Only below a shared daemon may it be no ancestor.
	PID     int
	Cwd     string   // where the conversation works, if the process cannot tell
	Can     []string // of CanWake, CanSteer, CanInterrupt, CanRead, CanTurns
	Guarded bool     // the plugin puts the guards first on its shell's PATH
}

// Attach joins a conversation, or takes it up again. Its address follows the
// conversation. It takes over the name and role that its process had, and the
// mail that was sent before any plugin had joined, but no other conversation's.
// It takes over that conversation's denies and pause, and none of its approvals.
func (h *Hub) Attach(host Host) (*Conversation, error) {
	if host.Conversation == "" || host.Harness == "" {
		return nil, failure(BadInput, "usage", "a plugin must name its harness and its conversation")
	}
	c := &Caller{hub: h, ancestry: place.Ancestry(os.Getpid())}
	above, err := c.holder(host.PID)
	if err != nil {
		return nil, err
	}
	process := above[0]
	where := place.Place{Machine: h.Machine()}
	if !harness.Shared(process) {
		where = h.locate(above)
	}
	if host.Cwd != "" {
		where.Cwd = host.Cwd
		where.Project, where.Branch = place.Project(host.Cwd)
	}
	lock, err := h.agents.Lock(h.patience)
	if err != nil {
		return nil, h.fault(err)
	}
	defer lock.Release()
	address := h.conversationAddress(host.Harness, host.Conversation)
	r := cmp.Or(h.own(address), &record{Address: address, Harness: host.Harness})
	if r.Process != process.ID && r.Life() == place.Alive && !isShared(r.Process) && !harness.Shared(process) {
		err := failure(Refused, "conversation-held", "this conversation is also open in process %d at %s, which gets its mail: close one of the two", r.Process.PID, Inert(r.Place.String()))
		h.logClaim("", address, err.Message)
		return nil, err
	}
	moved := r.Process != process.ID
	r.Conversation, r.Process, r.Place, r.Joined = host.Conversation, process.ID, where, clock.Now()
	r.Can, r.Guarded, r.ReplacedBy = host.Can, host.Guarded, ""
	before := h.predecessor(r, above)
	if moved && before == nil {
		r.Within = ""
		h.startedBy(r, h.agents.ByProcess(r.Process)) // what is left of a lost record
		h.startedBy(r, h.starter(above))
	}
	if err := h.succeed(r, before, !harness.Shared(process)); err != nil {
		return nil, h.fault(err)
	}
	if before != nil && before.ReplacedBy != "" {
		h.reportStranded(before)
	}
	h.agents.ShowAlive()
	c.self = r
	h.log(Event{Kind: "joined", From: address, FromName: h.label(r), Detail: where.String()})
	return &Conversation{c}, h.act(r, func(a *activity) { a.State = cmp.Or(a.State, Idle) })
}

// holder returns the ancestry of the process that holds a conversation.
func (c *Caller) holder(pid int) ([]place.Process, error) {
	above := c.ancestry
	if pid != 0 {
		above = place.Ancestry(pid)
	}
	if harnesses := harness.Agents(above); len(harnesses) > 0 && (pid == 0 || harness.Of(above[0]) != "") {
		above = above[slices.IndexFunc(above, func(p place.Process) bool { return p.ID == harnesses[0].ID }):]
	} else if pid == 0 {
		above = nil
	}
	if len(above) == 0 || (!c.descendsFrom(above[0].ID) && !slices.ContainsFunc(c.ancestry, harness.Shared)) {
		return nil, failure(Refused, "not-a-plugin", "only a harness's own plugin can join its conversation; any other program uses panetalk join")
	}
	return above, nil
}

// predecessor returns the record by which r's process, or the program that `run` started for it, was known.
func (h *Hub) predecessor(r *record, above []place.Process) *record {
	if harness.Shared(above[0]) {
		return nil
	}
	before := h.agents.ByProcess(r.Process)
	if before == nil {
		harnesses := harness.Agents(above[1:])
		before = h.wrapper(above[1:], harnesses)
	}
	if before != nil && (before.Address == r.Address || !stored(before)) {
		return nil
	}
	return before
}

// succeed stores r in the place of the record that its process had, which may be nil.
func (h *Hub) succeed(r, before *record, claim bool) error {
	if before != nil {
		r.Name, r.Within, r.Spawn = cmp.Or(before.Name, r.Name), cmp.Or(before.Within, r.Within), before.Spawn
		r.Spawn.Joined = r.Spawn.Token != ""
		if before.Role != "" {
			r.Role, r.GivenRole = before.Role, before.GivenRole
		}
		if before.Conversation == "" && before.GivenRole != "" { // a person has just said what it is
			r.BoundRoles = nil
		}
		r.BoundRoles, r.Starters = union(r.BoundRoles, before.BoundRoles), union(r.Starters, before.Starters)
		switch {
		case before.Conversation != "": // its mail and approvals stay its own
			if err := h.inheritRestrictions(r, before); err != nil {
				return err
			}
			before.Name, before.Role, before.Process, before.ReplacedBy = "", "", place.ID{}, r.Address
		case before.MovedTo == "":
			before.MovedTo = r.Address
			r.Former = append(slices.DeleteFunc(r.Former, h.forgotten), before.Address)
		}
	}
	if holder := h.liveHolder(r.Name, r); holder != nil && (before == nil || holder.Address != before.Address) {
		h.warnf("the name %q is now held by %s, so this agent has none: give it one with panetalk join --name", r.Name, holder.Address)
		r.Name = ""
	}
	if err := h.agents.Save(r, claim); err != nil || before == nil {
		return err
	}
	return h.agents.Save(before, false)
}

func (h *Hub) forgotten(address string) bool {
	_, err := h.agents.Read(ident.Box(address))
	return err != nil
}

// Reopen returns a conversation that is attached and live, at the cost of one
// small read, for a hook that runs at every step. It is nil if there is none, or
// if the process tree shows that it is not the caller's.
func (h *Hub) Reopen(harnessName, conversation string) *Conversation {
	r := h.agents.ByAddress(h.conversationAddress(harnessName, conversation))
	if r == nil || r.Conversation == "" || r.Life() == place.Dead {
		return nil
	}
	c := &Caller{hub: h, self: r}
	for pid := os.Getpid(); pid > 0; {
		process, err := place.Find(pid)
		if err != nil {
			break
		}
		if c.ancestry = append(c.ancestry, process); process.ID == r.Process || harness.Shared(process) {
			return &Conversation{c}
		}
		pid = process.Parent
	}
	return nil
}
