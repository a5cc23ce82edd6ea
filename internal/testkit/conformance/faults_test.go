package conformance

import (
	"slices"
	"strings"
	"sync/atomic"

	"panetalk/hub"
	"panetalk/internal/testkit/model"
)

func escLosesNoWaitingMail(s *Session) {
	s.Hold("think for long", model.Say("never said"))
	id := s.Steer("sent before Esc")
	s.Esc()
	if s.V.WaitsAfterEsc || !s.Can(hub.CanWake) {
		s.WaitFor(s.V.ShowsEscWait)
		s.WaitTurnOver()
		s.Turn("go on")
	}
	s.ReadOnce(id)
	s.Lacks("mail that never arrived before", Fresh(s.WaitRequest(id)), "repeat: you may")
}

// Esc on the call that carries mail stops the agent, as the person wants.
func escLeavesMailUnread(s *Session) {
	id, _ := s.HoldWake("cut off by Esc", model.Say("never said"))
	waitPlaced(s, id)
	s.Esc()
	s.WaitTurnOver()
	s.WaitReceipt(id, "placed")
	waitPlaced(s, id)
	s.Turn("go on")
	s.ReadOnce(id)
}

func failedCallIsReported(s *Session) {
	s.Model.Answer(model.Always(model.Fail(400)))
	id := s.SendFrom(s.Peer.Caller, s.Address, "meets a bad request").ID
	s.WaitReceipt(id, "failed")
	s.Has("the trace", s.Trace(id).Detail, "scripted failure 400")
	s.Peer.Run("panetalk", "inbox", "--wait", "50s").Says(id, "400")
	s.WaitTurnOver()
	s.Model.Answer(nil)
	s.Turn("try again")
	s.ReadOnce(id)
}

// answerAnnouncement has the model take a step for the next announcement of mail, in place of reading it.
func answerAnnouncement(s *Session, step model.Step) {
	var taken atomic.Bool
	s.Model.AnswerSide(func(r model.Request) (model.Step, bool) {
		return step, r.Side == model.Announcement && !taken.Swap(true)
	})
}

// After Esc or a failure in a wake's first call, the harness submits the wake again, beside the first copy.
func repeatedWakeDoublesNothing(s *Session) {
	gate := model.NewGate()
	answerAnnouncement(s, model.Say("never said").After(gate))
	id := s.Mail(hub.Steering, "cut off by Esc")
	s.Wait("the held call to show", func() bool { return gate.Reached() && s.Busy() })
	s.Press("Escape")
	s.ReadOnce(id)

	answerAnnouncement(s, model.Fail(400))
	id = s.Mail(hub.Steering, "meets a bad request")
	s.ReadOnce(id)
	if copies := s.Last().Count("call talk_inbox with id " + id); copies < 2 {
		s.T.Errorf("the wake is there %d times, so it could carry its mail", copies)
	}
}

func ignoredWakeStillBringsItsMail(s *Session) {
	for _, step := range []model.Step{model.Shell("true"), model.Say("not now")} {
		answerAnnouncement(s, step)
		s.ReadOnce(s.Mail(hub.Steering, "announced in vain"))
	}
}

func retriedCallIsNoFailure(s *Session) {
	s.Model.Queue(model.Fail(503), model.Cut("half an ans"))
	id := s.Mail(hub.Steering, "sent into an outage")
	s.ReadOnce(id)
	if slices.Contains(s.Receipts(id), "failed") {
		s.T.Error("a call that was retried counts as failed")
	}
}

func waitsOutACompaction(s *Session) {
	s.Turn("something to summarize", model.Shell("seq 200"))
	gate := s.HoldCompaction()
	if !s.V.CompactsUnseen {
		s.WaitState(hub.Busy)
	}
	before := s.Calls()
	id := s.Mail(hub.Steering, "sent during compaction")
	if s.V.FetchesAtOnce && !s.V.CompactsOutOfTurn {
		s.WaitReceipt(id, "fetched")
	}
	if s.Calls() != before {
		s.T.Error("a turn started beside the compaction")
	}
	gate.Release()
	s.ReadOnce(id)
}

// Mail that is summarized before any model call has read it must still reach the model word for word.
func outlivesASummary(s *Session) {
	before := len(s.Model.SideRequests())
	gate := s.Hold("fill the context", model.Shell("echo full").Using(s.V.FullContext))
	early := s.Mail(hub.Steering, "before the summary")
	late := s.Mail(hub.Steering, "after the summary, "+strings.Repeat("and at length, ", 20))
	gate.Release()
	s.WaitRead(early)
	s.WaitRead(late)
	if !slices.ContainsFunc(s.Model.SideRequests()[before:], func(r model.Request) bool { return r.Side == model.Compaction }) {
		s.T.Error("there was no compaction, so this shows nothing")
	}
}
