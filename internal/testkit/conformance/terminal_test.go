package conformance

import (
	"path/filepath"
	"testing"

	"panetalk/internal/testkit/model"
)

func TestTerminalShell(t *testing.T) {
	start := func(s *Session) {
		s.Configure(s.V.TerminalShell)
		s.Start()
	}
	eachVariant(t, start, func(v variant) []row {
		return []row{{commandInATerminalIsTheAgents, v.TerminalShell != nil}}
	})
}

// A terminal must not make a command the person's. This judges by effects, since the harness may drop the output.
func commandInATerminalIsTheAgents(s *Session) {
	s.Turn("write to peer",
		model.Shell("tty > terminal"),
		model.Shell("panetalk send peer 'from a terminal'"),
		model.Shell("tmux send-keys -t "+s.Peer.Pane+" unasked Enter"),
		model.Shell("panetalk pause 2> refusal"))
	s.Has("the command's terminal", s.W.Read(filepath.Join(s.Dir, "terminal")), "/dev/")
	gotOnly(s, s.Peer, "from a terminal (asked)")
	if typed := s.Peer.Typed(); typed != "" {
		s.T.Errorf("the peer's pane got %q", typed)
	}
	s.Has("one of the person's controls", s.W.Read(filepath.Join(s.Dir, "refusal")), "only a person may")
}
