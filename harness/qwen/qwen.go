// Package qwen configures the hook adapter for Qwen Code. It wakes a session through the inbox socket that the session listens on.
package qwen

import (
	"os"
	"path/filepath"
	"time"

	"panetalk/harness/adapter"
	"panetalk/internal/install/setup"
)

const toolPrefix = "mcp__panetalk__"

// Config describes Qwen Code.
func Config() adapter.Config {
	return adapter.Config{
		Harness: "qwen", Title: "Qwen Code",
		Home: home, Manifest: "qwen-extension.json", Server: map[string]any{"alwaysLoadTools": true},
		CommandFile: "talk.md",
		CommandText: "---\ndescription: Write to another agent through panetalk\ndisable-model-invocation: true\n---\n/talk {{args}}\n",
		Allow:       allow, Check: check,
		Hooks: []adapter.Hook{
			{Name: "SessionStart", Kind: adapter.Start},
			{Name: promptHook, Kind: adapter.Prompt},
			{Name: "PreToolUse", Kind: adapter.BeforeTool},
			{Name: "PermissionRequest", Kind: adapter.Dialog},
			{Name: "PostToolBatch", Kind: adapter.AfterTools},
			{Name: "Stop", Kind: adapter.Stop},
			{Name: "StopFailure", Kind: adapter.Failure},
			{Name: "Notification", Kind: adapter.Idle, Matcher: "idle_prompt"},
			{Name: "PreCompact", Kind: adapter.Compacting},
			{Name: "PostCompact", Kind: adapter.Compacted},
		},
		TimeoutUnit: time.Second, ShowsAtStop: true, ModelShellVar: "QWEN_CODE",
		Headless:   []string{"-p", "--prompt", "--acp", "--experimental-acp", "--input-format", "serve"},
		ToolPrefix: toolPrefix, Editors: []string{"write_file", "edit"}, DirArgument: "directory",
		Transcript: transcript, Typed: typed, Outcome: outcome,
		// Its own limit is 30 at once, then one in two seconds, and other senders count too.
		Inbox: inbox, Post: post, Burst: 20, Interval: 2100 * time.Millisecond,
	}
}

func home(env setup.Env) string { return env.Dir("QWEN_HOME", ".qwen") }

func allow(home string, tools []string) (edits []setup.Edit) {
	for _, tool := range tools {
		edits = append(edits, setup.JSONItem(filepath.Join(home, "settings.json"), toolPrefix+tool, "permissions", "allow").WithComments())
	}
	return edits
}

// settings is the part of settings.json on which the plugin depends.
type settings struct {
	DisableAllHooks bool
	General         struct{ ChatRecording *bool }
	Agents          struct {
		CrossSessionMessaging *bool
		CrossSessionInbound   string
	}
}

func readSettings(folders ...string) (s settings) {
	for _, folder := range folders {
		adapter.ReadSettings(filepath.Join(folder, "settings.json"), &s)
	}
	return s
}

// blocksWake returns the setting that keeps mail from starting a turn, or panetalk from seeing that it did, or "".
func (s settings) blocksWake() string {
	off := func(setting *bool) bool { return setting != nil && !*setting }
	switch {
	case off(s.Agents.CrossSessionMessaging):
		return "agents.crossSessionMessaging"
	case s.Agents.CrossSessionInbound != "" && s.Agents.CrossSessionInbound != "accept":
		return "agents.crossSessionInbound"
	case off(s.General.ChatRecording):
		return "general.chatRecording"
	}
	return ""
}

func check(home string) (problems []setup.Problem) {
	s, from := readSettings(home), " from "+filepath.Join(home, "settings.json")
	if s.DisableAllHooks {
		problems = append(problems, setup.Problem{
			What: "Qwen Code's hooks are turned off, so it gets no mail", Fix: "remove disableAllHooks" + from,
		})
	}
	if setting := s.blocksWake(); setting != "" {
		problems = append(problems, setup.Problem{
			What: "mail cannot wake Qwen Code, and waits for its next turn", Fix: "remove " + setting + from,
		})
	}
	return problems
}

// inbox returns the token and the socket that Qwen Code gives its own children.
func inbox(e adapter.Event) string {
	socket, token := os.Getenv("QWEN_CODE_MESSAGING_SOCKET"), os.Getenv("QWEN_CODE_MESSAGING_TOKEN")
	if socket == "" || readSettings(home(setup.Env{Home: os.Getenv("HOME")}), filepath.Join(e.Cwd, ".qwen")).blocksWake() != "" {
		return ""
	}
	return token + " " + socket
}
