package harness_test

import (
	"path/filepath"
	"slices"
	"testing"

	"panetalk/harness"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// Every program and interpreter here is a copy of sh under another name, since
// only names, paths and arguments show from outside.
func harnessWorld(t *testing.T) *rig.World {
	t.Parallel()
	w := rig.New(t)
	for _, path := range []string{
		"x/pi", "x/claude", "x/codex", "x/.opencode", "x/.claude-wrapped", "x/claude.exe", "x/codex-x86_64-unknown-linux-musl",
		"x/node", "x/bun", "x/python3.12", "x/vim", "x/less", "x/pip", "x/mine", "x/a-rather-long-agent-name",
		"x/.claude-unwrapped", "x/..codex-wrapped-wrapped", "x/.cursor-agent-wrapped", "x/agent", "x/goose", "x/kiro-cli-term",
		"x/droid", "x/kimi", "x/kiro-cli", "x/crush", "x/agy", "x/cline", "x/amp", "x/omp", "cursor-agent/versions/1/node",
		"x/@github/copilot-linux-x64/copilot",
		"share/claude/versions/2.1.7", "share/other/versions/2.1.7",
	} {
		w.Sh("mkdir -p " + filepath.Dir(path) + " && cp /bin/sh " + path).OK()
	}
	for _, path := range []string{
		"idle", "pi.py", "s/gemini", "s/aider", "s/codex", "node_modules/@google/gemini-cli/dist/index.js",
		"node_modules/@anthropic-ai/claude-code/cli.js", "node_modules/@openai/codex/bin/codex.js",
		"node_modules/@earendil-works/pi-coding-agent/dist/cli.js", "claude/server.js",
		"s/copilot", "s/qwen", "node_modules/@qwen-code/qwen-code/cli.js", "node_modules/@oh-my-pi/pi-coding-agent/dist/cli.js",
		"cursor-agent/versions/1/index.js", "preloads/extension_bootstrap.mjs",
	} {
		w.Write(filepath.Join(w.Dir, "t", path), "#!/bin/sh\nsleep 600; :\n")
	}
	w.Write(filepath.Join(w.Dir, "claude"), "sleep 600; :\n")
	w.Write(filepath.Join(w.Dir, "up"), "sleep 600; :\n")
	w.Sh("ln -s ../share/claude/versions/2.1.7 x/cc; ln -s node_modules/@google/gemini-cli/dist/index.js t/g").OK()
	return w
}

func TestHarness(t *testing.T) {
	w := harnessWorld(t)
	for line, want := range map[string]string{
		"x/pi t/idle":                              "pi",
		"x/.opencode t/idle":                       "opencode",
		"x/.claude-wrapped t/idle":                 "claude",
		"x/claude.exe t/idle":                      "claude",
		"x/codex-x86_64-unknown-linux-musl t/idle": "codex",
		"share/claude/versions/2.1.7 t/idle":       "claude",
		"x/cc t/idle":                              "claude",
		"t/s/codex":                                "codex",
		"sh -e t/s/codex":                          "codex",
		"x/node t/s/gemini":                        "gemini",
		"x/node t/g":                               "gemini",
		"x/python3.12 -u t/s/aider":                "aider",
		"x/mine t/idle":                            "mine",
		"x/a-rather-long-agent-name t/idle":        "a-rather-long-agent-name",

		"x/node t/node_modules/@anthropic-ai/claude-code/cli.js":           "claude",
		"x/node t/node_modules/@openai/codex/bin/codex.js":                 "codex",
		"x/bun t/node_modules/@earendil-works/pi-coding-agent/dist/cli.js": "pi",
		"x/node t/node_modules/@qwen-code/qwen-code/cli.js":                "qwen",
		"x/bun t/node_modules/@oh-my-pi/pi-coding-agent/dist/cli.js":       "omp",
		"x/node t/cursor-agent/versions/1/index.js":                        "cursor",
		"bash -c 'exec -a agent cursor-agent/versions/1/node t/idle'":      "cursor",
		"bash -c 'exec -a pi x/node t/idle'":                               "pi", // as macOS shows a title

		"x/.claude-unwrapped t/idle":       "claude",
		"x/..codex-wrapped-wrapped t/idle": "codex",
		"x/.cursor-agent-wrapped t/idle":   "cursor",
		"x/droid t/idle":                   "droid",
		"x/goose t/idle":                   "goose",
		"x/kimi t/idle":                    "kimi",
		"x/kiro-cli t/idle":                "kiro",
		"x/crush t/idle":                   "crush",
		"x/agy t/idle":                     "antigravity",
		"x/cline t/idle":                   "cline",
		"x/amp t/idle":                     "amp",
		"x/omp t/idle":                     "omp",

		"x/agent t/idle":                    "", // it has no terminal
		"x/goose up":                        "",
		"x/kiro-cli-term t/idle":            "",
		"x/vim claude":                      "",
		"x/less t/s/codex":                  "",
		"x/pip t/idle":                      "",
		"x/python3.12 t/pi.py":              "",
		"x/node t/claude/server.js":         "",
		"x/node t/idle claude":              "",
		"sh -c 'sleep 600; :' claude":       "",
		"share/other/versions/2.1.7 t/idle": "",
	} {
		pid := w.Start("sh", "-c", "exec "+line).PID()
		rig.AwaitSleep(t, pid)
		if got := harness.Of(place.Ancestry(pid)[0], "mine", "a-rather-long-agent-name"); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestHarnessesPicksOneProcessForEachAgent(t *testing.T) {
	w := harnessWorld(t)
	w.Write(filepath.Join(w.Dir, "wrap/claude"), "#!/bin/sh\nshare/claude/versions/2.1.7 t/idle; :\n")
	w.Write(filepath.Join(w.Dir, "npm/codex"), "x/codex \"$@\"; :\n")
	const copilot = "x/@github/copilot-linux-x64/copilot"
	w.Write(filepath.Join(w.Dir, "npm/copilot"), copilot+" -c '"+copilot+" t/preloads/extension_bootstrap.mjs; :'; :\n")
	w.Write(filepath.Join(w.Dir, "npm/qwen"), "x/node npm/@qwen-code/qwen-code/cli.js; :\n")
	w.Write(filepath.Join(w.Dir, "npm/@qwen-code/qwen-code/cli.js"), "x/node t/node_modules/@qwen-code/qwen-code/cli.js; :\n")
	w.Write(filepath.Join(w.Dir, "npm/gemini"), "x/node t/s/gemini; :\n")
	// The numbers count generations below the first process.
	for line, want := range map[string][]int{
		"x/pi -c '( (sleep 600; :); : ); :'": {0},
		"x/node npm/copilot":                 {0},
		"x/node npm/qwen":                    {0},
		"x/node npm/gemini":                  {0},
		"wrap/claude":                        {0},
		"x/node npm/codex t/idle":            {0},
		"sh -c 'x/claude t/idle; :'":         {1},
		"x/pi -c 'x/pi t/idle; :'":           {0, 1},
		"x/pi -c 'x/claude t/idle; :'":       {0, 1},
		"x/vim claude":                       {},
	} {
		root := w.Start("sh", "-c", "exec "+line).PID()
		sleep := rig.AwaitSleep(t, root)
		tree := place.ProcessTree(root)
		var expected []place.Process
		for _, generation := range want {
			expected = append(expected, tree[generation])
		}
		if got := harness.Agents(tree); !slices.Equal(got, expected) {
			t.Errorf("%s, from above: got %+v, want %+v", line, got, expected)
		}
		slices.Reverse(expected)
		if got := harness.Agents(place.Ancestry(sleep.PID)); !slices.Equal(got, expected) {
			t.Errorf("%s, from below: got %+v, want %+v", line, got, expected)
		}
	}
}

func TestASharedDaemonIsNoPartOfTheAgentThatStartedIt(t *testing.T) {
	w := harnessWorld(t)
	ui := w.Start("x/codex", "-c", "x/codex t/idle app-server --managed-daemon & wait").PID()
	daemon := rig.AwaitSleep(t, ui).Parent
	agents := harness.Agents(place.Ancestry(rig.AwaitSleep(t, daemon).PID))
	if len(agents) != 2 || agents[0].PID != daemon || !harness.IsSharedDaemon(agents[0]) || harness.IsSharedDaemon(agents[1]) {
		t.Errorf("above its tool are %+v", agents)
	}
	if own := harness.Below(ui); len(own) != 1 {
		t.Errorf("the first pane has the processes %+v", own)
	}
}

func TestMain(m *testing.M) { rig.Main(m) }

func TestANameThatTheKernelCutIsEnough(t *testing.T) {
	for name, want := range map[string]string{
		".claude-unwrapp": "claude", ".opencode-wrapp": "opencode", ".cursor-agent-w": "cursor", ".claude-unwrappe": "claude",
		".claude-wrapped_": "claude", "claude-usage": "", "claude-w": "", "agent": "",
	} {
		if got := harness.Of(place.Process{Name: name}); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if got := harness.Of(place.Process{Name: "agent", Terminal: true}); got != "cursor" {
		t.Errorf("agent at a terminal: got %q", got)
	}
}
