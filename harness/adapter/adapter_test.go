package adapter_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// The tests here are of what is particular to the adapter. All else is in internal/testkit/conformance.
func TestMain(m *testing.M) { rig.Main(m) }

type session = conformance.Session

func TestStartedWithoutRun(t *testing.T) {
	for _, kind := range []harnesstest.Kind{harnesstest.Qwen, harnesstest.Gemini} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			v := kind.Variants()[0]
			v.UnderRun, v.Args = false, nil // so the tools are called in its default mode
			conformance.Run(t, v, (*session).Start,
				unguardedCallIsStopped, commandCannotPlayAHook, bracketsAreExplained, restingAgentWakesOrItsSenderIsTold,
				mailOutlivesAPromptTakenBack, failedPromptIsReported, mailOutlivesACrashAndStaysWithItsConversation)
		})
	}
}

func unguardedCallIsStopped(s *session) {
	keys := "tmux send-keys -t " + s.Peer.Pane + " 'some words' Enter"
	told := s.Turn("nudge peer", model.Shell("cd /; "+keys))
	s.Has("a call with no guard", told, "nothing was run")
	s.W.Write("work/nudge.sh", keys)
	s.Has("a script with no guard", s.Turn("by a script", model.Shell("sh nudge.sh")), "nothing was run")
	_, prefix, _ := strings.Cut(told, "starting with:\n")
	prefix, _, _ = strings.Cut(prefix, "\n")
	told = s.Turn("as it says", model.Shell(prefix+" "+keys), model.Shell(prefix+" tmux list-windows"), model.Shell("echo plain tmux"))
	s.Has("the calls that follow its advice", told, "nothing was typed", ": desk", "plain tmux")
	if typed := s.Peer.Typed(); typed != "" || s.Entry().Guarded {
		s.T.Errorf("the peer's pane got %q, and the roster has %+v", typed, s.Entry())
	}
	s.W.Run("panetalk", "doctor").Says("does not have the guards first on its PATH")
}

func commandCannotPlayAHook(s *session) {
	s.W.Write("work/event", `{"hook_event_name":"SessionStart","session_id":"another","timestamp":"2999-01-01T00:00:00Z"}`)
	s.Turn("run the hook", model.Shell("exec panetalk hook "+string(s.V.Kind)+" <event"))
	if now := s.Entry().Address; now != s.Address {
		s.T.Errorf("%s has become %s", s.Address, now)
	}
}

func bracketsAreExplained(s *session) {
	const body = "is a<b, or &lt;b>?"
	id := s.Mail(hub.Info, body)
	s.Turn("read it exactly", model.Tool("talk_inbox", map[string]any{"id": id}))
	s.Has("the mail", conformance.Fresh(s.WaitRequest(id)), "For a message's exact text, call talk_inbox")
	s.Has("the tool's result", strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(string(s.Last().Raw)), body)
	s.WaitReceipt(id, "read")
}

func restingAgentWakesOrItsSenderIsTold(s *session) {
	sent := s.SendFrom(s.W.Person(), s.Address, "are you there")
	if !s.Can(hub.CanWake) {
		s.Has("what the sender is told", sent.Note, "cannot be woken")
		s.Turn("look for mail")
	}
	s.ReadOnce(sent.ID)
}

// Both harnesses take the prompt out of the model's input, and the mail that was attached to it.
func mailOutlivesAPromptTakenBack(s *session) {
	id := s.Mail(hub.Info, "attached to a prompt")
	s.Hold("a mistake", model.Say("never said"))
	s.WaitReceipt(id, "placed")
	s.Esc()
	s.WaitTurnOver()
	s.ClearDraft()
	s.Turn("what I meant")
	s.WaitRead(id)
}

func failedPromptIsReported(s *session) {
	id := s.Mail(hub.Info, "meets a bad request")
	s.Model.Queue(model.Fail(400))
	s.Submit("this will fail")
	s.WaitReceipt(id, "failed")
	s.Has("the trace", s.Trace(id).Detail, "scripted failure 400")
	s.WaitTurnOver()
	s.Turn("try again")
	s.WaitRead(id)
}

func mailOutlivesACrashAndStaysWithItsConversation(s *session) {
	address, unread := s.Address, s.Mail(hub.Info, "placed and never read")
	s.Hold("the last words", model.Say("never said"))
	s.WaitReceipt(unread, "placed")
	s.Kill()
	offline := s.Mail(hub.Info, "sent while it was dead")
	s.Resume()
	s.WaitJoined()
	s.Turn("back again")
	if s.ReadOnce(unread, offline); s.Address != address {
		s.T.Errorf("%s came back as %s", address, s.Address)
	}
	stale := s.Mail(hub.Info, "for the old conversation")
	s.BeginConversation()
	fresh := s.Mail(hub.Info, "for the new one")
	s.Has("a send in a human turn", s.Turn("a fresh start", conformance.Send("peer", "as asked")), "queued for peer")
	s.ReadOnce(fresh)
	s.Lacks("the new conversation", string(s.Last().Raw), stale)
}

// wantStopped checks whether Qwen Code's hook denies a tool call.
func wantStopped(t *testing.T, qwen *rig.Agent, event string, stopped bool) {
	t.Helper()
	if answer := qwen.Stdin(event).Run("panetalk", "hook", "qwen").OK().Stdout; strings.Contains(answer, `"deny"`) != stopped {
		t.Errorf("%s: %q", event, answer)
	}
}

func TestUnguardedCallsAreJudgedByWhatTheyReach(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	peer, qwen := w.Join("peer"), w.Agent(rig.StandIn{Process: "qwen", Unguarded: true})
	w.Write("work/nudge.sh", "sh lib/inner.sh\n")
	w.Write("work/lib/inner.sh", "t=tmux; $t send-keys -t peer hello Enter\n")
	w.Write("work/lib/nudge.py", `run(["tmux", "send-keys"])`)
	w.Write("work/Makefile", "nudge:\n\t./nudge.sh\n")
	w.Write("work/loop.sh", "sh loop.sh\n")
	w.Write("work/long.sh", strings.Repeat("# a line of a long script\n", 20_000)+"tmux send-keys -t peer hello\n")
	w.Write("work/notes.md", "Start tmux first.\n")
	w.Sh("mkfifo pipe").OK()
	const shell = `"run_shell_command", "tool_input": `
	for call, stopped := range map[string]bool{
		shell + `{"command": "sh nudge.sh"}`:                                      true,
		shell + `{"command": "cd lib && timeout 5 python3 nudge.py"}`:             true,
		shell + `{"command": ". ./inner.sh", "directory": "lib"}`:                 true,
		shell + `{"command": "sh long.sh"}`:                                       true,
		shell + `{"command": "make nudge"}`:                                       true,
		shell + `{"command": "sh loop.sh; sh pipe; wc notes.md; cat nudge.sh"}`:   false,
		`"mcp__shell__type", "tool_input": {"target": "` + peer.Pane + `"}`:       true,
		`"mcp__tmux__send", "tool_input": {}`:                                     true,
		`"mcp__docs__search", "tool_input": {"query": "panes"}`:                   false,
		`"mcp__panetalk__talk_send", "tool_input": {"to": "peer"}`:                false,
		`"mcp__panetalk__talk_inbox", "agent_id": "sub", "tool_input": {}`:        true,
		`"run_shell_command", "tool_input": {"command": "sh -c 'env herdr run'"}`: true,
		`"monitor", "tool_input": {"command": "x=$(tmux ls)"}`:                    true,
		`"run_shell_command", "tool_input": {"command": "cat tmux.conf"}`:         false,
	} {
		event := `{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "` + w.Dir + `", "tool_name": ` + call + `}`
		wantStopped(t, qwen, event, stopped)
	}
}

func TestASubagentsShellCannotTakeItsParentsMail(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Join("peer")
	qwen := w.Agent(rig.StandIn{Process: "qwen"})
	for call, stopped := range map[string]bool{
		`"agent_id": "sub", "tool_input": {"command": "panetalk inbox"}`:        true,
		`"agent_id": "sub", "tool_input": {"command": "panetalk inbox --peek"}`: false,
		`"tool_input": {"command": "panetalk inbox"}`:                           false,
	} {
		event := `{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "run_shell_command", ` + call + `}`
		wantStopped(t, qwen, event, stopped)
	}
}

func TestAStartWaitsForAHubThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Join("peer")
	w.Write("hub/hooks", "a file in the way of the folder")
	gemini := w.Agent(rig.StandIn{Process: "gemini"})
	mended := time.AfterFunc(time.Second, func() { _ = os.Remove(w.Hub + "/hooks") })
	defer mended.Stop()
	gemini.Stdin(`{"hook_event_name": "SessionStart", "session_id": "s"}`).Run("panetalk", "hook", "gemini").OK()
	w.Run("panetalk", "roster", "--json").Says(`"steer"`)
}

func TestDoctorNamesSettingsThatKeepMailOut(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	files := map[string]string{
		"home/.qwen/settings.json":   "\uFEFF{\r\n  // mine\r\n  \"agents\": {\"crossSessionInbound\": \"hold\"}\r\n}\r\n",
		"home/.gemini/settings.json": `{"hooksConfig": {"disabled": ["panetalk"]}}`,
	}
	for path, text := range files {
		w.Write(path, text)
	}
	prefix := w.Mkdir("own prefix") // an uninstall must not remove the one that all tests share
	w.Run("panetalk", "install", "--yes", "--prefix", prefix).OK()
	w.Run(prefix+"/bin/panetalk", "doctor").Says("remove agents.crossSessionInbound", "hooks are turned off in Gemini CLI")
	allowed := w.Read("home/.qwen/settings.json") + w.Read("home/.gemini/policies/panetalk.toml")
	if strings.Count(allowed, "talk_send") != 2 || strings.Contains(allowed, "talk_spawn") {
		t.Errorf("the tools that need no prompt:\n%s", allowed)
	}
	w.Run(prefix+"/bin/panetalk", "uninstall", "--yes").OK()
	for path, text := range files {
		if now := w.Read(path); now != text {
			t.Errorf("%s was %q, and is %q", path, text, now)
		}
	}
	if left := w.Sh(`find "$HOME/.qwen" "$HOME/.gemini" -mindepth 1 ! -name settings.json`).Stdout; left != "" {
		t.Errorf("uninstall left:\n%s", left)
	}
}
