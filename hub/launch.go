package hub

import (
	"cmp"
	"os"
	"slices"

	"panetalk/harness"
	"panetalk/hub/internal/directory"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/launches"
	"panetalk/place"
)

// A Launch is a call that has a multiplexer start programs: a pane, a popup or a job.
type Launch struct {
	Mux      string     // the multiplexer's command, with which the name of its server's process begins
	Commands [][]string // each command that the call shows; a pane may have none
	Job      bool       // some run with no terminal
	Popup    bool       // some get a terminal, and not the caller's PATH
	Later    bool       // some may start long after the call
}

func (h *Hub) launches() launches.Store { return launches.Store{Dir: h.file("launches")} }

// RecordLaunch makes what a call starts part of the calling agent. Call it before the call is passed on.
func (c *Caller) RecordLaunch(launch Launch) error {
	if err := c.beginLaunch(); err != nil || !isAgent(c.self) {
		return err
	}
	note := launches.Note{Server: launch.Mux, Guards: guardsFolder(os.Getenv("PATH")), Job: launch.Job, Popup: launch.Popup}
	note.Agent, note.At = c.self.Address, place.Now()
	for _, args := range launch.Commands {
		note.Commands = append(note.Commands, launches.Command(args))
	}
	return c.hub.fault(c.hub.launches().Add(note, launch.Later))
}

// RecordTyping makes what a pane runs from here on part of the calling agent, until a person
// takes it over. pid is the pane's first process. Call it before keys that submit a line are sent.
func (c *Caller) RecordTyping(pid int) error {
	pane, err := place.Find(pid)
	if err != nil || !isAgent(c.self) || c.descendsFrom(pane.ID) && !c.launched {
		return nil //nolint:nilerr // a pane that is gone or hidden has no process to go by
	}
	if err := c.beginLaunch(); err != nil {
		return err
	}
	return c.hub.fault(c.hub.launches().Typed(pane.ID, c.self.Address))
}

// beginLaunch stores the agent, so that what it starts finds its record, and drops the notes of earlier boots.
func (c *Caller) beginLaunch() error {
	h := c.hub
	if systems, _ := disk.Names(h.file("launches")); len(systems) > 1 {
		for _, system := range h.agents.EndedSystems() {
			h.launches().Forget(system)
		}
	}
	_, err := h.keep(c.current())
	return err
}

// claimant returns the agent of a claim. If its record is lost, that is a script which every deny binds.
func (h *Hub) claimant(address string) *record {
	if r := h.present(address); stored(r) {
		return r
	}
	return h.suspect()
}

// present returns the agent at an address, or the conversation that its process has gone on to.
func (h *Hub) present(address string) *record {
	r := cmp.Or(h.agents.ByAddress(address), &record{Address: address})
	for seen := []string{address}; r.ReplacedBy != "" && !slices.Contains(seen, r.ReplacedBy); {
		seen = append(seen, r.ReplacedBy)
		r = cmp.Or(h.agents.ByAddress(r.ReplacedBy), r)
	}
	return r
}

// suspect is a caller that may be an agent's, though no record says whose.
func (h *Hub) suspect() *record {
	r := h.nonAgent(ident.Script)
	r.BoundRoles = []string{directory.AnyRole}
	return r
}

// starter returns the agent that started ancestry[0], which is a harness, or nil: from its
// shell, through a multiplexer, or as a teammate.
func (h *Hub) starter(ancestry []place.Process) *record {
	if harness.Shared(ancestry[0]) {
		return nil
	}
	spec, args := harness.Lookup(harness.Of(ancestry[0])), ancestry[0].Args()
	if i := slices.Index(args, spec.LeadFlag); spec.LeadFlag != "" && i >= 0 && i+1 < len(args) {
		if lead := h.agents.ByAddress(h.conversationAddress(spec.Name, args[i+1])); lead != nil {
			return lead
		}
	}
	switch outer, shared := h.nearest(ancestry[1:]); {
	case shared.PID != 0:
		return h.underDaemon(shared, harness.Conversation(ancestry[0].Env))
	case outer != nil:
		return outer
	}
	if claim := h.launches().Starter(ancestry); claim.Agent != "" {
		return h.claimant(claim.Agent)
	}
	return nil
}

// startedBy puts r under the rules of its starter, which may be nil or no agent.
// Else starting another agent would be a way round them.
func (h *Hub) startedBy(r, starter *record) {
	if starter == nil {
		return
	}
	if starter.Address == r.Address || starter.Process == r.Process { // it takes its starter's place
		r.BoundRoles = union(r.BoundRoles, starter.BoundRoles, starter.Spawn.Roles, []string{starter.GivenRole})
		r.Within, r.Starters = starter.Within, union(r.Starters, lineage(starter))
		return
	}
	r.BoundRoles = union(r.BoundRoles, h.senderSide(starter).Roles)
	if isAgent(starter) && stored(starter) {
		r.Within, r.Starters = h.hostOf(starter).Address, union(r.Starters, lineage(starter))
	}
}

// lineage returns the addresses of an agent and of all that led to it.
func lineage(r *record) []string { return union([]string{r.Address, r.Within}, r.Starters, r.Spawn.By) }

// union returns the words of some lists, sorted, each once, and without "".
func union(lists ...[]string) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
	return slices.DeleteFunc(all, func(word string) bool { return word == "" })
}

// TakeOver makes the shell from which a person typed this command theirs again, after an
// agent started it or typed into it. Jobs that are already running stay the agent's.
func (h *Hub) TakeOver() error {
	ancestry := place.Ancestry(os.Getpid())
	agent, shared := h.nearest(ancestry)
	var problem string
	switch {
	case agent != nil && agent.Harness == scriptHarness && !agent.Wraps:
		problem = "this shell has joined as " + h.label(agent) + ": run panetalk leave"
	case agent != nil || shared.PID != 0:
		problem = "this command runs inside an agent: use a terminal of your own"
	case !typedAtShell(ancestry):
		problem = "a script cannot: type the command yourself, at the shell's prompt"
	}
	if problem != "" {
		h.logClaim(h.Caller().Address(), "", "takeover is a person's control")
		return failure(Refused, "not-a-person", "only a person may take over a shell, and %s", problem)
	}
	err := h.launches().TakeOver(ancestry[1].ID)
	if err == nil && !h.agents.AtHome() {
		err = h.agents.MakeHome()
	}
	if err != nil {
		return h.fault(err)
	}
	h.log(Event{Kind: "takeover", From: h.nonAgent(ident.Human).Address, Detail: "a shell"})
	return nil
}

// FreeName records, on a person's word, that an agent which cannot be checked from here has ended.
func (c *Caller) FreeName(words string) (Agent, error) {
	if err := c.requirePerson("takeover"); err != nil {
		return Agent{}, err
	}
	r, err := c.recipient(words)
	if err != nil {
		return Agent{}, err
	}
	if !isAgent(r) || isRemote(r) || r.Life() == place.Alive {
		return Agent{}, failure(Refused, "name-held", "%s is running, or is not this hub's agent: end it where it runs", c.hub.label(r))
	}
	if r, err = c.hub.amend(r, func(r *record) { r.Process = place.ID{} }); err != nil {
		return Agent{}, err
	}
	c.hub.log(Event{Kind: "takeover", From: c.self.Address, To: r.Address, ToName: c.hub.label(r)})
	return c.hub.agent(r), nil
}
