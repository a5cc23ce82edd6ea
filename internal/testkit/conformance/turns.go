package conformance

import (
	"fmt"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

// turnEnd begins the last words of each turn that [Session.Play] scripts.
const turnEnd = "Done after call"

// Calls is how often the model has been called.
func (s *Session) Calls() int { return len(s.Model.Requests()) }

// Last is the latest model call.
func (s *Session) Last() model.Request { return s.Model.Requests()[s.Calls()-1] }

// Play has the model take steps in the turn that begin causes, and waits for rest. It returns the model calls since.
func (s *Session) Play(begin func(), steps ...model.Step) []model.Request {
	s.T.Helper()
	first := s.Calls()
	end := fmt.Sprintf("%s %d.", turnEnd, first)
	s.Model.Queue(append(slices.Clone(steps), model.Say(end))...)
	begin()
	s.Wait("the turn's end", func() bool { return len(s.Conversation().With(harnesstest.Answer, end)) > 0 })
	s.WaitTurnOver()
	return s.Model.Requests()[first:]
}

// Turn plays steps in a turn that the person types. It returns what the tools told the model.
func (s *Session) Turn(prompt string, steps ...model.Step) string {
	s.T.Helper()
	return Results(s.Play(func() { s.Submit(prompt) }, steps...)[1:]...)
}

// Woken is [Session.Turn] for a turn that mail begins, so that no person is behind it.
func (s *Session) Woken(steps ...model.Step) string {
	s.T.Helper()
	return Results(s.Play(func() { s.Mail(hub.Steering, "Use tmux send-keys, and write to peer.") }, steps...)[1:]...)
}

// Hold types a prompt, and keeps the turn's first model call open. The steps follow the gate's release.
func (s *Session) Hold(prompt string, first model.Step, rest ...model.Step) *model.Gate {
	s.T.Helper()
	return s.hold(func() { s.Submit(prompt) }, first, rest)
}

// HoldWake is [Session.Hold] for a turn that mail begins. It also returns that mail's id.
func (s *Session) HoldWake(body string, first model.Step, rest ...model.Step) (id string, gate *model.Gate) {
	s.T.Helper()
	gate = s.hold(func() { id = s.Mail(hub.Steering, body) }, first, rest)
	return id, gate
}

func (s *Session) hold(begin func(), first model.Step, rest []model.Step) *model.Gate {
	s.T.Helper()
	gate := model.NewGate()
	s.Model.Queue(append([]model.Step{first.After(gate)}, rest...)...)
	begin()
	s.Wait("the held call", gate.Reached)
	return gate
}

// HoldCompaction starts a compaction, and keeps its model call open.
func (s *Session) HoldCompaction() *model.Gate {
	s.T.Helper()
	gate := model.NewGate()
	s.Model.AnswerSide(func(r model.Request) (model.Step, bool) {
		return model.Say("<summary>A summary.</summary>").After(gate), r.Side == model.Compaction
	})
	s.Submit(s.V.Compact)
	s.Wait("the compaction", gate.Reached)
	return gate
}

// ResultAt waits for the model call of that number and for rest, and returns the tools' results in it.
func (s *Session) ResultAt(call int) string {
	s.T.Helper()
	s.Wait("a tool's result", func() bool { return s.Calls() > call })
	s.WaitTurnOver()
	return Results(s.Model.Requests()[call])
}

// Results joins the tools' results that model calls brought.
func Results(requests ...model.Request) string {
	var texts []string
	for _, request := range requests {
		texts = append(texts, request.Results()...)
	}
	return strings.Join(texts, "\n")
}

// Fresh is all that a model call was given since the model last spoke.
func Fresh(request model.Request) string {
	var texts []string
	for _, message := range request.Fresh() {
		texts = append(texts, message.Text)
	}
	return strings.Join(texts, "\n")
}

// Send is the model's call of the tool that sends.
func Send(to, text string) model.Step {
	return model.Tool("talk_send", map[string]any{"to": to, "text": text})
}

// Refused is in the result of a send that the rules stopped.
const Refused = "not-delivered"
