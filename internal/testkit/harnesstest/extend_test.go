package harnesstest_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

type settings = harnesstest.Settings

const promptHook = `{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "cat ~/context.json"}]}]}}`

func hookedWorld(t *testing.T) (*rig.World, *harnesstest.Hosts) {
	t.Helper()
	w := rig.New(t)
	w.Write("home/context.json", `{"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "from the hook"}}`)
	w.Link("echo-server", rig.Program(t, "./internal/testkit/harnesstest/testdata/echo"))
	return w, harnesstest.New(t, w)
}

func TestClaudeWithSandboxHookAndMCP(t *testing.T) {
	t.Parallel()
	w, hosts := hookedWorld(t)
	w.Write("home/.claude/settings.json", promptHook)
	hosts.Configure(harnesstest.Claude, settings{"sandbox": settings{"enabled": true}})
	servers := w.Write("mcp.json", `{"mcpServers": {"test": {"command": "echo-server"}}}`)
	a := hosts.Start(harnesstest.Claude, harnesstest.Options{Args: []string{"--mcp-config", servers}})
	checkSandbox(t, w, a)
	checkHook(t, a)
	checkEcho(t, a)
	checkFaults(t, a)
}

func TestAStepWaitsForTheToolOfALateMCPServer(t *testing.T) {
	t.Parallel()
	w, hosts := hookedWorld(t)
	late := w.Write("late.sh", "until [ -e "+w.Dir+"/go ]; do sleep 0.1; done; exec echo-server")
	servers := w.Write("mcp.json", `{"mcpServers": {"test": {"command": "sh", "args": ["`+late+`"], "alwaysLoad": true}}}`)
	a := hosts.Start(harnesstest.Claude, harnesstest.Options{Args: []string{"--mcp-config", servers}})
	a.Model.Queue(model.Tool("echo", map[string]any{"text": "back"}))
	a.Submit("use the tool")
	a.WaitRequest("use the tool")
	w.Write(w.Dir+"/go", "")
	a.WaitRequest("echoed back")
	stalled := slices.ContainsFunc(a.Model.SideRequests(), func(r model.Request) bool { return r.Side == model.Stalled })
	if requests := a.Model.Requests(); !stalled || len(requests) != 2 {
		t.Errorf("the step should wait in side requests, and take one call of the conversation: %v", requests)
	}
}

func TestCodexWithSandboxHookAndMCP(t *testing.T) {
	t.Parallel()
	w, hosts := hookedWorld(t)
	w.Write("home/.codex/hooks.json", promptHook)
	hosts.Configure(harnesstest.Codex, settings{"mcp_servers": settings{
		"test": settings{"command": "echo-server", "default_tools_approval_mode": "approve"},
	}})
	a := hosts.Start(harnesstest.Codex, harnesstest.Options{})
	b := hosts.Launch(harnesstest.Codex, harnesstest.Options{})
	checkSandbox(t, w, a)
	checkHook(t, a)
	checkEcho(t, a)

	b.WaitReady()
	b.Turn("only for b")
	if got := b.Conversation().Prompts(); !slices.Equal(got, []string{"only for b"}) || len(b.Model.Requests()) != 1 {
		t.Errorf("the second pane, in the same folder, has prompts %q and requests %v", got, b.Model.Requests())
	}
	if got := a.Conversation().With("", "only for b"); len(got) > 0 {
		t.Errorf("the first pane has the second's prompt: %v", got)
	}
	checkFaults(t, a)
	a.Crash()
}

func TestPiWithExtension(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	hosts := harnesstest.New(t, w)
	w.Write("home/.pi/agent/extensions/test.js", `export default (pi) => {
		pi.registerTool({name: "echo", label: "echo", description: "Repeats its text.", parameters: {type: "object"},
			execute: async (_, {text}) => ({content: [{type: "text", text: "echoed " + text}]})})
		pi.on("before_agent_start", () => ({message: {customType: "test", content: "from the hook"}}))
	}`)
	hosts.Configure(harnesstest.Pi, settings{"compaction": settings{"keepRecentTokens": 20}, "retry": settings{"baseDelayMs": 10}})
	a := hosts.Start(harnesstest.Pi, harnesstest.Options{})
	a.Turn("hello")
	checkHook(t, a)
	checkEcho(t, a)
	checkFaults(t, a)
}

func checkSandbox(t *testing.T, w *rig.World, a *harnesstest.Agent) {
	t.Helper()
	w.Mkdir(w.Hub)
	request := a.Turn("try the sandbox", model.Shell("touch inside "+w.Hub+"/outside; ls . "+w.Hub+" >seen; "+
		w.Bin+"/tmux -S "+w.Tmux().Socket+" has-session || echo no-tmux >>seen; echo first $(cat /proc/1/comm) >>seen"))
	seen := w.Read("work/seen")
	if !strings.Contains(seen, "inside") || strings.Contains(seen, "outside") || !strings.Contains(seen, "no-tmux") {
		t.Errorf("the sandbox should allow the working folder, and hide the hub and tmux:\n%s%v", seen, request)
	}
	if runtime.GOOS == "linux" && !strings.Contains(seen, "first bwrap") && !strings.Contains(seen, "first codex") {
		t.Errorf("the sandbox should hide the process tree:\n%s", seen)
	}
}

// checkHook looks at an agent that has had one prompt.
func checkHook(t *testing.T, a *harnesstest.Agent) {
	t.Helper()
	if got := a.Conversation().With("", "from the hook"); len(got) != 1 || got[0].Source != harnesstest.Added {
		t.Errorf("the hook's text is stored as %v", got)
	}
	if first := a.Model.Requests()[0]; first.Count("from the hook") != 1 {
		t.Errorf("the model should get the hook's text once: %v", first)
	}
}

func checkEcho(t *testing.T, a *harnesstest.Agent) {
	t.Helper()
	request := a.Turn("use the tool", model.Tool("echo", map[string]any{"text": "back"}))
	if results := request.Results(); len(results) != 1 || !strings.Contains(results[0], "echoed back") {
		t.Errorf("the tool's result is missing: %v", request)
	}
}

// checkFaults shows that the harness takes a failure for one, and that a compaction takes no step from the script.
func checkFaults(t *testing.T, a *harnesstest.Agent) {
	t.Helper()
	a.Model.Answer(model.Always(model.Fail(400)))
	a.Submit("fail")
	a.WaitFor("scripted failure 400")
	a.WaitIdle()
	a.Model.Answer(nil)

	a.Model.Queue(model.Cut("half an ans"))
	a.Submit("be cut")
	a.Wait("the cut", func() bool { return a.WaitRequest("be cut").Outcome == model.Failed })
	if !a.Kind.Variants()[0].Retries {
		a.WaitFor("stream disconnected")
	} else {
		a.Wait("the retry", func() bool { return len(a.Conversation().With(harnesstest.Answer, "ok")) > 0 })
	}
	a.WaitIdle()

	a.Submit("/compact")
	a.Wait("the summary", func() bool { return len(a.Conversation().With(harnesstest.Added, "Scripted summary")) > 0 })
	if !slices.ContainsFunc(a.Model.SideRequests(), func(r model.Request) bool { return r.Side == model.Compaction }) {
		t.Error("the compaction was not recorded as a side request")
	}
}
