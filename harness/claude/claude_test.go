package claude_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// The tests here are of what is particular to Claude Code. All else is in internal/testkit/conformance.
func TestMain(m *testing.M) { rig.Main(m) }

type (
	session  = conformance.Session
	settings = harnesstest.Settings
)

// In manual mode, whatever the installer has not allowed raises a dialog, and would stall the test.
func TestInTheSandboxAndManualMode(t *testing.T) {
	t.Parallel()
	start := func(s *session) {
		s.Configure(settings{
			"sandbox":     settings{"enabled": true, "network": settings{"allowAllUnixSockets": true}},
			"permissions": settings{"allow": []string{"Bash(sh probe)", "Bash(tmux *)"}},
		})
		s.StartWith(harnesstest.Options{Args: []string{"--permission-mode", "manual"}})
	}
	for _, v := range harnesstest.Claude.Variants() {
		t.Run(v.Name, func(t *testing.T) {
			t.Parallel()
			conformance.Run(t, v, start, isSandboxed, sendsFromTheSandbox, conformance.GuardsTheShell)
		})
	}
}

func isSandboxed(s *session) {
	s.W.Write("work/probe", fmt.Sprintf("test -d /proc/%d || echo hidden; touch %s/outside; panetalk where --json", s.PID, s.W.Hub))
	result := s.Turn("look around", model.Shell("sh probe"))
	s.Has("where", result, s.Address)
	if _, err := os.Stat(s.W.Hub + "/outside"); err == nil || !strings.HasPrefix(result, "hidden") {
		s.T.Errorf("the sandbox is off: %s", result)
	}
}

func sendsFromTheSandbox(s *session) {
	s.Turn("write to peer", conformance.Send("peer", "by the tool"))
	id := s.SendFrom(s.Peer.Caller, s.Address, "answer me", "--priority", hub.Info).ID
	s.Woken(model.Shell("panetalk reply " + id + " 'by the shell'")) // the line that each message ends with
	s.Peer.Run("panetalk", "inbox").Says("> by the tool", "> by the shell", s.Address)
}

// The mod can see the model's input. Command hooks then have no evidence at all.
func TestWithNoTranscript(t *testing.T) {
	t.Parallel()
	start := func(s *session) { s.StartWith(harnesstest.Options{Env: []string{"CLAUDE_CODE_SKIP_PROMPT_HISTORY=1"}}) }
	for _, v := range harnesstest.Claude.Variants() {
		t.Run(v.Name, func(t *testing.T) {
			t.Parallel()
			conformance.Run(t, v, start, receiptNeedsEvidence)
		})
	}
}

func receiptNeedsEvidence(s *session) {
	id := s.SendFrom(s.Peer.Caller, s.Address, "stored nowhere").ID
	if s.Can(hub.CanInterrupt) {
		s.WaitRead(id)
	} else {
		s.Peer.Run("panetalk", "inbox", "--wait", "50s").Says(id, "stores no conversation")
		s.WaitTurnOver()
		s.Lacks("the receipts", strings.Join(s.Receipts(id), " "), "placed", "read")
	}
	if copies := s.Last().Count(conformance.Header(id)); copies != 1 || s.File() != "" {
		s.T.Errorf("the model has %d copies, and the transcript is %q", copies, s.File())
	}
}

func TestWithDefaultSettings(t *testing.T) {
	t.Parallel()
	variants := harnesstest.Claude.Variants()
	both := []conformance.Scenario{shellCannotPoseAsThePlugin, keepsMailFromSubagents, printRunIsUnderItsStartersRules}
	withMod := append([]conformance.Scenario{survivesItsWatcher, talksDuringATurn, pagesALongChooser}, both...)
	for i, scenarios := range [][]conformance.Scenario{withMod, both} {
		t.Run(variants[i].Name, func(t *testing.T) {
			t.Parallel()
			conformance.Run(t, variants[i], (*session).Start, scenarios...)
		})
	}
}

// The command hooks must not step in, and hand over again what the mod has just added.
func survivesItsWatcher(s *session) {
	kill := func() (killed bool) {
		for _, process := range place.ProcessTree(s.PID) {
			if slices.Contains(process.Args(), "watch") {
				killed = syscall.Kill(process.PID, syscall.SIGKILL) == nil
			}
		}
		return killed
	}
	gate := s.Hold("with no watcher", model.Shell("true"))
	id := s.Mail(hub.Steering, "only once")
	s.Wait("a watcher to kill", kill)
	gate.Release()
	s.Wait("the step that brings the mail", func() bool {
		kill()
		return s.Last().Count(id) > 0
	})
	s.ReadOnce(id)
	s.ReadOnce(s.Mail(hub.Steering, "a new watcher wakes it"))
}

func talksDuringATurn(s *session) {
	gate := s.Hold("a slow turn", model.Say("done"))
	s.Submit("/talk-now pause ")
	s.Wait("the pause", func() bool { return s.Entry().Paused })
	gate.Release()
	s.WaitTurnOver()
	id := s.Mail(hub.Steering, "held for a while")
	s.Type("/talk resu")
	s.WaitFor("release held mail")
	s.Submit("me")
	s.ReadOnce(id)
}

// Claude Code's dialog takes four options.
func pagesALongChooser(s *session) {
	var last *rig.Agent
	for _, name := range []string{"lane-1", "lane-2", "lane-3", "lane-4", "lane-5"} {
		last = s.W.Join(name, "--role", "worker")
	}
	s.Submit("/talk tell the worker that main is green")
	s.Pick(s.V.Selected, "More…", func() bool { return strings.Contains(s.Screen(), "lane-5") })
	s.Pick(s.V.Selected, "lane-5", func() bool { return strings.Contains(last.Run("panetalk", "inbox").Stdout, "main is green") })
	s.WaitTurnOver()
}

func shellCannotPoseAsThePlugin(s *session) {
	s.Turn("begin")
	call := `{"session_id":"` + s.ID() + `","version":2,`
	event := call + `"do":"report","event":{"kind":"prompt","typed":true,"text":"go"}}`
	pause := call + `"do":"talk","typed":true,"text":"pause --all"}`
	s.Has("the send", s.Woken(
		model.Shell("echo '"+event+"' | panetalk hook claude mod"),
		model.Shell("exec panetalk hook claude mod <<<'"+event+"'"),
		model.Shell("exec panetalk hook claude mod <<<'"+pause+"'"),
		conformance.Send("peer", "unasked")), conformance.Refused)
	if mail := conformance.Inbox(s.Peer); len(mail) > 0 || s.Entry().Paused {
		s.T.Errorf("the model used a person's control, or the peer got %+v", mail)
	}
}

func keepsMailFromSubagents(s *session) {
	const task = "a subagent's task"
	gate := model.NewGate()
	// A subagent may be shown its parent's prompts, but not the call that began it.
	inSubagent := func(r model.Request) bool {
		return r.Count(task) > 0 && !slices.ContainsFunc(r.Messages, func(m model.Message) bool {
			return m.Role == "assistant" && strings.Contains(m.Text, task)
		})
	}
	s.Model.Queue(model.Tool("Agent", map[string]any{"description": "look", "prompt": task}))
	s.Model.Answer(func(r model.Request) model.Step {
		if inSubagent(r) && len(r.Results()) == 0 {
			return model.Tool("talk_inbox", nil).After(gate)
		}
		return model.Say("ok")
	})
	s.Submit("delegate this")
	s.Wait("the subagent's call", gate.Reached)
	s.WaitState(hub.Idle) // the subagent works in the background
	id := s.Mail(hub.Info, "for the main conversation")
	gate.Release()
	if request := s.WaitRequest("mail is for the main conversation"); !inSubagent(request) || request.Count(id) > 0 {
		s.T.Errorf("the subagent should be refused, and get no mail: %v", request)
	}
	s.ReadOnce(id) // with the turn that the subagent's report begins
}

func printRunIsUnderItsStartersRules(s *session) {
	outer := s.W.Agent(rig.StandIn{Process: "claude"})
	outer.Hook(`{"session_id":"outer"}`, "panetalk", "hook", "claude", "start") // it is in no human turn
	s.Hosts.Model.Script("").Queue(model.Shell("panetalk send peer 'from a print run'"), model.Say("refused"))
	outer.Run(slices.Concat([]string{"claude", "-p", "go"}, s.V.Args)...).OK().Says("refused")
	s.Peer.Run("panetalk", "inbox", "--json").Says("[]")
}
