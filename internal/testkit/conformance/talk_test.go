package conformance

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

func TestTalk(t *testing.T) {
	eachVariant(t, (*Session).Start, func(v variant) []row {
		talks, turns := v.Talk != "", can(v, hub.CanTurns, hub.CanWake)
		return []row{
			{offersTheTools, true},
			{sendsWhatThePersonMeantOrNothing, talks},
			{commandsCallNoModel, talks},
			{controlsWorkOrAreRefused, talks},
			{completesNames, v.Chooser && !v.NoCompletion},
			{tieOpensAChooserOrSendsNothing, talks},
			{handsOver, talks},
			{draftIsNotSent, talks},
			{asksAndWaits, true},
			{sendsOnlyWhenAsked, turns},
			{queuedPromptCountsOnceGiven, turns},
			{modelsFirstContactAsks, true},
			{personsFirstContactAsks, talks},
			{twoOfAKindTalk, talks && can(v, hub.CanWake)},
			{agentsKeysBeginNoHumanTurn, turns}, // last, since no prompt counts for some seconds after it
		}
	})
}

// talk types a /talk line, and waits for the screen to show texts.
func talk(s *Session, line string, shown ...string) {
	s.T.Helper()
	s.Submit(s.V.Talk + " " + line)
	for _, text := range shown {
		s.WaitFor(text)
	}
	s.WaitTurnOver()
}

func hasMail(reader *rig.Agent) func() bool {
	return func() bool { return strings.Contains(reader.Run("panetalk", "inbox", "--peek").Stdout, "[panetalk") }
}

// gotOnly checks a stand-in's mail: for each message its body, and " (asked)" if a person was behind it.
func gotOnly(s *Session, reader *rig.Agent, want ...string) {
	s.T.Helper()
	var got []string
	for _, message := range Inbox(reader) {
		if message.From != s.Address {
			s.T.Errorf("%q is from %s, not %s", message.Body, message.From, s.Address)
		}
		if message.AskedBy != "" {
			message.Body += " (asked)"
		}
		got = append(got, message.Body)
	}
	if !slices.Equal(got, want) {
		s.T.Errorf("the reader got %q, want %q", got, want)
	}
}

func offersTheTools(s *Session) {
	s.Turn("hello", model.Tool("talk_inbox", nil)) // the step waits for an MCP server that is still starting
	s.Turn("list your tools")
	request := s.Last()
	s.Has("the tools", strings.Join(request.Tools, " "), "talk_find", "talk_send", "talk_reply", "talk_ask", "talk_trace", "talk_inbox")
	s.Has("their descriptions", string(request.Raw), "Permitted only when your human asked")
	if n := strings.Count(string(request.Raw), "Other agents may write to you"); n != 1 {
		s.T.Errorf("the model has the guidance %d times", n)
	}
}

func commandsCallNoModel(s *Session) {
	before := s.Calls()
	id := s.SendFrom(s.W.Person(), "peer", "something to trace").ID
	talk(s, "roster", "This agent is "+s.Address)
	talk(s, "tell nobody-at-all that it works", "no agent")
	talk(s, "trace "+id, "accepted")
	if s.Calls() != before {
		s.T.Error("a command called the model")
	}
	Inbox(s.Peer)
}

func controlsWorkOrAreRefused(s *Session) {
	if !s.V.Controls {
		talk(s, "pause", "cannot prove who typed")
		if s.Entry().Paused {
			s.T.Error("the pause was refused, and is on")
		}
		return
	}
	before := s.Calls()
	talk(s, "pause", "is held")
	id := s.Mail(hub.Steering, "held by a pause")
	talk(s, "inbox", "No mail.")
	if !s.Entry().Paused || s.Calls() != before || len(s.Receipts(id)) != 1 {
		s.T.Errorf("in a pause there were %d model calls, and the mail is %q", s.Calls()-before, s.Receipts(id))
	}
	s.Submit(s.V.Talk + " resume")
	if !s.Can(hub.CanWake) {
		s.Wait("the pause to end", func() bool { return !s.Entry().Paused && !s.Busy() })
		s.Turn("go on")
		s.ReadOnce(id)
		return
	}
	s.ReadOnce(id)

	talk(s, "allow --count 1", "may write to", "once")
	s.Lacks("a send that was allowed", s.Woken(Send("peer", "allowed")), Refused)
	gotOnly(s, s.Peer, "allowed")
}

func completesNames(s *Session) {
	s.W.Join("zookeeper")
	s.Type(s.V.Talk + " zook")
	s.WaitFor("zookeeper")
	s.Press("Tab")
	s.Wait("the name to be completed", func() bool { return strings.HasPrefix(s.Draft(), s.V.Talk+" zookeeper") })
	s.ClearDraft()
}

func tieOpensAChooserOrSendsNothing(s *Session) {
	north, south := s.W.Join("north-mason", "--role", "mason"), s.W.Join("south-mason", "--role", "mason")
	before := s.Calls()
	if !s.V.Chooser {
		talk(s, "tell the mason that the build is red", "north-mason", "south-mason")
		gotOnly(s, south)
	} else {
		s.Submit(s.V.Talk + " tell the mason that the build is red")
		s.WaitFor("Which agent?")
		s.WaitState(hub.Waiting)
		s.Insist("Escape", func() bool { return strings.Contains(s.Screen(), "Nothing was sent.") })
		s.WaitTurnOver()
		s.Submit(s.V.Talk + " tell the mason that main is green")
		s.WaitFor("north-mason")
		s.Pick(s.V.Selected, "south-mason", hasMail(south))
		s.WaitTurnOver()
		gotOnly(s, south, "main is green (asked)")
	}
	if gotOnly(s, north); s.Calls() != before {
		s.T.Error("a tie called the model")
	}
}

func handsOver(s *Session) {
	const brief = "Done: parser. Your turn: tests. Where: main."
	successor := s.W.Join("successor")
	calls := s.Play(func() { s.Submit(s.V.Talk + " hand over to successor") }, Send("peer", "to the wrong one"), Send("successor", brief))
	s.Has("the model's task", Fresh(calls[0]), "Write a handover brief", "agent://pi/", "Done", "Your turn", "Where")
	s.Has("a send to another", Results(calls[1]), Refused)
	s.WaitFor("Writing a handover for successor")
	gotOnly(s, successor, brief+" (asked)")
	gotOnly(s, s.Peer)
}

func draftIsNotSent(s *Session) {
	calls := s.Play(func() { s.Submit(s.V.Talk + " draft a note to peer about the new columns") }, Send("peer", "too early"))
	s.Has("the model's task", Fresh(calls[0]), "They want a draft")
	s.Has("a send while drafting", Results(calls[1]), Refused)
	s.Turn("good, send it", Send("peer", "the new columns"))
	gotOnly(s, s.Peer, "the new columns (asked)")
}

func asksAndWaits(s *Session) {
	var answer hub.Sent
	calls := s.Play(func() {
		s.Submit("ask peer")
		s.Wait("the question", hasMail(s.Peer))
		s.Peer.Run("panetalk", "reply", "--json", Inbox(s.Peer)[0].ID, "batch 7").OK().JSON(&answer)
	}, model.Tool("talk_ask", map[string]any{"to": "peer", "text": "which batch?"}))
	s.Has("the tool's result", Results(calls[1]), "[panetalk", "> batch 7")
	takenByTool(s, answer.Deliveries[0].ID)
}

func modelsFirstContactAsks(s *Session) {
	defer s.Rules(`first_contact = "ask"`)()
	stranger := s.W.Join("stranger")
	if !s.V.SendDialog {
		s.Has("the tool's result", s.Turn("greet the stranger", Send("stranger", "how do you do")), "panetalk approve")
		gotOnly(s, stranger)
		return
	}
	calls := s.Play(func() {
		s.Submit("greet the stranger")
		s.WaitFor("may this agent talk with stranger")
		s.WaitState(hub.Waiting)
		s.Pick(s.V.Selected, "Yes, for now", hasMail(stranger))
	}, Send("stranger", "how do you do"))
	s.Lacks("the send after the dialog", Results(calls...), Refused)
	gotOnly(s, stranger, "how do you do (asked)")
}

func personsFirstContactAsks(s *Session) {
	defer s.Rules(`first_contact = "ask"`)()
	newcomer := s.W.Join("newcomer")
	s.Submit(s.V.Talk + " tell newcomer that the build is green")
	if !s.V.Chooser {
		s.WaitFor("panetalk approve")
		s.WaitTurnOver()
		gotOnly(s, newcomer)
		return
	}
	s.WaitFor("may this agent talk with newcomer")
	s.WaitState(hub.Waiting)
	s.Pick(s.V.Selected, "Yes, and remember", hasMail(newcomer))
	s.WaitTurnOver()
	gotOnly(s, newcomer, "the build is green (asked)")
}

// Two of one harness share a home and a folder, and may share a daemon with the first pane's variables.
func twoOfAKindTalk(s *Session) {
	other := s.Another(harnesstest.Options{Window: "export"})
	other.WaitStarted()
	if other.Address == s.Address {
		s.T.Fatalf("both are %s", s.Address)
	}
	for _, side := range []*Session{other, s} {
		s.Has("where", side.Turn("where are you", model.Shell("panetalk where")), side.Address, side.Window)
		s.Has("where, in a pipe", side.Turn("and now", model.Shell("panetalk where --json | cat")), side.Address, side.Window)
	}

	replyLine := regexp.MustCompile(`To answer: (panetalk reply m_\w+)`)
	other.Model.Answer(func(r model.Request) model.Step {
		if found := replyLine.FindStringSubmatch(Fresh(r)); found != nil {
			return model.Shell(found[1] + " 'batch seven'")
		}
		return model.Say("ok")
	})
	calls, prompts := s.Calls(), typedPrompts(s)
	s.Submit(s.V.Talk + " ask the export agent which batch is first")
	s.Has("the recipient's input", Fresh(other.WaitRequest("> which batch")), "from desk ("+s.Address, "tmux lab:", "asked by ")
	answer := s.WaitRequest("> batch seven")
	s.Has("the asker's input", Fresh(answer), "from export ("+other.Address, "reply to m_")
	s.ReadOnce(regexp.MustCompile(Header(`(m_\w+)`)).FindStringSubmatch(answer.Find("> batch seven")[0].Text)[1])
	other.WaitTurnOver()
	if s.Calls() != calls+1 || !slices.Equal(typedPrompts(s), prompts) {
		s.T.Errorf("the asker's model was called %d times, and its prompts are %q", s.Calls()-calls, typedPrompts(s))
	}
	if !s.V.ModelSeesCommands {
		s.Lacks("the asker's input", string(s.Last().Raw), "ask the export agent")
	}
	if s.V.ShowReceipts {
		s.WaitFor("✓ answered")
		other.WaitFor("✓ read")
		s.Turn("carry on now")
		s.Lacks("the asker's input", string(s.Last().Raw), "✓")
	}
	other.Kill()
}
