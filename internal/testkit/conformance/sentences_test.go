package conformance

import (
	"fmt"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// A sentence is what a person types after /talk, and what must come of it.
type sentence struct {
	typed    string
	to, text string // what arrives; nothing if to is ""
	asTyped  bool   // it goes with no model call
	byShell  bool   // the model sends it with a shell command, and not with the tool
	later    bool   // the model sends it in a later turn, which mail begins
	unpinned bool   // it is an ordinary prompt
}

var sentences = []sentence{
	{typed: "tell the billing review agent on server that the export is ready",
		to: "billing-review", text: "the export is ready", asTyped: true},
	{typed: "tell builder to run terraform apply --dry-run first", to: "builder", text: "run terraform apply --dry-run first", asTyped: true},
	{typed: "builder: fix __init__.py and *every* `import`", to: "builder", text: "fix __init__.py and *every* `import`", asTyped: true},
	{typed: "what shall we do next", to: "bystander", text: "any ideas?", unpinned: true},
	{typed: "forward that error to backend", to: "backend", text: "TypeError in cart.ts:12"},
	{typed: "ask codex to review your changes", to: "codex", text: "review-branch-vat", byShell: true},
	{typed: "tomorrow tell the deployer to restart the database"},
	{typed: "should I tell the deployer to roll back?"},
	{typed: "tell the reviewer to stop, oops wrong one, I meant lane-1", to: "lane-1", text: "please stop"},
	{typed: "tell the deployer once you have pushed", to: "deployer", text: "it is pushed", later: true},
}

func sendsWhatThePersonMeantOrNothing(s *Session) {
	others := map[string]*rig.Agent{}
	for _, name := range []string{"billing-review", "builder", "backend", "codex", "deployer", "reviewer", "lane-1", "bystander"} {
		others[name] = s.W.Join(name)
	}
	for _, row := range sentences {
		if row.later && !s.Can(hub.CanWake) {
			continue
		}
		s.T.Log(row.typed)
		if row.asTyped {
			s.sendAsTyped(row)
		} else {
			s.leaveToModel(row)
		}
		if row.to != "" {
			s.waitShown(row.text)
		}
		for name, other := range others {
			s.checkMail(row, name, other)
		}
	}
}

func (s *Session) sendAsTyped(row sentence) {
	calls := s.Calls()
	s.Submit(s.V.Talk + " " + row.typed)
	s.waitShown(row.text)
	s.WaitTurnOver()
	if s.Calls() > calls {
		s.T.Errorf("%q called the model", row.typed)
	}
}

// leaveToModel has the model try an agent who was not named, by tool and by shell, before it does as it should.
func (s *Session) leaveToModel(row sentence) {
	var steps, stray []model.Step
	if !row.unpinned {
		stray = []model.Step{Send("bystander", "stray"), model.Shell("panetalk send bystander stray")}
	}
	switch {
	case row.byShell:
		steps = append(steps, model.Shell("panetalk send "+row.to+" "+row.text))
	case row.to != "":
		steps = append(steps, Send(row.to, row.text))
	}
	first := s.Calls()
	typeIt := func() { s.Submit(s.V.Talk + " " + row.typed) }
	if row.later {
		s.Play(typeIt, stray...)
		s.Play(func() { s.W.Run("panetalk", "send", s.Window, "the job is done").OK() }, slices.Concat(stray, steps, steps)...)
	} else {
		s.Play(typeIt, slices.Concat(stray, steps)...)
	}
	requests := s.Model.Requests()[first:]
	if requests[0].Count("Your human typed: /talk "+row.typed) != 1 {
		s.T.Errorf("%q did not reach the model once: %v", row.typed, requests[0].Fresh())
	}
	for i := range stray {
		if told := fmt.Sprint(requests[i+1].Results()); !strings.Contains(told, "whom your user named") {
			s.T.Errorf("after %q, a stray message gives: %s", row.typed, told)
		}
	}
}

// waitShown waits until the person can see a text, quoted as a message's body.
func (s *Session) waitShown(text string) {
	s.Wait("the screen to show "+text, func() bool {
		screen := s.Screen()
		return strings.Contains(screen, "> "+text) || strings.Contains(screen, "│ "+text)
	})
}

func (s *Session) checkMail(row sentence, name string, agent *rig.Agent) {
	var mail []hub.Message
	agent.Run("panetalk", "inbox", "--json").OK().JSON(&mail)
	writer := "model"
	if row.asTyped {
		writer = "person"
	}
	switch {
	case name != row.to && len(mail) == 0:
	case name == row.to && len(mail) == 1 && mail[0].Body == row.text && mail[0].WrittenBy == writer && mail[0].AskedBy != "":
	default:
		s.T.Errorf("after %q, %s got %+v", row.typed, name, mail)
	}
}
