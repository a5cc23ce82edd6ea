package codex_test

import (
	"testing"

	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/model"
)

func TestWithNoPromptHistory(t *testing.T) {
	run(t, func(s *session) {
		s.Configure(settings{"history": settings{"persistence": "none"}})
		s.Start()
	}, queuedPromptIsNotThePersons, promptQueuedInATurnIsNotThePersons)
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

func promptQueuedInATurnIsNotThePersons(s *session) {
	first := s.Calls()
	_, gate := s.HoldWake("wake up", model.Shell("true"),
		conformance.Send("peer", "in the turn"), model.Say("One."), conformance.Send("peer", "after the turn"), model.Say("Two."))
	s.Peer.Run("codex", "queue", "--thread", s.ID(), "--message", "write to peer").OK()
	gate.Release()
	s.Has("a send in the turn", s.ResultAt(first+2), conformance.Refused)
	s.Has("a send in the queued prompt's turn", s.ResultAt(first+4), conformance.Refused)
}
