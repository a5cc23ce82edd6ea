package pi_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

func TestBeforeThereIsAFile(t *testing.T) {
	run(t, func(s *session) { s.StartWith(harnesstest.Options{Args: []string{"--session-id", "fixed"}}) }, crashLosesNothing)
}

// A new conversation is only in memory during its first model call, so its mail is not placed yet.
func crashLosesNothing(s *session) {
	id, _ := s.HoldWake("the very first entry", model.Say("never said"))
	s.Kill()
	if state := s.Trace(id).State; state != "fetched" || s.File() != "" {
		s.T.Errorf("the mail is %s, and the conversation's file is %q", state, s.File())
	}
	s.Resume()
	s.ReadOnce(id)
}

func TestConversationsUnderRun(t *testing.T) {
	via := []string{"panetalk", "run", "--name", "ledger", "--role", "reviewer", "--"}
	run(t, func(s *session) { s.StartWith(harnesstest.Options{Via: via}) },
		survivesReload, secondPiGetsNoMail, approvalAndMailStayWithAConversation, takenInterruptSurvivesACrash, survivesAStorm)
}

func survivesReload(s *session) {
	s.Turn("the first prompt")
	before, info := bridge(s), s.Mail(hub.Info, "sent before the reload")
	s.Submit("/reload")
	s.WaitFor("Reloaded")
	s.ReadOnce(s.Mail(hub.Steering, "sent after the reload"), info)
	if now := s.Entry(); now.Address != s.Address || now.Name != "ledger" || now.Role != "reviewer" || bridge(s) == before {
		s.T.Errorf("%s is %+v", s.Address, now)
	}
	s.Lacks("a typed turn after the reload", s.Turn("tell peer", conformance.Send("peer", "hello")), conformance.Refused)
	path := s.Turn("show the path", model.Shell("echo $PATH"))
	if !strings.HasPrefix(path, s.W.Shims+":") || strings.Count(path, s.W.Shims) != 1 {
		s.T.Errorf("PATH is %s", path)
	}
}

// Pi lets two processes open one conversation. The first keeps the address.
func secondPiGetsNoMail(s *session) {
	s.Turn("make a file")
	second := s.Another(harnesstest.Options{Window: "twin", Args: []string{"--session", s.File()}})
	second.WaitFor("panetalk is off")
	s.ReadOnce(s.Mail(hub.Steering, "for the first of the two"))
	talk(second, "status", "also open in process")
	second.Kill()
}

func approvalAndMailStayWithAConversation(s *session) {
	defer s.Rules(`first_contact = "ask"`)()
	s.Turn("begin the old one")
	s.W.Join("north")
	s.Submit("/talk north: it is me")
	s.Pick(s.V.Selected, "Yes, and remember", func() bool { return strings.Contains(s.Screen(), "│ it is me") })
	old := s.Address
	s.Mail(hub.Info, "for the old conversation")

	s.BeginConversation()
	s.Has("the shell's mark", s.Turn("who are you?", model.Shell("echo $PANETALK_AGENT")), s.Address)
	s.Submit("/talk north: it is me again")
	s.Pick(s.V.Selected, "Not now", func() bool { return strings.Contains(s.Screen(), "a person must approve") })

	s.Submit("/resume")
	s.WaitFor("Resume Session")
	s.Wait("the list, below the conversation", func() bool { return strings.Count(s.Screen(), "who are you?") > 1 })
	s.Press("Down", "Enter")
	s.Wait("the old address", func() bool { return s.Entry().Address == old })
	s.Address = old
	s.Turn("back again")
	s.Has("the old conversation's next turn", conformance.Fresh(s.Last()), "for the old conversation")
}

func takenInterruptSurvivesACrash(s *session) {
	s.Turn("make a file")
	s.Hold("think for long", model.Say("never said"))
	id := s.Mail(hub.Interrupt, "taken and never placed")
	s.WaitReceipt(id, "fetched")
	s.Kill()
	s.Resume()
	s.ReadOnce(id)
}

// Mail of every priority arrives while Esc is pressed, model calls fail, and the bridge and Pi are killed.
func survivesAStorm(s *session) {
	s.Turn("begin")
	prompts, random := s.Conversation().Prompts(), rand.New(rand.NewPCG(1, 2))
	steps := []model.Step{model.Shell("sleep 0.1"), model.Say("ok"), model.Fail(503), model.Shell("true"), model.Say("ok")}
	s.Model.Answer(func(model.Request) model.Step { return steps[s.Calls()%len(steps)] })
	var ids []string
	for i := range 60 {
		priority := []string{hub.Interrupt, hub.Steering, hub.Advisory, hub.Info}[random.IntN(4)]
		ids = append(ids, s.Mail(priority, fmt.Sprint("storm ", i)))
		switch fault := random.IntN(8); {
		case i%25 == 24:
			s.Kill()
			s.Resume()
		case fault == 0:
			signalBridge(s, syscall.SIGKILL)
		case fault == 1 && s.Busy():
			s.Esc()
		}
	}
	s.Model.Answer(nil)
	s.WaitTurnOver() // a run that Esc is still ending may take the next mail, which then waits for another turn
	s.ReadOnce(s.Mail(hub.Steering, "the calm"))
	// The calm may have steered a turn that was under way, and info waits for a new one.
	s.ReadOnce(s.Mail(hub.Steering, "a new turn"))
	s.ReadOnce(ids...)
	if now := s.Conversation().Prompts(); !slices.Equal(now, prompts) {
		s.T.Errorf("stored as the person's: %q", now)
	}
}
