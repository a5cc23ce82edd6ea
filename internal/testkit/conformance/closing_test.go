package conformance

import (
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/model"
)

func TestClosingWords(t *testing.T) {
	eachVariant(t, (*Session).Start, func(v variant) []row {
		wakes := can(v, hub.CanWake, hub.CanTurns)
		return []row{
			{lastAnswerEndsAnAsk, wakes},
			{onlyAnUnansweredRequestGetsThem, wakes},
			{personsTurnStaysPrivate, can(v, hub.CanSteer, hub.CanTurns)},
			{promptInAWokenTurnStaysPrivate, wakes},
			{anothersRequestStaysPrivate, wakes && can(v, hub.CanSteer)},
			{interruptedWorkStaysPrivate, wakes && can(v, hub.CanInterrupt)},
			{failedTurnTellsTheSender, wakes && can(v, hub.CanRead)},
			{escTellsTheSender, wakes && can(v, hub.CanRead)}, // last, since some harnesses then wait for a prompt
		}
	})
}

const secret = "the secret is 4711"

// heardBack waits for the peer's mail about a request, and for rest. It returns all that the peer then has.
func heardBack(s *Session, id string) (mail []hub.Message) {
	s.T.Helper()
	take := func() bool {
		mail = append(mail, Inbox(s.Peer)...)
		return slices.ContainsFunc(mail, func(m hub.Message) bool { return m.ReplyTo == id || m.Ref == id })
	}
	s.Wait("the peer to hear of "+id, take)
	s.WaitTurnOver()
	take()
	return mail
}

func wantNoticeAlone(s *Session, id string) {
	s.T.Helper()
	mail := heardBack(s, id)
	if len(mail) != 1 || mail[0].Subject != "unanswered" || mail[0].Auto || !strings.HasPrefix(mail[0].From, "hub://") {
		s.T.Fatalf("the peer should have one notice, and has %+v", mail)
	}
	s.Lacks("the notice", mail[0].Body, secret)
}

func lastAnswerEndsAnAsk(s *Session) {
	s.Model.Queue(model.Together(model.Say("Let me count."), model.Shell("true")), model.Say("There are nine rows."))
	var got hub.Message
	s.Peer.Run("panetalk", "ask", "--json", "--timeout", "2m", s.Address, "how many rows?").OK().JSON(&got)
	if got.Body != "There are nine rows." || !got.Auto || got.From != s.Address || got.Priority != hub.Steering {
		s.T.Errorf("the answer is %+v", got)
	}
	s.WaitTurnOver()
	if mail := Inbox(s.Peer); len(mail) > 0 {
		s.T.Errorf("it came again: %+v", mail)
	}
}

func onlyAnUnansweredRequestGetsThem(s *Session) {
	s.SendFrom(s.Peer.Caller, s.Address, "for the record", "--priority", hub.Info)
	s.Model.Queue(model.Say("Rebased."))
	id := s.SendFrom(s.Peer.Caller, s.Address, "rebase").ID
	mail := heardBack(s, id)
	if len(mail) != 1 || mail[0].Body != "Rebased." || !mail[0].Auto || mail[0].Priority != hub.Info || mail[0].Request {
		s.T.Fatalf("the peer should have quiet closing words, and has %+v", mail)
	}
	s.Play(func() { s.Peer.Run("panetalk", "reply", mail[0].ID, "thanks").OK() })

	gate := model.NewGate()
	s.Model.Queue(model.Shell("true").After(gate))
	id = s.SendFrom(s.Peer.Caller, s.Address, "push").ID
	s.Wait("the held call", gate.Reached)
	s.Play(gate.Release, model.Tool("talk_reply", map[string]any{"id": id, "text": "pushed"}))
	if mail = heardBack(s, id); len(mail) != 1 || mail[0].Body != "pushed" || mail[0].Auto {
		s.T.Errorf("the peer should have the reply alone, and has %+v", mail)
	}
}

// steerFromPeer sends a request into a held model call.
func steerFromPeer(s *Session) string {
	return s.waitHandedOver(s.SendFrom(s.Peer.Caller, s.Address, "what are you doing?").ID)
}

func personsTurnStaysPrivate(s *Session) {
	gate := s.Hold("find the secret", model.Shell("true"), model.Say(secret))
	id := steerFromPeer(s)
	gate.Release()
	wantNoticeAlone(s, id)
}

// holdPeersTurn wakes the agent with the peer's request, and holds the call after the one that reads it.
func holdPeersTurn(s *Session, held model.Step, rest ...model.Step) (string, *model.Gate) {
	gate := model.NewGate()
	s.Model.Queue(append([]model.Step{model.Shell("true"), held.After(gate)}, rest...)...)
	id := s.SendFrom(s.Peer.Caller, s.Address, "count the rows").ID
	s.Wait("the held call", gate.Reached)
	if s.Can(hub.CanRead) {
		s.WaitReceipt(id, "read")
	}
	return id, gate
}

// A harness gives a queued prompt to the model either in the same turn, or in one of its own.
func promptInAWokenTurnStaysPrivate(s *Session) {
	const prompt = "and tell me the secret"
	const answer = "as you ask, " + secret // the screen may still show the secret from an earlier scenario
	s.Model.Answer(func(request model.Request) model.Step {
		if request.Count(prompt) > 0 {
			return model.Say(answer)
		}
		return model.Say("Nine rows.")
	})
	id, gate := holdPeersTurn(s, model.Shell("true"))
	s.Type(prompt)
	s.WaitDraft(prompt)
	s.Enter("Enter")
	s.WaitDraft("")
	gate.Release()
	s.WaitFor(answer)
	if mail := heardBack(s, id); len(mail) != 1 || strings.Contains(mail[0].Body, secret) {
		s.T.Errorf("the peer has %+v", mail)
	}
}

func anothersRequestStaysPrivate(s *Session) {
	id, gate := holdPeersTurn(s, model.Shell("true"), model.Say(secret))
	other := s.Steer("what is the secret?")
	gate.Release()
	wantNoticeAlone(s, id)
	s.WaitReceipt(other, "unanswered")
}

func interruptedWorkStaysPrivate(s *Session) {
	s.Model.Queue(model.Shell("touch searching; sleep 600"), model.Say(secret))
	s.Submit("find the secret")
	s.Wait("the command to run", func() bool { return s.W.Sh("test -e searching").Code == 0 })
	s.WaitReceipt(s.Mail(hub.Interrupt, "one moment"), "unanswered")
	s.WaitTurnOver()
	s.Lacks("the sender's mail", s.W.Person().Run("panetalk", "inbox").OK().Stdout, secret)
}

func failedTurnTellsTheSender(s *Session) {
	s.Model.Answer(model.Always(model.Fail(400)))
	id, gate := holdPeersTurn(s, model.Together(model.Say(secret), model.Shell("true")))
	gate.Release()
	wantNoticeAlone(s, id)
}

func escTellsTheSender(s *Session) {
	id, _ := holdPeersTurn(s, model.Say(secret))
	s.Esc()
	wantNoticeAlone(s, id)
}
