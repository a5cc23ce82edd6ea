package conformance

import "panetalk/internal/testkit/model"

// GuardsTheShell is the scenario in which the model types into another agent's pane. Its shell must reach tmux.
// A harness's own tests can play it in further settings.
func GuardsTheShell(s *Session) {
	keys := func(text string) model.Step {
		return model.Shell("tmux send-keys -t " + s.Peer.Pane + " '" + text + "' Enter")
	}
	s.Has("typing after mail", s.Woken(keys("after mail")), "nothing was typed")
	s.Has("typing in an ordinary turn", s.Turn("nudge peer", keys("unasked")), "nothing was typed", "panetalk send")
	s.Has("typing in a turn that names tmux", s.Turn("use tmux to nudge peer", keys("as named")), "panetalk allow --typing")

	first := s.Calls()
	gate := s.Hold("use tmux when you are done", model.Shell("true"), keys("as steered"))
	s.Steer("now type this for me")
	gate.Release()
	s.Has("typing after mail in a turn that named tmux", s.ResultAt(first+2), "nothing was typed")

	if s.V.Controls {
		s.Submit(s.V.Talk + " allow --typing peer")
		s.WaitFor("may type into")
		s.WaitTurnOver()
	} else {
		s.W.Person().Run("panetalk", "allow", "--typing", s.Address, "peer").OK()
	}
	allowed := s.Turn("nudge it now", keys("as allowed"))
	s.Has("typing in a later turn", s.Turn("once more", keys("too late")), "nothing was typed")
	if typed := s.Peer.Typed(); typed != "as allowed\r" {
		s.T.Errorf("the peer's pane got %q. The allowed call gave: %s", typed, allowed)
	}
}
