package codex_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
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
	w.Run("panetalk", "install", "--yes", "--prefix", prefix).OK().Says("Codex is set up. ")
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

func TestDoctorNamesTheSettingsThatStandInTheWay(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	harnesstest.New(t, w)
	w.Write("home/.bash_profile", "PATH=/usr/bin:/bin\n")
	w.Write("home/.codex/config.toml", "[features]\nhooks = false\n[tui]\nterminal_title = []\n[shell_environment_policy.set]\nBASH_ENV = \"/mine\"\n")
	w.Run("panetalk", "install", "--yes").OK()
	w.Write("home/.codex/config.toml", strings.Replace(w.Read("home/.codex/config.toml"), "[mcp_servers.panetalk]\n", "[mcp_servers.panetalk]\nenabled = false\n", 1))
	w.Run("panetalk", "doctor").Says("hooks are turned off", "MCP server is turned off", `add "thread-id"`, "guards are not on the PATH")
}

func TestCodexWorksOnWhateverBecomesOfPanetalk(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	l := &lab{w, harnesstest.New(t, w), t}
	prefix := filepath.Join(w.Root, "prefix")
	w.Run("panetalk", "install", "--yes", "--prefix", prefix).OK()

	a := &agent{Agent: l.hosts.Launch(harnesstest.Codex, harnesstest.Options{Window: "billing"}), lab: l}
	a.WaitFor("Hooks need review")
	early := a.sent(a.Run("panetalk", "send", "--json", "billing", "before it has joined"))
	doctor := func() string { return w.Run(prefix+"/bin/panetalk", "doctor").Stdout }
	l.wants(doctor(), "these hooks are not trusted", "UserPromptSubmit")
	a.WaitReady()
	a.readOnce(early.ID)
	if said := doctor(); strings.Contains(said, "not trusted") {
		t.Errorf("the hooks are trusted now:\n%s", said)
	}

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
