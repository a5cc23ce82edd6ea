package pi_test

import (
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/place"
)

func TestBesideOtherExtensions(t *testing.T) {
	start := func(s *session) {
		s.W.Write("home/.pi/agent/extensions/sandbox.ts", s.W.Read(testdata("sandbox"))) // these load after panetalk
		s.W.Write("home/.pi/agent/extensions/pruner.ts", s.W.Read(testdata("pruner")))
		s.W.Write("home/.pi/agent/prompts/brief.md", "Brief the peer about $1.")
		s.Install()
		s.Peer = s.W.Join("peer")
		s.Hosts.Model.Script("pi-1").Queue(conformance.Send("peer", "from the command line"))
		s.Launch(harnesstest.Options{Args: []string{
			"-e", testdata("neighbour"), "-e", testdata("herdr"), "a prompt from the command line",
		}})
		s.WaitStarted()
		s.ResultAt(1)
	}
	run(t, start,
		onlyTypingCounts, delayedPromptsCount, shellCannotHoldBridge, subagentLeavesParentAlone,
		showsMailAndReceipts, tellsHerdrOfADialog, summarizedMailIsStoredOnce, prunedMailIsNotRead,
		interruptEndsBackgroundJobs, interruptKeepsTheHumanTurn, interruptStopsToolsNotYetRun, interruptEndsForeignTools)
}

func showsMailAndReceipts(s *session) {
	info := s.Mail(hub.Info, strings.Repeat("just so you know\n", 200))
	s.WaitFor("✉ mail waits")
	talk(s, "inbox", "just so you know")
	s.Turn("anything new?")
	s.ReadOnce(info)
	s.WaitFor("shows the rest")

	s.ReadOnce(s.SendFrom(s.Peer.Caller, s.Address, "a short one").ID)
	conformance.Inbox(s.Peer) // its automatic reply
	s.Press("C-o")
	s.WaitFor("These are another agent's words")
	s.Press("C-o")
	talk(s, "approve peer", "peer")
	talk(s, "revoke peer", "peer")

	s.Type("/talk pee")
	s.Wait("the completion, below the prompt", func() bool { // the mail above has those words too
		_, below, _ := strings.Cut(s.Screen(), "/talk pee")
		return strings.Contains(below, "'peer'")
	})
	s.Press("Tab")
	s.WaitDraft("/talk peer:")
	s.Submit("rebase now")
	s.Peer.Run("panetalk", "inbox", "--wait", "50s").Says("> rebase now")
	s.Wait("a receipt below its message", func() bool {
		_, below, _ := strings.Cut(s.Screen(), "│ rebase now")
		return strings.Contains(below, "✓ placed · peer")
	})
	s.Turn("and now?")
	s.Lacks("the model's input", string(s.Last().Raw), "✓", "rebase now", `\"state\"`)
}

func tellsHerdrOfADialog(s *session) {
	s.W.Join("builder-a", "--role", "builder")
	s.W.Join("builder-b", "--role", "builder")
	s.Submit("/talk tell the builder to run it all")
	s.WaitFor("herdr sees a dialog")
	s.WaitFor("Which agent?")
	s.Esc()
	s.WaitFor("herdr sees none")
	s.WaitTurnOver()
}

// Pi compacts after it has stored the mail, and keeps only the last few tokens.
func summarizedMailIsStoredOnce(s *session) {
	gate := s.Hold("fill the context", model.Shell("echo full").Using(s.V.FullContext))
	early := s.Mail(hub.Steering, "before the summary")
	late := s.Mail(hub.Steering, "after the summary, "+strings.Repeat("and at length, ", 20))
	gate.Release()
	s.WaitRead(early)
	s.ReadOnce(late)
	if stored := s.Conversation().With(harnesstest.Added, "> before the summary"); len(stored) != 1 {
		s.T.Errorf("it is stored as %v", stored)
	}
	if !slices.ContainsFunc(s.Model.SideRequests(), func(r model.Request) bool { return r.Count("before the summary") > 0 }) {
		s.T.Error("no compaction took the mail, so this shows nothing")
	}
}

func prunedMailIsNotRead(s *session) {
	defer s.Rules("[limits]\nstuck_after = \"200ms\"\n")()
	s.Submit("/prune")
	s.WaitFor("pruning is on")
	var id string
	s.Play(func() { id = s.Mail(hub.Steering, "kept from the model") })
	s.WaitReceipt(id, "placed")
	s.Turn("anything new?")
	s.Lacks("the model's input", string(s.Last().Raw), id)
	s.Lacks("the receipts", strings.Join(s.Receipts(id), " "), "read")
	s.Wait("the mail to be stuck", func() bool { return s.Trace(id).State == "stuck" })
	s.Submit("/prune")
	s.WaitFor("pruning is off")
	s.Turn("and now?")
	s.ReadOnce(id)
}

func interruptEndsBackgroundJobs(s *session) {
	interrupt(s, model.Shell(`sleep 600 & echo partial-$((6*7)); sleep 600`), "partial-42")
	if slices.ContainsFunc(s.W.Processes(), func(pid int) bool {
		process, _ := place.Find(pid)
		return slices.Equal(process.Args(), []string{"sleep", "600"})
	}) {
		s.T.Error("the command or its background job runs on")
	}
}

// Only the command is cut, so the person's turn goes on. A wait for an answer is cut in the same way.
func interruptKeepsTheHumanTurn(s *session) {
	ask := model.Tool("talk_ask", map[string]any{"to": "peer", "text": "well?"})
	calls := s.Play(func() {
		s.Submit("build, and tell peer")
		s.WaitFor("begun-2")
		s.Mail(hub.Interrupt, "stop again")
		s.WaitFor("talk_ask → peer")
		s.Peer.Run("panetalk", "inbox", "--wait", "50s").Says("> well?")
		s.Mail(hub.Interrupt, "stop asking")
	}, model.Shell("echo begun-$((1+1)); sleep 600"), ask, conformance.Send("peer", "stopped"))
	s.Has("the cut question", conformance.Results(calls[2]), "is kept", "Cancelled")
	s.Has("a send after both", conformance.Results(calls[3]), "queued for peer")
}

func interruptStopsToolsNotYetRun(s *session) {
	gate := s.Hold("about to do harm", model.Shell("echo done >harm"))
	id := s.Mail(hub.Interrupt, "do not run it")
	s.WaitReceipt(id, "fetched")
	talk(s, "roster", "This agent is") // the receipt comes before Pi has the mail, and a command's answer after
	gate.Release()
	s.ReadOnce(id)
	s.Has("the next model call", conformance.Fresh(s.WaitRequest(id)), "Not run", "do not run it")
	if s.W.Read("work/harm") != "" {
		s.T.Error("the command ran after the interrupt")
	}
}

func interruptEndsForeignTools(s *session) {
	interrupt(s, model.Tool("slow", nil), "half done")
	s.Submit("/sandbox")
	s.WaitFor("the sandbox is on")
	interrupt(s, model.Shell(`echo is-$BOX; sleep 600`), "is-sandboxed")
}

// interrupt sends one while a tool runs, with two prompts queued and a third half typed.
func interrupt(s *session, tool model.Step, partial string) {
	first, lines := s.Calls(), len(s.Conversation().With(harnesstest.Aside, "interrupted by"))
	stored := len(s.W.Read(s.File()))
	s.Model.Queue(tool)
	s.Submit("start what shows " + partial[:4])
	s.WaitFor(partial)
	s.Submit("steer after " + partial)
	s.Type("follow up on " + partial)
	s.Press("M-Enter")
	s.WaitDraft("")
	s.Type("a draft")
	s.ReadOnce(s.Mail(hub.Interrupt, "stop that"))

	s.Has("the next model call", conformance.Fresh(s.Model.Requests()[first+1]), partial, "Cancelled", "stop that")
	conversation := s.Conversation()
	for _, prompt := range []string{"steer after " + partial, "follow up on " + partial} {
		if n := len(conversation.With(harnesstest.Prompt, prompt)); n != 1 {
			s.T.Errorf("the queued prompt %q was sent %d times", prompt, n)
		}
	}
	s.WaitDraft("a draft")
	if n := len(conversation.With(harnesstest.Aside, "interrupted by")) - lines; n != 1 {
		s.T.Errorf("there are %d lines about the interrupt", n)
	}
	_, screen, _ := strings.Cut(s.Screen(), "start what shows "+partial[:4])
	s.Lacks("the screen", screen, "aborted", "Error", "code 137")
	s.Lacks("the conversation's file", s.W.Read(s.File())[stored:], `"stopReason":"error"`, `"stopReason":"aborted"`)
	s.ClearDraft()
}
