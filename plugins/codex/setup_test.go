package codex_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"panetalk/internal/rig"
	"panetalk/internal/rig/harness"
	"panetalk/internal/rig/model"
)

func TestUninstallLeavesTheSettingsAsTheyWere(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	own := map[string]string{
		"config.toml": "# mine\nmodel = \"m\"\n\n[shell_environment_policy]\nset = { A = \"1\" }\n\n[tui]\nanimations = false\n",
		"hooks.json":  `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}`,
	}
	for name, text := range own {
		w.Write("elsewhere/"+name, text)
	}
	w.Setenv("CODEX_HOME", filepath.Join(w.Root, "elsewhere"))
	prefix := filepath.Join(w.Root, "own prefix")
	// An inline table cannot take more keys, so the person is told what is missing.
	w.Run("panetalk", "install", "--yes", "--prefix", prefix).OK().Says("shell_environment_policy")
	if hooks := w.Read("elsewhere/hooks.json"); !strings.Contains(hooks, "say done") || !strings.Contains(hooks, "hook codex") {
		t.Errorf("hooks.json should hold both: %s", hooks)
	}
	w.Run(prefix+"/bin/panetalk", "uninstall", "--yes").OK()
	for name, text := range own {
		if got := w.Read("elsewhere/" + name); got != text {
			t.Errorf("%s is now:\n%s", name, got)
		}
	}
	if left, _ := os.ReadDir(w.Getenv("CODEX_HOME")); len(left) != len(own) {
		t.Errorf("more is left than was there: %v", left)
	}
}

func TestCodexWorksOnWhateverBecomesOfPanetalk(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	l := &lab{w, harness.New(t, w), t}
	prefix := filepath.Join(w.Root, "prefix")
	w.Run("panetalk", "install", "--yes", "--prefix", prefix).OK()

	a := &agent{Agent: l.hosts.Launch(harness.Codex, harness.Options{Window: "billing"}), lab: l}
	a.WaitFor("Hooks need review")
	early := a.sent(a.Run("panetalk", "send", "--json", "billing", "before it has joined"))
	a.WaitReady()
	a.readOnce(early.ID)

	works := func(prompt string) {
		t.Helper()
		got := a.Agent.Turn(prompt, model.Shell("yes step | head -c 200000"))
		if screen := a.Screen(); got.Count(prompt) != 1 || !strings.Contains(results(got), "step") || strings.Contains(strings.ToLower(screen), "hook failed") {
			t.Errorf("%s:\n%s", prompt, screen)
		}
	}
	w.Write("hub/format", "999\n")
	works("the hub is broken")
	a.Submit("$talk tell ops that this cannot go")
	a.WaitFor("upgrade panetalk")
	a.WaitIdle()
	w.Run(prefix+"/bin/panetalk", "uninstall", "--yes").OK()
	works("panetalk is gone")
}
