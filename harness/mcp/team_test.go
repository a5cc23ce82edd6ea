package mcp_test

import (
	"os"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

// withAider gives a world a program that is recognised as a known harness, and prints its arguments.
func withAider(t *testing.T) *rig.World {
	t.Helper()
	w := rig.New(t, "panetalk-mcp")
	if err := os.Chmod(w.Write(w.Bin+"/aider", "#!/bin/sh\necho \"arguments: $#.\"; read -r line; read -r line\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	w.Tmux()
	return w
}

func TestTheTeamsToolsStartOnlyAKnownHarnessAndStopOnlyWorkers(t *testing.T) {
	t.Parallel()
	w := withAider(t)
	w.Join("stranger")
	c := connect(t, w.Caller, "--name", "lead")
	for _, harness := range []string{"sh", "/bin/sh", "aider --yes", w.Bin + "/aider"} {
		c.call("talk_spawn", `{"name":"w","task":"t","harness":"`+harness+`"}`, true, "say which harness")
	}
	for _, field := range []string{`"args":["--yes"]`, `"env":{"A":"b"}`, `"command":"sh"`} {
		c.call("talk_spawn", `{"name":"w","task":"t","harness":"aider",`+field+`}`, true, "unknown field")
	}
	c.call("talk_spawn", `{"name":"w","task":"t","harness":"aider","dir":"/"}`, true, "in no git repository")
	c.call("talk_spawn", `{"name":"w","task":" ","harness":"aider"}`, true, "the task is empty")
	c.call("talk_spawn", `{"name":"w","task":"--yes","harness":"aider"}`, false, "started w")
	rig.Wait(t, "its screen", func() bool {
		text, _ := c.call("talk_peek", `{"agent":"w"}`, false, "another agent's words")
		return strings.Contains(text, "> arguments: 0.")
	})
	c.call("talk_wait", `{"what":["w"],"timeout_seconds":0.01}`, true, "w has yet to read")
	c.call("talk_wait", `{"what":[]}`, true, "say what to wait for")
	c.call("talk_peek", `{"agent":"stranger"}`, true, "may not look")
	c.call("talk_stop", `{"agents":["w","stranger"]}`, true, "nothing was done")
	c.call("talk_ask", `{"to":"w","text":"ready?","all":true,"timeout_seconds":0.01}`, false, "No answer: w")
	c.call("talk_stop", `{"agents":["w"]}`, false, "has stopped, and its window is closed")
}

func TestSettingsThatApproveTheWholeServerDoNotApproveASpawn(t *testing.T) {
	t.Parallel()
	for _, host := range []struct{ harness, file, before, after string }{
		{
			"claude", "home/.claude/settings.json", `{"permissions":{"allow":["mcp__plugin_panetalk_panetalk"]}}`,
			`{"permissions":{"allow":["mcp__plugin_panetalk_panetalk__talk_send"]}}`,
		},
		{
			"codex", "home/.codex/config.toml", "[mcp_servers.panetalk]\ndefault_tools_approval_mode = 'approve'\n",
			"[mcp_servers.panetalk]\ndefault_tools_approval_mode = 'approve'\ntools.talk_spawn.approval_mode = 'prompt'\n",
		},
	} {
		w := withAider(t)
		c := connect(t, w.Agent(rig.StandIn{Process: host.harness, Window: "lead"}).Caller)
		const spawn = `{"name":"w","task":"t","harness":"aider"}`
		w.Write(host.file, host.before)
		c.call("talk_spawn", spawn, true, "panetalk install")
		w.Write(host.file, host.after)
		c.call("talk_spawn", spawn, false, "started w")
	}
}
