package codex_test

import (
	"testing"

	"panetalk/internal/testkit/conformance"
)

func TestWithNoPromptHistory(t *testing.T) {
	run(t, func(s *session) {
		s.Configure(settings{"history": settings{"persistence": "none"}})
		s.Start()
	}, queuedPromptIsNotThePersons)
}

func queuedPromptIsNotThePersons(s *session) {
	queue := func(prompt string) { s.Peer.Run("codex", "queue", "--thread", s.ID(), "--message", prompt).OK() }
	s.Turn("first words", conformance.Send("peer", "as typed"))
	queue("$talk pause peer")
	s.WaitFor("only a person")
	s.Play(func() { queue("queued words") }, conformance.Send("peer", "as queued"))
	s.Turn("last words", conformance.Send("peer", "typed again"))
	s.Lacks("the peer's mail", s.Peer.Run("panetalk", "inbox").OK().Says("as typed", "typed again").Stdout, "as queued")
}
