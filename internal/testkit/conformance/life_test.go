package conformance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/model"
	"panetalk/place"
)

// TestLife has its own copy of panetalk, to uninstall, and lets a sandboxed shell reach tmux.
func TestLife(t *testing.T) {
	start := func(s *Session) {
		s.Configure(s.V.OpenSandbox)
		s.Prefix = s.W.Mkdir("own prefix")
		s.Start()
	}
	eachVariant(t, start, func(v variant) []row {
		wakes := can(v, hub.CanWake)
		return []row{
			{guardsComeFirstOnThePath, true},
			{doctorReachesThePlugin, true},
			{keepsThePanesFolder, true},
			{GuardsTheShell, wakes},
			{crashLosesNothing, wakes},
			{newConversationIsANewAgent, wakes},
			{printModeSendsAsAScript, v.Print != nil},
			{worksOnWithABrokenHub, wakes},
			{worksOnAfterUninstall, true}, // last, since it leaves no panetalk
		}
	})
}

func guardsComeFirstOnThePath(s *Session) {
	guard := s.Prefix + strings.TrimPrefix(s.W.Shims, s.W.Prefix) + "/tmux"
	for _, line := range []string{"command -v tmux", "bash -lc 'command -v tmux'"} {
		s.Has(line, s.Turn("which tmux", model.Shell(line)), guard)
	}
}

func doctorReachesThePlugin(s *Session) {
	s.WaitTurnOver()
	calls := len(s.Model.Requests())
	report := s.W.Person().Run(s.Prefix+"/bin/panetalk", "doctor").Stdout
	answer := "has a helper process that answers"
	if s.Can(hub.CanInterrupt) {
		answer = "has a plugin that answers"
	}
	who := s.Entry().Label() + " (" + s.Entry().Where + ")"
	s.Has("doctor's report", report, who+" "+answer, "first on the PATH of "+who)
	if len(s.Model.Requests()) != calls {
		s.T.Error("doctor caused a model call")
	}
}

// herdr takes a pane's folder from any process in its foreground.
func keepsThePanesFolder(s *Session) {
	for _, p := range place.ProcessTree(s.PID) {
		ours := strings.HasPrefix(p.Name, "panetalk") && p.Terminal && !p.Background
		if dir := p.Cwd(); ours && dir != "" && dir != s.Dir {
			s.T.Errorf("%q works in %s, and the harness in %s", p.Args(), dir, s.Dir)
		}
	}
}

func takeAName(s *Session) {
	s.Turn("take a name", model.Shell("panetalk join --name ledger --role reviewer"))
}

func crashLosesNothing(s *Session) {
	takeAName(s)
	address := s.Address
	unread, _ := s.HoldWake("placed and never read", model.Say("never said"))
	waitPlaced(s, unread)
	waiting := s.Steer("waiting at the crash")
	s.Crash()
	s.Wait("it to leave the roster", func() bool { return s.Entry().Address == "" })
	var offline hub.Sent
	s.W.Run("panetalk", "send", "--json", "ledger", "sent while it was dead").OK().JSON(&offline)
	s.Has("what the sender is told", offline.Outcome+": "+offline.Deliveries[0].Note, hub.Queued+": ", "offline")
	s.Resume()
	if s.V.JoinsAtFirstPrompt {
		s.Turn("hello again")
	}
	s.ReadOnce(waiting, offline.Deliveries[0].ID, unread)
	if now := s.Entry(); now.Address != address || now.Name != "ledger" {
		s.T.Errorf("%s came back as %+v", address, now)
	}
}

func newConversationIsANewAgent(s *Session) {
	takeAName(s)
	old, outsider := s.Address, s.W.Join("outsider")
	stale := []string{s.Mail(hub.Info, "left in the old conversation")}
	s.W.Person().Run("panetalk", "deny", old, "outsider").OK()
	s.BeginConversation()
	stale = append(stale, s.SendFrom(s.W.Person(), old, "sent to the old conversation").ID)
	if now := s.Entry(); now.Name != "ledger" || now.Role != "reviewer" {
		s.T.Errorf("the new conversation should take the name and the role: %+v", now)
	}
	outsider.Run("panetalk", "send", s.Address, "hello").Exits(4).Says("a person has refused")
	s.ReadOnce(s.Mail(hub.Steering, "for the new conversation"))
	s.Has("where", s.Turn("say who you are", model.Shell("panetalk where")), s.Address)
	for _, id := range stale {
		s.W.Run("panetalk", "trace", id).OK().Says("state: stuck", "new conversation")
		if s.Last().Count(id) > 0 || slices.Contains(s.Receipts(id), "fetched") {
			s.T.Errorf("the old conversation's mail was fetched: %v", s.Last())
		}
	}
	if slices.ContainsFunc(s.Roster(), func(agent hub.Agent) bool { return agent.Address == old }) {
		s.T.Error("the old conversation is still in the roster")
	}
}

// With no UI it can tell no person's prompt and open no dialog, and must not be kept from exiting.
func printModeSendsAsAScript(s *Session) {
	command := slices.Concat([]string{string(s.V.Kind)}, s.V.Args, s.V.Print, []string{"write to peer"})
	script := s.Hosts.Model.Script("")
	script.Queue(model.Shell("panetalk send peer 'from a print run'"), model.Say("printed"))
	s.W.Run(command...).OK().Says("printed")
	s.Peer.Run("panetalk", "inbox").OK().Says("from a print run", "agent://"+string(s.V.Kind)+"/")

	defer s.Rules(`first_contact = "ask"`)()
	script.Queue(Send("peer", "with nobody to ask"), model.Say("printed"))
	s.W.Run(command...).OK().Says("printed")
	s.Has("the send without a dialog", Results(script.Requests()...), "approval-required")
	gotOnly(s, s.Peer)
}

// worksOn plays a turn without asking the hub, and looks for words of trouble below its prompt.
func worksOn(s *Session, prompt string) {
	s.T.Helper()
	request := s.Agent.Turn(prompt, model.Shell("yes step | head -c 200000"))
	s.Has("the turn", Results(request), "step")
	_, screen, _ := strings.Cut(s.Screen(), prompt)
	s.Lacks("the screen", strings.ToLower(screen), "error", "fail")
}

func worksOnWithABrokenHub(s *Session) {
	good := s.W.Read("hub/format")
	for _, format := range []string{"damaged", "999\n"} {
		s.W.Write("hub/format", format)
		worksOn(s, "the hub is "+strings.TrimSpace(format))
	}
	s.W.Write("hub/format", good)
	s.Turn("the hub is mended")
	s.ReadOnce(s.Mail(hub.Steering, "sent after the repair"))
}

func worksOnAfterUninstall(s *Session) {
	s.W.Run(filepath.Join(s.Prefix, "bin/panetalk"), "uninstall", "--yes").OK()
	worksOn(s, "panetalk is gone")
}
