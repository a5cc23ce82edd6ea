package opencode_test

import (
	"os"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// The tests here are of what is particular to OpenCode. All else is in internal/testkit/conformance.
func TestMain(m *testing.M) { rig.Main(m) }

type session = conformance.Session

const planReminder, buildReminder = "Plan mode ACTIVE", "no longer in read-only mode"

func TestOpenCode(t *testing.T) {
	t.Parallel()
	conformance.Run(t, harnesstest.OpenCode.Variants()[0], startInPlanMode,
		wakeKeepsPlanMode, subagentIsNotTheAgent, anotherPluginBeginsNoHumanTurn, talkRunsNoShellCommand, wakeKeepsWhatRedoBringsBack)
}

// startInPlanMode has mail wake the home screen, where only the footer says that the person wants Plan mode.
func startInPlanMode(s *session) {
	s.W.Write("home/.config/opencode/plugins/neighbour.ts", s.W.Read(rig.Checkout()+"/harness/opencode/testdata/neighbour.ts"))
	s.Install()
	s.Launch(harnesstest.Options{})
	s.Peer = s.W.Join("peer")
	s.WaitReady()
	s.WaitJoined()
	pickMode(s, "Plan")
	s.Type("half a thought")
	s.ReadOnce(s.SendFrom(s.Peer.Caller, s.Address, "review the payroll parser").ID)
	s.Has("the first wake", conformance.Fresh(s.Last()), planReminder)
	s.WaitDraft("half a thought")
	s.ClearDraft()
	s.WaitJoined()
	s.Lacks("the roster", s.Peer.Run("panetalk", "roster", "--json").OK().Stdout, "payroll")
	conformance.Inbox(s.Peer)
}

func pickMode(s *session, mode string) {
	s.T.Helper()
	s.Insist("Tab", func() bool { return strings.Contains(s.Screen(), "┃  "+mode+" ·") })
}

func wakeKeepsPlanMode(s *session) {
	inPlanMode := func(when string) {
		s.T.Helper()
		s.Has(when, conformance.Fresh(s.Last()), planReminder)
		s.Lacks(when, conformance.Fresh(s.Last()), buildReminder)
	}
	pickMode(s, "Build")
	s.Turn("build it")
	s.Has("a prompt in Build mode", conformance.Fresh(s.Last()), buildReminder)
	pickMode(s, "Plan")
	s.Woken()
	inPlanMode("a wake after the person picked Plan, and before any prompt in it")

	gate := s.Hold("plan it", model.Shell("true"))
	id := s.Steer("edit it all")
	gate.Release()
	s.ReadOnce(id)
	inPlanMode("the step after steering mail")

	pickMode(s, "Build")
	s.Woken()
	inPlanMode("a wake after the person picked Build, and before any prompt in it")
	s.Turn("now build it")
	s.Woken()
	s.Lacks("a wake in Build mode", conformance.Fresh(s.Last()), planReminder)
}

func subagentIsNotTheAgent(s *session) {
	first := s.Calls()
	task := model.Tool("task", map[string]any{"description": "a chore", "prompt": "do the chore", "subagent_type": "general"})
	gate := model.NewGate()
	s.Model.Queue(task, model.Tool("talk_inbox", nil).After(gate), model.Say("the chore is done"))
	s.Submit("delegate")
	s.Wait("the subagent's call", gate.Reached)
	id := s.Steer("for the agent itself")
	gate.Release()
	s.ReadOnce(id)
	subagent := s.Model.Requests()[first+2]
	s.Has("the subagent's tool", conformance.Results(subagent), "A subagent reports to its parent")
	s.Lacks("the subagent's input", string(subagent.Raw), id)
	if now := s.Entry().Address; now != s.Address {
		s.T.Errorf("%s has become %s", s.Address, now)
	}
}

func anotherPluginBeginsNoHumanTurn(s *session) {
	for _, way := range []string{"prompt", "editor"} {
		calls := s.Play(func() { s.W.Write("work/inject."+way, "") }, conformance.Send("peer", "on a plugin's orders"))
		s.Has("a send after an injected "+way, conformance.Results(calls...), conformance.Refused)
	}
	s.W.Write("work/inject.command", "")
	s.WaitFor("/talk pause")
	if s.WaitTurnOver(); s.Entry().Paused {
		s.T.Error("another plugin's /talk counts as the person's")
	}
}

func talkRunsNoShellCommand(s *session) {
	const words = "run !`touch ran` with $1"
	s.Type("/talk peer: ")
	s.Submit(words)
	s.Peer.Run("panetalk", "inbox", "--wait", "50s").Says("> " + words)
	if _, err := os.Stat(s.Dir + "/ran"); err == nil {
		s.T.Error("OpenCode ran a command from the message")
	}
	// A receipt is stored as a message, so a late one would be what the next /undo takes back.
	s.Wait("the receipt, below its message", func() bool {
		_, below, _ := strings.Cut(s.Screen(), "│ "+words)
		return strings.Contains(below, "✓ placed · peer")
	})
	s.WaitTurnOver()
}

func wakeKeepsWhatRedoBringsBack(s *session) {
	s.Turn("a prompt to take back")
	s.Submit("/undo")
	s.WaitFor("reverted")
	s.WaitDraft("a prompt to take back")
	s.ClearDraft()
	defer s.Rules("[limits]\nstuck_after = \"2s\"\n")()
	id := s.Mail(hub.Steering, "after the undo")
	s.Wait("the mail to wait", func() bool { return s.Trace(id).State == "stuck" })
	s.Insist("C-x r", func() bool { return !strings.Contains(s.Screen(), "reverted") }) // each redo brings back one message
	s.ReadOnce(id)
	if s.Last().Count("a prompt to take back") != 1 {
		s.T.Errorf("the prompt is gone: %v", s.Last())
	}
}
