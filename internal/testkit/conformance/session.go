package conformance

import (
	"cmp"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
)

// A Session is a real harness in the window "desk", in a world with panetalk installed.
type Session struct {
	*harnesstest.Agent
	V       harnesstest.Variant
	T       *sharedT
	W       *rig.World
	Hosts   *harnesstest.Hosts
	Peer    *rig.Agent // a stand-in agent named "peer"
	Address string     // of the conversation, as last seen by [Session.WaitJoined]
	Prefix  string     // where panetalk is installed, if the session has its own copy
}

// Configure adds to the harness's settings. Call it before the install.
func (s *Session) Configure(settings harnesstest.Settings) string {
	s.T.Helper()
	return s.Hosts.Configure(s.V.Kind, settings)
}

// Install runs panetalk install, into Prefix if that is set.
func (s *Session) Install() rig.Result {
	s.T.Helper()
	argv := []string{"panetalk", "install", "--yes"}
	if s.Prefix != "" {
		argv = append(argv, "--prefix", s.Prefix)
	}
	return s.W.Run(argv...).OK()
}

// Start installs panetalk and starts the harness, both with default settings.
func (s *Session) Start() {
	s.T.Helper()
	s.StartWith(harnesstest.Options{})
}

// StartWith is [Session.Start] with more options.
func (s *Session) StartWith(options harnesstest.Options) {
	s.T.Helper()
	s.Install()
	s.Launch(options)
	s.Peer = s.W.Join("peer")
	s.WaitStarted()
}

// Launch starts the harness, and does not wait.
func (s *Session) Launch(options harnesstest.Options) {
	s.T.Helper()
	options.Window, options.Args = cmp.Or(options.Window, "desk"), slices.Concat(s.V.Args, options.Args)
	if s.V.UnderRun && options.Via == nil {
		options.Via = []string{cmp.Or(s.Prefix, s.W.Prefix) + "/bin/panetalk", "run", "--"}
	}
	s.Agent = s.Hosts.Launch(s.V.Kind, options)
}

// Another launches the same harness in a second window of the world.
func (s *Session) Another(options harnesstest.Options) *Session {
	s.T.Helper()
	other := *s
	other.Launch(options)
	return &other
}

// WaitStarted waits until a launched harness has joined and is at rest.
// One that joins at its first prompt is given that, and mail from before must be kept for it.
func (s *Session) WaitStarted() {
	s.T.Helper()
	s.WaitReady()
	if s.V.JoinsAtFirstPrompt {
		early := s.SendFrom(s.W.Caller, s.Window, "before any prompt")
		s.Has("the sender's note", early.Note, "no panetalk plugin running")
		s.Agent.Turn("hello")
		s.WaitJoined()
		s.ReadOnce(early.ID)
	}
	s.WaitJoined()
	s.wakeIntoAConversation()
	s.WaitTurnOver()
}

// wakeIntoAConversation has mail begin the first turn of an agent that has joined with no conversation.
func (s *Session) wakeIntoAConversation() {
	s.T.Helper()
	if s.V.MovesAtFirstTurn {
		s.ReadOnce(s.Mail(hub.Steering, "before any conversation"))
		s.WaitJoined()
	}
}

// WaitJoined waits until the plugin has joined, and notes the address.
func (s *Session) WaitJoined() {
	s.T.Helper()
	s.Wait("its plugin to join", func() bool {
		s.Address = s.Entry().Address
		return s.Address != ""
	})
}

// Can reports whether the variant declares an ability.
func (s *Session) Can(ability string) bool { return slices.Contains(s.V.Can, ability) }

// Roster lists the live agents.
func (s *Session) Roster() (agents []hub.Agent) {
	s.T.Helper()
	s.W.Run("panetalk", "roster", "--json").OK().JSON(&agents)
	return agents
}

// Entry is the roster's entry for the pane, or zero until the plugin has joined.
func (s *Session) Entry() hub.Agent {
	s.T.Helper()
	for _, agent := range s.Roster() {
		if agent.Pane == s.Pane && len(agent.Can) > 0 {
			return agent
		}
	}
	return hub.Agent{}
}

// WaitState waits until the roster has the agent in a state.
func (s *Session) WaitState(state string) {
	s.T.Helper()
	s.Wait("the roster to say "+state, func() bool { return s.Entry().State == state })
}

// WaitTurnOver waits until both the hub and the harness have the agent at rest.
func (s *Session) WaitTurnOver() {
	s.T.Helper()
	s.Wait("it to rest", func() bool { return !s.Busy() && s.Entry().State == hub.Idle && !s.Busy() })
}

// Rules sets the hub's rules, and returns the function that takes them away.
func (s *Session) Rules(text string) (restore func()) {
	s.W.Write("hub/rules.toml", text)
	return func() { s.W.Write("hub/rules.toml", "") }
}

// ClearDraft empties the prompt.
func (s *Session) ClearDraft() {
	s.T.Helper()
	s.Press("C-e", "C-u")
	s.WaitDraft("")
}

// Has fails the scenario unless a text holds each part.
func (s *Session) Has(what, text string, parts ...string) {
	s.T.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.T.Errorf("%s lacks %q:\n%.3000s", what, part, text)
		}
	}
}

// Lacks fails the scenario if a text holds any part.
func (s *Session) Lacks(what, text string, parts ...string) {
	s.T.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			s.T.Errorf("%s holds %q:\n%.3000s", what, part, text[max(0, at-1000):])
		}
	}
}

// BeginConversation has the person begin a new conversation, and waits until it has joined.
func (s *Session) BeginConversation() {
	s.T.Helper()
	old := s.Address
	s.Submit(s.V.NewConversation)
	if s.V.JoinsAtFirstPrompt {
		s.Wait("the old conversation to leave the screen", func() bool { return !strings.Contains(s.Screen(), turnEnd) })
		s.WaitReady()
		s.Turn("hello again")
	}
	s.Wait("a new address", func() bool {
		s.Address = s.Entry().Address
		return s.Address != old && s.Address != ""
	})
	s.wakeIntoAConversation()
	s.WaitTurnOver()
}
