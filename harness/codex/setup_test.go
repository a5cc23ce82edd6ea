package codex_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
)

func TestUninstallLeavesTheSettingsAsTheyWere(t *testing.T) {
	rig.SkipIfShort(t, "it installs a copy of panetalk")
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
	const config, server = "home/.codex/config.toml", "[mcp_servers.panetalk]\n"
	w.Write(config, "[features]\nhooks = false\n[tui]\nterminal_title = []\n[shell_environment_policy.set]\nBASH_ENV = \"/mine\"\n")
	w.Run("panetalk", "install", "--yes").OK()
	w.Write(config, strings.Replace(w.Read(config), server, server+"enabled = false\n", 1))
	w.Run("panetalk", "doctor").Says("hooks are turned off", "MCP server is turned off", `add "thread-id"`, "guards are not on the PATH")
}

func TestBeforeTheHooksAreTrusted(t *testing.T) {
	run(t, func(s *session) {
		s.Install().Says("trust panetalk's hooks")
		s.Launch(harnesstest.Options{})
	}, doctorSaysSoAndMailWaits)
}

func doctorSaysSoAndMailWaits(s *session) {
	s.WaitFor("Hooks need review")
	early := s.SendFrom(s.W.Caller, s.Window, "before it has joined")
	s.W.Run("panetalk", "doctor").Says("these hooks are not trusted", "UserPromptSubmit")
	s.WaitReady()
	s.ReadOnce(early.ID)
	s.Lacks("the doctor's report", s.W.Run("panetalk", "doctor").Stdout, "not trusted")
}
