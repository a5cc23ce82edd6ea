package codex_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

func anotherServerTakesOverTheWaking(s *session) {
	other := s.Another(harnesstest.Options{Window: "export", Dir: "export"}) // threads in one folder share a server
	other.WaitStarted()
	s.W.Sh(fmt.Sprintf("kill -9 $(pgrep -o -P %d panetalk-mcp)", s.Daemon())).OK()
	s.ReadOnce(s.Mail(hub.Steering, "after the waker died"))
	other.Kill()
}

func waitGone(s *session) {
	s.Wait("it to leave the roster", func() bool { return s.Entry().Address == "" })
}

// No prompt follows the repair, so no hook tries again.
func joinsOnceTheHubIsMended(s *session) {
	s.Turn("begin")
	s.Crash()
	waitGone(s)
	id := s.Mail(hub.Steering, "sent while it was dead")
	inHub := "cd " + s.W.Hub + " && "
	s.W.Sh(inHub + "rm agents.lock && mv agents away && touch agents").OK()
	s.Resume()
	s.Wait("a try to join", func() bool { return s.W.Sh(inHub+"test -e agents.lock").Code == 0 })
	s.W.Sh(inHub + "rm agents && mv away agents").OK()
	s.ReadOnce(id)
}

// The daemon keeps the thread loaded.
func survivesTheDeathOfItsPane(s *session) {
	s.Turn("take a name", model.Shell("panetalk join --name ledger"))
	unread, _ := s.HoldWake("its call is stopped", model.Say("never said"))
	s.Esc()
	s.WaitState(hub.Idle)
	s.Kill()
	waitGone(s)
	offline := s.SendFrom(s.W.Caller, "ledger", "while it is away")
	s.Has("the sender's note", offline.Note, "offline")
	s.Resume()
	s.ReadOnce(offline.ID, unread)
	if entry := s.Entry(); entry.Address != s.Address || entry.Name != "ledger" {
		s.T.Errorf("%s came back as %+v", s.Address, entry)
	}

	// The turn runs on, and no mail comes, so the resume is the first that the waker hears of this death.
	gate := s.Hold("go on", model.Say("done"))
	s.Kill()
	s.Resume()
	s.WaitState(hub.Busy)
	gate.Release()
	s.WaitTurnOver()
}

func TestWithATitleOfThePersonsOwn(t *testing.T) {
	start := func(s *session) {
		s.Configure(settings{"tui": settings{"terminal_title": []string{"project-name"}}})
		s.Install()
		s.Launch(harnesstest.Options{})
		s.WaitReady()
		s.Peer = s.W.Join("peer")
	}
	run(t, start, panesAreUnknownUntilATitleShows)
}

func panesAreUnknownUntilATitleShows(s *session) {
	withNoPane := func() []hub.Agent {
		return slices.DeleteFunc(s.Roster(), func(a hub.Agent) bool { return a.Pane != "" || a.Cwd != s.W.Dir || len(a.Can) == 0 })
	}
	s.Agent.Turn("take a name", model.Shell("panetalk join --name billing"))
	other := s.Another(harnesstest.Options{Window: "export"})
	other.WaitReady()
	s.Wait("both threads to join with no pane", func() bool { return len(withNoPane()) == 2 })
	joined := time.Now()
	other.Agent.Turn("take a name", model.Shell("panetalk join --name export"))
	if agents := s.Roster(); len(agents) != 3 {
		s.T.Fatalf("want two agents with a folder and no pane, and their peer: %+v", agents)
	}
	s.WaitReceipt(s.SendFrom(s.W.Person(), "export", "only for export").ID, "read")
	if other.Last().Count("only for export") != 1 || s.Last().Count("only for export") != 0 {
		s.T.Error("the mail went to the wrong conversation")
	}

	// Nothing says which conversation this pane shows, so keys that an agent puts there count for none as a person's.
	s.Rules("[guard]\nmode = \"warn\"\n")
	s.Model.Queue(conformance.Send("peer", "forged"))
	s.Peer.Run("tmux", "send-keys", "-t", s.Pane, "write to peer now", "Enter").OK()
	s.WaitRequest(conformance.Refused)

	// On a busy machine a title can come later than the join, and than the scan that follows it.
	time.Sleep(time.Until(joined.Add(time.Second)))
	s.W.Tmux().Run("select-pane", "-t", other.Pane, "-T", "work | "+other.ID())
	other.WaitJoined()
	if entry := other.Entry(); entry.Name != "export" || len(withNoPane()) != 1 || len(s.Roster()) != 3 {
		s.T.Errorf("the thread should be in %s: %+v", other.Pane, s.Roster())
	}
}
