package chaos

import (
	"fmt"
	"slices"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

const openRules = machines.NoLimits + "[[allow]]\nfrom = \"*\"\nto = \"*\"\nmax = \"interrupt\"\n"

// A site is one machine, with half of the harnesses.
type site struct {
	*machines.Machine
	hosts  *harnesstest.Hosts
	person party
}

// A seat is one agent, which keeps its conversation, and so its address, through every fault.
type seat struct {
	*harnesstest.Agent
	party
	variant harnesstest.Variant
	site    *site
	ledger  *ledger
	files   []string
}

func (r *run) setUp() {
	for _, name := range []string{"server", "desk"} {
		r.sites = append(r.sites, r.newSite(name))
	}
	server, desk := r.sites[0], r.sites[1]
	server.Do("serve", "--listen", "127.0.0.1:0").OK()
	desk.Do("join", server.Invite()).OK()
	machines.AllOnline(server.Machine, desk.Machine)

	// One at a time, since all starts at once can outlast the rig's timeout on a busy machine.
	for i, kind := range harnesstest.Kinds {
		m := r.sites[i%len(r.sites)]
		name := fmt.Sprintf("%s-%s", kind, m.Name)
		s := &seat{variant: kind.Variants()[0], party: party{name: name}, site: m, ledger: r.ledger}
		s.Agent = m.hosts.Start(kind, harnesstest.Options{Window: name})
		r.seats = append(r.seats, s)
		s.begin()
	}
	for _, m := range r.sites {
		rig.Wait(r.t, m.Name+" to list all agents", func() bool { return slices.Equal(m.live(), r.addresses()) })
	}
}

func (r *run) newSite(name string) *site {
	rig.Prefix(r.t, "panetalk-mcp")
	m := &site{Machine: machines.New(r.t, name)}
	if m.Mkdir(m.Hub); r.canFill {
		mountDisk(r.t, m.Hub)
	}
	m.hosts = harnesstest.New(r.t, m.World)
	m.hosts.Configure(harnesstest.Pi, harnesstest.Settings{"compaction": harnesstest.Settings{"keepRecentTokens": 500}})
	m.Write(m.Hub+"/rules.toml", openRules)
	m.Run("panetalk", "install", "--yes").OK()
	var person hub.Agent
	m.Person().Run("panetalk", "where", "--json").OK().JSON(&person)
	m.person = party{"the person", person.Address}
	return m
}

// begin waits for the agent to join, and gives it a first turn, so that there is a conversation to resume.
func (s *seat) begin() {
	s.Wait("it to join", func() bool { return s.listed() != "" })
	s.turn("Begin.")
	s.address = s.listed() // some harnesses have no conversation before that
	s.noteFile()
	s.ledger.typed(s.variant.WakePrompt)
	if !s.wakes() {
		s.ledger.neverWakes(s.address)
	}
}

func (s *seat) wakes() bool { return slices.Contains(s.variant.Can, hub.CanWake) }

// turn has the person type a prompt, and waits until the conversation has it and the agent is at rest.
func (s *seat) turn(prompt string) {
	s.submit(prompt)
	s.Wait("a model call with the prompt", func() bool { return s.drain().Count(prompt) > 0 })
	s.WaitIdle()
}

func (s *seat) submit(text string) {
	s.ledger.typed(text)
	s.Submit(text)
}

func (s *seat) noteFile() {
	if file := s.File(); file != "" && !slices.Contains(s.files, file) {
		s.files = append(s.files, file)
	}
}

// conversations reads each file that the agent has had. There should be one.
func (s *seat) conversations() (all harnesstest.Conversation) {
	s.noteFile()
	for _, file := range s.files {
		if file != s.File() {
			all = append(all, harnesstest.ReadConversation(s.Kind, file)...)
		}
	}
	return append(all, s.Conversation()...)
}

// listed is the address under which the agent's plugin has joined, or "".
func (s *seat) listed() string {
	for _, agent := range s.site.roster() {
		if agent.Machine == s.site.Name && agent.Pane == s.Pane && len(agent.Can) == len(s.variant.Can) {
			return agent.Address
		}
	}
	return ""
}

func (m *site) roster() (agents []hub.Agent) {
	if result := m.Run("panetalk", "roster", "--json"); result.Code == 0 {
		result.JSON(&agents)
	}
	return agents
}

func (m *site) live() (addresses []string) {
	for _, agent := range m.roster() {
		addresses = append(addresses, agent.Address)
	}
	slices.Sort(addresses)
	return addresses
}

func (r *run) addresses() (all []string) {
	for _, s := range r.seats {
		all = append(all, s.address)
	}
	slices.Sort(all)
	return all
}

// checkRosters wants each machine to end with the agents that it began with, and no other.
func (r *run) checkRosters() {
	for _, m := range r.sites {
		if !within(rig.Timeout, func() bool { return slices.Equal(m.live(), r.addresses()) }) {
			r.ledger.conflict("%s lists %v, and should list %v", m.Name, m.live(), r.addresses())
		}
	}
}
