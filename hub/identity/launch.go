package identity

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"panetalk/harness"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/launches"
	"panetalk/place"
)

// A Launch is a call that has a multiplexer start programs: a pane, a popup or a job.
type Launch struct {
	Mux            string     // the multiplexer's command, with which the name of its server's process begins
	Commands       [][]string // each command that the call shows; a pane may have none
	Job            bool       // some run with no terminal
	UsesServerPATH bool       // some get a terminal, and not the caller's PATH
	Deferred       bool       // some may start long after the call
}

// RecordLaunch attributes the programs that a call starts to the calling agent. Call it before the call is passed on.
func (c *Caller) RecordLaunch(launch Launch) error {
	if err := c.beginLaunch(); err != nil {
		return err
	}
	record := launches.Launch{Server: launch.Mux, Guards: guardsFolder(os.Getenv("PATH")), Job: launch.Job, UsesServerPATH: launch.UsesServerPATH}
	record.Agent, record.At = c.claimName(), place.Now()
	for _, args := range launch.Commands {
		record.Commands = append(record.Commands, launches.Command(args))
	}
	return c.Store.Wrap(c.Store.Launches().Add(record, launch.Deferred))
}

// unrecorded is a PATH entry that names no directory. It identifies a pane whose launch the hub could not record.
const unrecorded = "/dev/null/started-by-an-agent"

// MarkUnrecorded is the fallback when [Caller.RecordLaunch] fails. It adds an entry to this process's PATH, which
// a multiplexer gives to a new pane, so that the pane is not mistaken for a person's.
func MarkUnrecorded() { _ = os.Setenv("PATH", os.Getenv("PATH")+":"+unrecorded) } // it fails only for a bad name

func launchedUnrecorded(ancestry []place.Process) bool {
	return slices.ContainsFunc(ancestry, func(p place.Process) bool { return strings.Contains(p.Env("PATH"), unrecorded) })
}

// MayBeAgent reports whether the caller may belong to an agent, though no record says which.
func (c *Caller) MayBeAgent() bool {
	return !c.Self.IsAgent() && slices.Contains(c.Self.BoundRoles, directory.AnyRole) && !TypedAtShell(c.Ancestry)
}

// RecordTyping attributes what a pane runs from now on to the calling agent, until a person takes the pane
// over. pid is the pane's first process. Call it before sending keys that submit a line.
func (c *Caller) RecordTyping(pid int) error {
	pane, err := place.Find(pid)
	if err != nil || c.DescendsFrom(pane.ID) && !c.Launched {
		return nil //nolint:nilerr // a pane that is gone or hidden has no process to go by
	}
	if err := c.beginLaunch(); err != nil {
		return err
	}
	return c.Store.Wrap(c.Store.Launches().Typed(pane.ID, c.claimName()))
}

// claimName returns the owner to record for the caller's launches. The guard also checks programs that may belong to any agent.
func (c *Caller) claimName() string {
	if c.Self.IsAgent() {
		return c.Self.Address
	}
	return launches.Unknown
}

// beginLaunch stores the agent, so that what it starts finds its record, and removes the launch records of earlier boots.
func (c *Caller) beginLaunch() error {
	c.Store.Launches().ForgetEnded(c.Store.Agents)
	_, err := EnsureRecord(c.Store, c.Current())
	return err
}

// claimant returns the agent that owns a launch. If its record is lost, it returns a script to which every deny applies.
func claimant(h *store.Store, address string) *directory.Record {
	if r := LatestRecord(h, address); r.Stored() {
		return r
	}
	return unknownAgentRecord(h)
}

// LatestRecord returns the agent at an address, or the latest conversation that has replaced it in its process.
func LatestRecord(h *store.Store, address string) *directory.Record {
	r := cmp.Or(h.Agents.ByAddress(address), &directory.Record{Address: address})
	for seen := []string{address}; r.ReplacedBy != "" && !slices.Contains(seen, r.ReplacedBy); {
		seen = append(seen, r.ReplacedBy)
		r = cmp.Or(h.Agents.ByAddress(r.ReplacedBy), r)
	}
	return r
}

// unknownAgentRecord returns the record for a caller that may belong to an agent, though no record says which.
func unknownAgentRecord(h *store.Store) *directory.Record {
	r := NonAgent(h, naming.Script)
	r.BoundRoles = []string{directory.AnyRole}
	return r
}

// StarterOf returns the agent that started ancestry[0], which is a harness, or nil: from its
// shell, through a multiplexer, or as a teammate.
func StarterOf(h *store.Store, ancestry []place.Process) *directory.Record {
	if harness.IsSharedDaemon(ancestry[0]) {
		return nil
	}
	spec, args := harness.Lookup(harness.Of(ancestry[0])), ancestry[0].Args()
	if i := slices.Index(args, spec.LeadFlag); spec.LeadFlag != "" && i >= 0 && i+1 < len(args) {
		if lead := h.Agents.ByAddress(ConversationAddress(h, spec.Name, args[i+1])); lead != nil {
			return lead
		}
	}
	switch outer, shared := NearestAgent(h, ancestry[1:]); {
	case shared.PID != 0:
		return underDaemon(h, shared, harness.Conversation(ancestry[0].Env))
	case outer != nil:
		return outer
	}
	if claim := h.Launches().Starter(ancestry); claim.Agent != "" {
		return claimant(h, claim.Agent)
	}
	return nil
}

// InheritFromStarter puts r under the rules of its starter, which may be nil or not an
// agent. Otherwise an agent could evade its rules by starting another.
func InheritFromStarter(h *store.Store, r, starter *directory.Record) {
	if starter == nil {
		return
	}
	if starter.Address == r.Address || starter.Process == r.Process { // it takes its starter's place
		r.BoundRoles = Union(r.BoundRoles, starter.BoundRoles, starter.Spawn.Roles, []string{starter.GivenRole})
		r.Parent, r.Starters = starter.Parent, Union(r.Starters, Lineage(starter))
		return
	}
	r.BoundRoles = Union(r.BoundRoles, SenderSide(h, starter).Roles)
	if starter.IsAgent() && starter.Stored() {
		r.Parent, r.Starters = ParentOrSelf(h, starter).Address, Union(r.Starters, Lineage(starter))
	}
}

// Lineage returns the addresses of an agent and of all the agents that started it, directly or indirectly.
func Lineage(r *directory.Record) []string {
	return Union([]string{r.Address, r.Parent}, r.Starters, r.Spawn.By)
}

// Union returns the words of some lists, sorted, each once, and without "".
func Union(lists ...[]string) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
	return slices.DeleteFunc(all, func(word string) bool { return word == "" })
}
