package place_test

import (
	"path/filepath"
	"slices"
	"testing"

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
		"x/node", "x/bun", "x/python3.12", "x/vim", "x/less", "x/pip", "x/goose", "x/a-rather-long-agent-name",
		"share/claude/versions/2.1.7", "share/other/versions/2.1.7",
	} {
		copyProgram(t, w, "/bin/sh", filepath.Join(w.Dir, path))
	}
	for _, path := range []string{
		"idle", "pi.py", "s/gemini", "s/aider", "s/codex", "node_modules/@google/gemini-cli/dist/index.js",
		"node_modules/@anthropic-ai/claude-code/cli.js", "node_modules/@openai/codex/bin/codex.js",
		"node_modules/@earendil-works/pi-coding-agent/dist/cli.js", "claude/server.js",
	} {
		w.Write(filepath.Join(w.Dir, "t", path), "#!/bin/sh\nsleep 600; :\n")
	}
	w.Write(filepath.Join(w.Dir, "claude"), "sleep 600; :\n")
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
		"x/goose t/idle":                           "goose",
		"x/a-rather-long-agent-name t/idle":        "a-rather-long-agent-name",

		"x/node t/node_modules/@anthropic-ai/claude-code/cli.js":           "claude",
		"x/node t/node_modules/@openai/codex/bin/codex.js":                 "codex",
		"x/bun t/node_modules/@earendil-works/pi-coding-agent/dist/cli.js": "pi",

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
		awaitSleep(t, pid)
		equal(t, line, place.Ancestry(pid)[0].Harness("goose", "a-rather-long-agent-name"), want)
	}
}

func TestHarnessesPicksOneProcessForEachAgent(t *testing.T) {
	w := harnessWorld(t)
	w.Write(filepath.Join(w.Dir, "wrap/claude"), "#!/bin/sh\nshare/claude/versions/2.1.7 t/idle; :\n")
	w.Write(filepath.Join(w.Dir, "npm/codex"), "x/codex \"$@\"; :\n")
	// The numbers count generations below the first process.
	for line, want := range map[string][]int{
		"x/pi -c '( (sleep 600; :); : ); :'": {0},
		"wrap/claude":                        {0},
		"x/node npm/codex t/idle":            {0},
		"sh -c 'x/claude t/idle; :'":         {1},
		"x/pi -c 'x/pi t/idle; :'":           {0, 1},
		"x/pi -c 'x/claude t/idle; :'":       {0, 1},
		"x/vim claude":                       {},
	} {
		root := w.Start("sh", "-c", "exec "+line).PID()
		sleep := awaitSleep(t, root)
		tree := place.Below(root)
		var expected []place.Process
		for _, generation := range want {
			expected = append(expected, tree[generation])
		}
		if got := place.Harnesses(tree); !slices.Equal(got, expected) {
			t.Errorf("%s, from above: got %+v, want %+v", line, got, expected)
		}
		slices.Reverse(expected)
		if got := place.Harnesses(place.Ancestry(sleep.PID)); !slices.Equal(got, expected) {
			t.Errorf("%s, from below: got %+v, want %+v", line, got, expected)
		}
	}
}

func TestASharedDaemonIsNoPartOfTheAgentThatStartedIt(t *testing.T) {
	w := harnessWorld(t)
	ui := w.Start("x/codex", "-c", "x/codex t/idle app-server --managed-daemon & echo $! >pid; wait").PID()
	daemon := awaitPID(t, w, filepath.Join(w.Dir, "pid"))
	agents := place.Harnesses(place.Ancestry(awaitSleep(t, daemon).PID))
	if len(agents) != 2 || agents[0].PID != daemon || !agents[0].Shared() || agents[1].Shared() {
		t.Errorf("above its tool are %+v", agents)
	}
	equal(t, "processes of the first pane", len(place.Below(ui)), 1)
}

func TestScriptIsARealPath(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	script := w.Write("tools/nudge", "#!/bin/sh\nsleep 600; :\n")
	w.Run("ln", "-s", script, "link").OK()
	roamer := w.Write(filepath.Join(w.Dir, "roamer"), "#!/bin/sh\ncd /; sleep 600; :\n")
	w.Write(filepath.Join(w.Dir, "nudge"), "#!/bin/sh\ncd '"+filepath.Dir(script)+"'; sleep 600; :\n")
	for line, want := range map[string]string{
		"./link": script, "sh -eu link": script, "./roamer": roamer,
		"./nudge": "", "sh -c 'sleep 600; :' link": "", "sleep 600": "",
	} {
		pid := w.Start("sh", "-c", "exec "+line).PID()
		awaitSleep(t, pid)
		equal(t, line, place.Ancestry(pid)[0].Script(), want)
	}
}
