package claude_test

import (
	"os"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestUninstallLeavesTheSettingsAsTheyWere(t *testing.T) {
	rig.SkipIfShort(t, "it installs a copy of panetalk")
	t.Parallel()
	const own = `{"permissions": {"allow": ["Bash(ls *)"]}}`
	w := rig.New(t, "panetalk-mcp")
	settings, prefix := w.Write("home/.claude/settings.json", own), w.Mkdir("own")
	w.Run("panetalk", "install", "--yes", "--prefix", prefix).OK().Says("Claude Code")
	w.Run(prefix+"/bin/panetalk", "uninstall", "--yes").OK()
	if _, err := os.Stat(w.Home + "/.claude/skills/panetalk"); err == nil || w.Read(settings) != own {
		t.Errorf("uninstall left the plugin, or these settings:\n%s", w.Read(settings))
	}
}

// A command hook gets a scheduled prompt just as it gets a typed one.
func TestOnlyTheTranscriptProvesAPrompt(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Join("reviewer")
	claude := w.Agent(rig.StandIn{Process: "claude", Window: "coder"})
	transcript := w.Write("transcript.jsonl", `{"type":"user","origin":{"kind":"human"}}`+"\n")
	fire := func(name string) {
		const fields = `"session_id":"one","tool_use_id":"call_1","prompt":"write to the reviewer"`
		claude.Hook(`{`+fields+`,"transcript_path":"`+transcript+`","hook_event_name":"`+name+`"}`, "panetalk", "hook", "claude", "event")
	}
	for _, turn := range []struct {
		entry string
		code  int
	}{
		{`{"type":"user","origin":{"kind":"scheduled"},"message":{"content":"\"origin\":{\"kind\":\"human\"}"}}`, 4},
		{`{"type":"user","origin":{"kind":"human"}}`, 0},
	} {
		fire("UserPromptSubmit")
		w.Write(transcript, w.Read(transcript)+turn.entry+"\n"+`{"type":"assistant","id":"call_1"}`+"\n")
		fire("PreToolUse")
		claude.Run("panetalk", "send", "reviewer", "hello").Exits(turn.code)
		fire("Stop")
		claude.Run("panetalk", "send", "reviewer", "hello").Exits(4)
	}
}

func TestDoctorFindsWhatIsTurnedOff(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	w.Write("home/.claude/settings.json", `{"disableAllHooks": true, "enabledPlugins": {"panetalk@skills-dir": false},
		"sandbox": {"enabled": true}}`)
	w.Run("panetalk", "install", "--yes").OK()
	w.Run("panetalk", "doctor").Says("remove disableAllHooks", "claude plugin enable")
	w.Write("home/.claude/settings.json", strings.ReplaceAll(w.Read("home/.claude/settings.json"), `"panetalk reply *"`, `"other *"`))
	w.Run("panetalk", "doctor").Says("outdated or was changed")
}
