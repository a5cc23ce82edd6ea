package copilot_test

import (
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// The tests here are of what is particular to Copilot CLI. All else is in internal/testkit/conformance.
func TestMain(m *testing.M) { rig.Main(m) }

type session = conformance.Session

func TestCopilot(t *testing.T) {
	t.Parallel()
	conformance.Run(t, harnesstest.Copilot.Variants()[0], startWithApprovals,
		onlyTheMailToolsRunUnasked, anotherExtensionBeginsNoHumanTurn, historyThatIsWrittenLateCounts,
		mailIsShownAsWritten, editedFileIsListed, wakeKeepsPlanMode)
}

// startWithApprovals starts it in its default mode, in which each tool asks, beside another extension.
func startWithApprovals(s *session) {
	s.W.Write("home/.copilot/extensions/neighbour/extension.mjs", `import "./neighbour.ts";`)
	s.W.Write("home/.copilot/extensions/neighbour/neighbour.ts", s.W.Read(rig.Checkout()+"/harness/copilot/testdata/neighbour.ts"))
	s.StartWith(harnesstest.Options{Env: []string{"COPILOT_ALLOW_ALL=false"}})
	if agents := s.Roster(); len(agents) != 2 {
		s.T.Errorf("with two extensions, it and its peer are listed as %+v", agents)
	}
}

func onlyTheMailToolsRunUnasked(s *session) {
	s.Lacks("a send", s.Turn("write to peer", conformance.Send("peer", "unprompted")), conformance.Refused)
	s.Peer.Run("panetalk", "inbox").Says("> unprompted")

	s.Model.Queue(model.Tool("talk_spawn", map[string]any{"name": "helper", "harness": "copilot", "task": "help"}))
	s.Submit("start a helper")
	s.WaitFor(`Run extension tool "talk_spawn"`)
	s.WaitState(hub.Waiting)
	s.Pick(s.V.Selected, "3. No", func() bool { return !strings.Contains(s.Screen(), "3. No") })
	s.WaitTurnOver()
}

func anotherExtensionBeginsNoHumanTurn(s *session) {
	s.Turn("write to peer") // the same words, typed earlier, prove nothing
	calls := s.Play(func() { s.W.Write("work/inject.prompt", "") }, conformance.Send("peer", "on an extension's orders"))
	s.Has("a send after an injected prompt", conformance.Results(calls...), conformance.Refused)

	s.W.Write("work/inject.command", "")
	s.WaitFor("/talk pause")
	if s.WaitTurnOver(); s.Entry().Paused {
		s.T.Error("another extension's /talk counts as the person's")
	}
}

func historyThatIsWrittenLateCounts(s *session) {
	for _, way := range []string{"late-prompt", "late-command"} {
		s.Play(func() { s.W.Write("work/inject."+way, "") }, conformance.Send("peer", way))
		s.Peer.Run("panetalk", "inbox").Says("> " + way)
	}
}

func mailIsShownAsWritten(s *session) {
	const body = "rename *a* to <b> in [c](d) and `e`"
	s.ReadOnce(s.Mail(hub.Steering, body))
	s.WaitFor("│ " + body)
}

func editedFileIsListed(s *session) {
	file := s.Dir + "/a b.txt"
	s.Play(func() {
		s.Submit("write a file")
		s.Pick(s.V.Selected, "1. Yes", func() bool { return s.W.Read(file) != "" })
	}, model.Tool("create", map[string]any{"path": file, "file_text": "new\n"}))
	if files := s.Entry().Files; len(files) != 1 || files[0] != file {
		s.T.Errorf("its files are %q", files)
	}
}

func wakeKeepsPlanMode(s *session) {
	s.Insist("BTab", func() bool { return strings.Contains(s.Screen(), "Plan ·") })
	s.Woken()
	s.Has("the wake's tools", strings.Join(s.Last().Tools, " "), "exit_plan_mode")
	s.WaitFor("Plan ·")
}
