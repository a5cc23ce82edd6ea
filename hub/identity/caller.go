// Package identity determines who is calling, and interprets an agent's record: its role, its state and who started it.
//
// Start with [Identify]. The process tree decides, and a caller that cannot be identified for certain never gets more trust.
package identity

import (
	"cmp"
	"os"
	"slices"

	"panetalk/harness"
	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// A Caller is an agent, a person or a script that uses the hub. It is safe for concurrent use, except
// for [membership.Join], [membership.RegisterSelf] and [membership.Leave].
type Caller struct {
	Store            *store.Store
	Self             *directory.Record
	Ancestry         []place.Process // of the process that calls
	TypedByUser      bool            // its user has just typed what it sends
	ConfirmsDelivery bool            // what it reads is placed only once its plugin says so
	OmitBodies       bool            // it reads mail without bodies, and gets each from [mail.WithBody]
	Launched         bool            // its agent is not its ancestor, but had a multiplexer start it
	reclaimable      bool            // a person at its terminal could take it over
}

// Identify returns who this process acts for. It does not query any multiplexer.
func Identify(h *store.Store) *Caller { return FromAncestry(h, place.Ancestry(os.Getpid())) }

// FromAncestry is [Identify] for a program that has read its own ancestry already.
func FromAncestry(h *store.Store, ancestry []place.Process) *Caller {
	return identify(h, ancestry, harness.Conversation(os.Getenv))
}

// InConversation is [Identify] for a server that runs under a shared daemon, which names the
// conversation in each request. Anywhere else the process tree decides.
func InConversation(h *store.Store, conversation string) *Caller {
	return identify(h, place.Ancestry(os.Getpid()), conversation)
}

// identify decides who is calling. The first match wins: an agent in the process tree, the agent that had a
// multiplexer start it, the agent that the environment names, the person, a script.
func identify(h *store.Store, ancestry []place.Process, conversation string) *Caller {
	c := &Caller{Store: h, Ancestry: ancestry}
	home := len(ancestry) > 0 && h.Agents.OutsideSandbox()
	found, shared := NearestAgent(h, ancestry)
	switch {
	case shared.PID != 0:
		c.Self = cmp.Or(underDaemon(h, shared, conversation), NonAgent(h, naming.Script))
	case found == nil:
		c.Self = c.outsideAgents(home)
	case home || found.Stored():
		c.Self = found
		logFalseAgentVar(h, c)
	default: // a sandbox may well be named after its harness
		c.Self = cmp.Or(markedAgent(h), found)
	}
	return c
}

// outsideAgents identifies a caller that has no agent among its ancestors.
func (c *Caller) outsideAgents(home bool) *directory.Record {
	h := c.Store
	claim := h.Launches().Starter(c.Ancestry)
	atTerminal := userAtTerminal(c.Ancestry)
	c.reclaimable = atTerminal
	switch fromEnv := markedAgent(h); {
	case claim.Agent != "":
		c.Launched = true
		return c.warnPerson(claimant(h, claim.Agent))
	case claim.At != 0 && home && atTerminal: // taken over
		return NonAgent(h, naming.Human)
	case fromEnv != nil:
		return c.warnPerson(fromEnv)
	case naming.Kind(os.Getenv(naming.AgentEnvVar)) == naming.Agent, launchedUnrecorded(c.Ancestry), atTerminal && outlivedHub(h, c.Ancestry):
		return c.warnPerson(unknownAgentRecord(h))
	case home && atTerminal:
		return NonAgent(h, naming.Human)
	case len(c.Ancestry) > 0 && c.Ancestry[0].Terminal:
		return NonAgent(h, naming.Script)
	}
	if agent := h.Launches().ByPath(c.Ancestry, guardsFolder); agent != "" {
		c.Launched = true
		return claimant(h, agent)
	}
	return NonAgent(h, naming.Script)
}

// warnPerson warns a user who typed this command at a shell that it runs as an agent, and returns that agent.
func (c *Caller) warnPerson(r *directory.Record) *directory.Record {
	if TypedAtShell(c.Ancestry) {
		c.Store.Warnf("an agent started this shell or typed into it, so commands here run as %s. If you are the user, type: "+
			"panetalk takeover",
			Label(c.Store, r))
	}
	return r
}

// markedAgent returns the agent that the environment names, by a harness's session variable or by [naming.AgentEnvVar].
func markedAgent(h *store.Store) *directory.Record {
	for _, spec := range harness.Known {
		if id := os.Getenv(spec.SessionVar); id != "" {
			if r := h.Agents.ByAddress(ConversationAddress(h, spec.Name, id)); r != nil {
				return r
			}
		}
	}
	if envAddress := os.Getenv(naming.AgentEnvVar); naming.Kind(envAddress) == naming.Agent {
		if r := h.Agents.ByAddress(envAddress); r != nil && !r.IsRemote() {
			return r
		}
	}
	return nil
}

// logFalseAgentVar logs a [naming.AgentEnvVar] that contradicts the process tree.
func logFalseAgentVar(h *store.Store, c *Caller) {
	envAddress := os.Getenv(naming.AgentEnvVar)
	if envAddress == "" || c.Self.Owns(envAddress) {
		return
	}
	if naming.Kind(envAddress) == naming.Agent {
		claimed := h.Agents.ByAddress(envAddress)
		if claimed == nil || claimed.Life() == place.Dead || c.DescendsFrom(claimed.Process) {
			return // merely inherited
		}
	}
	LogAccessDenied(h, c.Self.Address, textutil.Escape(envAddress), naming.AgentEnvVar+" names someone else; the process tree decides")
}

// DescendsFrom reports whether a process is among the caller's ancestors.
func (c *Caller) DescendsFrom(id place.ID) bool {
	return slices.ContainsFunc(c.Ancestry, func(p place.Process) bool { return p.ID == id })
}

// Address returns the caller's address. Its scheme tells agent, human and script apart.
func (c *Caller) Address() string { return c.Self.Address }

// Agent returns the caller as recorded, and whether it is an agent. It does not query any multiplexer.
func (c *Caller) Agent() (profile.Agent, bool) {
	return Describe(c.Store, c.Current()), c.Self.IsAgent()
}

// Where returns the caller with its current place.
func (c *Caller) Where() profile.Agent {
	r := *c.Current()
	if !r.IsAgent() || c.treeShows(&r) {
		r.Place = Locate(c.Store, c.Ancestry)
		r.Guarded = r.Guarded || GuardsFirst(os.Getenv("PATH"))
	}
	return Describe(c.Store, &r)
}

// Current returns the caller's record as it is now, which for a long-lived caller may have changed.
func (c *Caller) Current() *directory.Record {
	if !c.Self.IsAgent() {
		return c.Self
	}
	return cmp.Or(c.Store.Agents.ByAddress(c.Self.Address), c.Self)
}

// AsTester returns the tester, if the caller is a script and the rules enable the tester. Everything that the tester sends is in
// one of its own threads. It sees no other thread, and no mail that results from its messages reaches the human's inbox.
func (c *Caller) AsTester() (*Caller, error) {
	h := c.Store
	var problem *errs.Error
	switch {
	case !h.Rules().Tester:
		problem = errs.TesterOff.New("the tester is turned off (%s): a person can set tester = true in %s",
			h.Cite(rules.Source{Key: "tester"}), h.RulesFile)
	case c.Self.IsPerson():
		problem = errs.NotAScript.New("only a script can be the tester, and this is a person's terminal: " +
			"start the script with none, as setsid -w does")
	case c.Self.IsAgent():
		problem = errs.NotAScript.New("only a script can be the tester, and this is the agent %s: leave out --tester", c.Self.Address)
	default:
		return &Caller{Store: h, Self: NonAgent(h, naming.Tester), Ancestry: c.Ancestry}, nil
	}
	LogAccessDenied(h, c.Self.Address, "", problem.Code+": "+problem.Message)
	return nil, problem
}
