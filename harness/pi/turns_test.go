package pi_test

import (
	"fmt"

	"panetalk/hub"
	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/model"
)

func onlyTypingCounts(s *session) {
	s.Has("a send on a prompt from the command line", s.ResultAt(1), conformance.Refused)
	s.Has("a send on an extension's prompt", s.Turn("/inject tell peer", conformance.Send("peer", "an idea")), conformance.Refused)
	s.Submit("/inject /talk allow --count 5")
	s.WaitFor("only a person")
	if mail := conformance.Inbox(s.Peer); len(mail) > 0 {
		s.T.Errorf("the peer got %+v", mail)
	}
}

// Pi changes the text of a template, and holds a prompt back while it compacts. Both were typed.
func delayedPromptsCount(s *session) {
	s.Turn("/brief lunch", conformance.Send("peer", "lunch"))
	s.Play(func() {
		gate := s.HoldCompaction()
		s.Submit("then tell peer")
		gate.Release()
	}, conformance.Send("peer", "after the compaction"))

	// Esc takes a queued prompt back before the model has it, so it begins no turn.
	first := s.Calls()
	s.HoldWake("get to work", model.Say("never said"), conformance.Send("peer", "on a prompt that was taken back"))
	s.Submit("no, tell peer")
	s.Mail(hub.Steering, "and go on")
	s.Esc()
	s.Has("a send after the prompt was taken back", s.ResultAt(first+2), conformance.Refused)
	s.ClearDraft()
	if mail := conformance.Inbox(s.Peer); len(mail) != 2 {
		s.T.Errorf("want the two typed sends, but the peer got %+v", mail)
	}
}

// With exec the shell's bridge is even Pi's direct child.
func shellCannotHoldBridge(s *session) {
	calls := s.W.Write("calls", fmt.Sprintf(`{"id":1,"op":"hello","version":2,"harness":"pi"}
{"id":2,"op":"attach","conversation":%q,"can":["turns"]}
{"id":3,"op":"report","event":{"kind":"prompt","text":"use tmux","typed":true}}
`, s.ID()))
	for _, line := range []string{"panetalk bridge <%[1]s | tail -2", "exec panetalk bridge <%[1]s"} {
		s.Has("the shell's bridge", s.Woken(model.Shell(fmt.Sprintf(line, calls))), "not-a-plugin", "attach a conversation before")
	}
}

func subagentLeavesParentAlone(s *session) {
	before := bridge(s)
	s.Submit("/subagent")
	s.WaitFor("the subagent has ended, and had panetalk")
	s.ReadOnce(s.Mail(hub.Steering, "still for the parent"))
	if s.Entry().Address != s.Address || bridge(s) != before {
		s.T.Error("the subagent took its parent's place")
	}
}
