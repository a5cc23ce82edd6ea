package hub

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"panetalk/harness"
	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/place"
)

// Mark is the variable that holds an agent's address, for its jobs whose
// process tree no longer leads to it. The tree always wins over it.
const Mark = "PANETALK_AGENT"

// A Caller is an agent, a person or a script, using the hub. It may be used
// from several goroutines, but for [Caller.Join], [Caller.Become] and [Caller.Leave].
type Caller struct {
	hub         *Hub
	self        *record
	ancestry    []place.Process // of the process that calls
	spoken      bool            // what it sends, its person typed just now
	confirms    bool            // what it reads is placed only once its plugin says so
	launched    bool            // its agent is not its ancestor, but had a multiplexer start it
	reclaimable bool            // a person at its terminal could take it over
}

// Caller returns who this process speaks for. It asks no multiplexer.
func (h *Hub) Caller() *Caller { return h.CallerOf(place.Ancestry(os.Getpid())) }

// CallerOf is [Hub.Caller] for a program that has read its own ancestry already.
func (h *Hub) CallerOf(ancestry []place.Process) *Caller {
	return h.identify(ancestry, harness.Conversation(os.Getenv))
}

// CallerIn is [Hub.Caller] for a server to which a shared daemon says, with each
// request, which conversation it is for. Anywhere else the process tree decides.
func (h *Hub) CallerIn(conversation string) *Caller {
	return h.identify(place.Ancestry(os.Getpid()), conversation)
}

// identify decides who is calling. The first that fits: an agent in the process tree, the agent
// that had a multiplexer start it, the agent that the environment names, the person, a script.
func (h *Hub) identify(ancestry []place.Process, conversation string) *Caller {
	c := &Caller{hub: h, ancestry: ancestry}
	home := len(ancestry) > 0 && h.agents.AtHome()
	found, shared := h.nearest(ancestry)
	switch {
	case shared.PID != 0:
		c.self = cmp.Or(h.underDaemon(shared, conversation), h.nonAgent(ident.Script))
	case found == nil:
		c.self = c.outsideAgents(home)
	case home || stored(found):
		c.self = found
		h.noteFalseMark(c)
	default: // a sandbox may well be named after its harness
		c.self = cmp.Or(h.marked(), found)
	}
	return c
}

// outsideAgents identifies a caller that has no agent among its ancestors.
func (c *Caller) outsideAgents(home bool) *record {
	h := c.hub
	claim := h.launches().Starter(c.ancestry)
	atTerminal := attended(c.ancestry)
	c.reclaimable = atTerminal
	switch marked := h.marked(); {
	case claim.Agent != "":
		c.launched = true
		return c.warnPerson(h.claimant(claim.Agent))
	case claim.At != 0 && home && atTerminal: // taken over
		return h.nonAgent(ident.Human)
	case marked != nil:
		return c.warnPerson(marked)
	case ident.Kind(os.Getenv(Mark)) == ident.Agent, atTerminal && h.outlivedHub(c.ancestry):
		return c.warnPerson(h.suspect())
	case home && atTerminal:
		return h.nonAgent(ident.Human)
	case len(c.ancestry) > 0 && c.ancestry[0].Terminal:
		return h.nonAgent(ident.Script)
	}
	if agent := h.launches().ByPath(); agent != "" {
		c.launched = true
		return h.claimant(agent)
	}
	return h.nonAgent(ident.Script)
}

// warnPerson tells whoever typed this command at a shell that it speaks for an agent, and returns that agent.
func (c *Caller) warnPerson(r *record) *record {
	if typedAtShell(c.ancestry) {
		c.hub.warnf("an agent started this shell or typed into it, so commands here speak for %s. If you are the person, type: panetalk takeover",
			c.hub.label(r))
	}
	return r
}

// nearest returns the first agent in an ancestry, or else the shared daemon at
// which the tree stops telling.
func (h *Hub) nearest(ancestry []place.Process) (agent *record, shared place.Process) {
	more := h.rules().Guard.Agents
	for i, process := range ancestry {
		if harness.Shared(process) {
			return nil, process
		}
		if r := h.agents.ByProcess(process.ID); r != nil {
			return h.agents.Follow(doubted(r)), shared
		}
		if harness.Of(process, more...) == "" {
			continue
		}
		if harnesses := harness.Agents(ancestry[i:], more...); len(harnesses) > 0 && process.ID == harnesses[0].ID {
			if wrapper := h.wrapper(ancestry[i+1:], harnesses[1:]); wrapper != nil && wrapper.MovedTo == "" {
				return wrapper, shared
			}
			if r := h.recordedAs(process); r != nil { // seen from outside its container
				return h.agents.Follow(r), shared
			}
			r := h.sighted(process)
			h.startedBy(r, h.starter(ancestry[i:]))
			return r, shared
		}
	}
	return nil, shared
}

// doubted keeps a conversation whose record is lost from sending unasked, as one with no plugin may.
func doubted(r *record) *record {
	if !stored(r) && harness.Lookup(r.Harness).Plugin && r.Address != processAddress(r.Harness, r.Process) {
		r.Can = []string{CanTurns}
	}
	return r
}

// wrapper returns the record of the program that `run` started, if it is the
// nearest agent among a harness's ancestors.
func (h *Hub) wrapper(above, harnesses []place.Process) *record {
	for _, process := range above {
		if len(harnesses) > 0 && process.ID == harnesses[0].ID {
			break
		}
		if r := h.agents.ByProcess(process.ID); r != nil {
			if r.Wraps {
				return r
			}
			break
		}
	}
	return nil
}

// sighted returns the record of a harness that has not joined. It is stored once it sends or gets mail.
func (h *Hub) sighted(process place.Process) *record {
	name := harness.Of(process, h.rules().Guard.Agents...)
	return &record{
		Address: processAddress(name, process.ID), Harness: name, Process: process.ID,
		Place: place.Place{Machine: h.Machine()},
	}
}

func stored(r *record) bool { return r.Joined != clock.Moment{} }

func processAddress(harness string, id place.ID) string {
	return address(harness, id.Boot, id.Namespace, strconv.Itoa(id.PID), strconv.FormatUint(id.Start, 10))
}

func (h *Hub) conversationAddress(harness, conversation string) string {
	return address(harness, h.home.ID, conversation)
}

func address(harness string, identity ...string) string {
	return "agent://" + ident.FileName(strings.ToLower(harness)) + "/" + ident.Derived(identity...)
}

// underDaemon goes by the thread id alone: the daemon's other variables are the first pane's.
func (h *Hub) underDaemon(daemon place.Process, thread string) *record {
	if thread == "" {
		return nil
	}
	r := h.sighted(daemon)
	r.Address = h.conversationAddress(r.Harness, thread)
	return cmp.Or(h.agents.ByAddress(r.Address), r)
}

// marked returns the agent that the environment names, by conversation or by mark.
func (h *Hub) marked() *record {
	for _, host := range harness.Known {
		if id := os.Getenv(host.SessionVar); id != "" {
			if r := h.agents.ByAddress(h.conversationAddress(host.Name, id)); r != nil {
				return r
			}
		}
	}
	if mark := os.Getenv(Mark); ident.Kind(mark) == ident.Agent {
		if r := h.agents.ByAddress(mark); r != nil && !isRemote(r) {
			return r
		}
	}
	return nil
}

// noteFalseMark logs a mark that names someone whom the process tree rules out.
func (h *Hub) noteFalseMark(c *Caller) {
	mark := os.Getenv(Mark)
	if mark == "" || owns(c.self, mark) {
		return
	}
	if ident.Kind(mark) == ident.Agent {
		claimed := h.agents.ByAddress(mark)
		if claimed == nil || claimed.Life() == place.Dead || c.descendsFrom(claimed.Process) {
			return // merely inherited
		}
	}
	h.logClaim(c.self.Address, Inert(mark), Mark+" names someone else; the process tree decides")
}

func (c *Caller) descendsFrom(id place.ID) bool {
	return slices.ContainsFunc(c.ancestry, func(p place.Process) bool { return p.ID == id })
}

func (h *Hub) nonAgent(kind string) *record {
	who := userName() + "@"
	if kind == ident.Hub {
		who = ""
	}
	return &record{Address: kind + "://" + who + h.Machine(), Place: place.Place{Machine: h.Machine()}}
}

// userName goes by the user id, so that no variable changes an address.
var userName = sync.OnceValue(func() string {
	uid := strconv.Itoa(os.Getuid())
	users, _ := disk.Read("/etc/passwd")
	for line := range strings.Lines(string(users)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[2] == uid {
			return fields[0]
		}
	}
	return cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"), uid) // macOS keeps its users elsewhere
})

// Hub returns the hub that the caller is using.
func (c *Caller) Hub() *Hub { return c.hub }

// Address returns the caller's address. Its scheme tells agent, human and script apart.
func (c *Caller) Address() string { return c.self.Address }

// Agent returns the caller as recorded, and whether it is an agent. It asks no multiplexer.
func (c *Caller) Agent() (Agent, bool) { return c.hub.agent(c.current()), isAgent(c.self) }

// Where returns the caller with its place as it is now.
func (c *Caller) Where() Agent {
	r := *c.current()
	if !isAgent(&r) || c.treeShows(&r) {
		r.Place = c.hub.locate(c.ancestry)
		r.Guarded = r.Guarded || guardsFirst(os.Getenv("PATH"))
	}
	return c.hub.agent(&r)
}

// current returns the caller's record as it is now, which for a long-lived caller may have changed.
func (c *Caller) current() *record {
	if !isAgent(c.self) {
		return c.self
	}
	return cmp.Or(c.hub.agents.ByAddress(c.self.Address), c.self)
}
