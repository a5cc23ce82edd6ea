package versions

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"panetalk/harness"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Checkout(), path))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheManualHasTheSameTable(t *testing.T) {
	want := "| Program | Tested versions |\n|---|---|\n"
	for _, program := range Table() {
		want += fmt.Sprintf("| %s | %s |\n", program.Title, program.Range())
	}
	if !strings.Contains(string(read(t, "docs/tested.md")), want+"\n") {
		t.Errorf("docs/tested.md lacks this table:\n%s", want)
	}
}

func TestEachPluginClaimsTheVersionThatTheTestsInstall(t *testing.T) {
	var pins struct{ Dependencies map[string]string }
	if err := json.Unmarshal(read(t, "internal/testkit/harnesstest/npm/package.json"), &pins); err != nil {
		t.Fatal(err)
	}
	for _, program := range harnesses() {
		if pin := pins.Dependencies[program.Package]; program.Newest != pin || compare(program.Oldest, pin) > 0 || harness.Lookup(program.Name).Name == "" {
			t.Errorf("%s claims %s, and the tests install %q", program.Name, program.Range(), pin)
		}
	}
	for _, spec := range harness.Known {
		if _, listed := Lookup(spec.Name); spec.Plugin && !listed {
			t.Errorf("%s has a plugin, and no tested range", spec.Name)
		}
	}
}

func TestVersionsAreReadAndOrdered(t *testing.T) {
	lettered, dotted := Program{Tested: harness.Tested{Oldest: "3.2a", Newest: "3.7c"}}, Program{Tested: harness.Tested{Oldest: "0.9.0", Newest: "0.169.0"}}
	for _, c := range []struct {
		program    Program
		says, want string
	}{
		{lettered, "3.2", "older"}, {lettered, "3.2a", "in the tested"}, {lettered, "3.7c", "in the tested"},
		{lettered, "3.7d", "newer"}, {lettered, "3.10", "newer"}, {lettered, "master", "unknown"},
		{dotted, "codex-cli 0.10.0\n", "in the tested"}, {dotted, "0.8.99 (Claude Code)", "older"}, {dotted, "v1.0.0-beta.1", "newer"},
		{dotted, "GitHub Copilot CLI 0.169.1.", "newer"}, {dotted, "true (GNU coreutils) 9.1", "unknown"}, {dotted, "", "unknown"},
	} {
		if what, _ := (Installed{c.program, c.program.parse(c.says)}).Verdict(); !strings.Contains(what, c.want) {
			t.Errorf("%q gives %q, want %s", c.says, what, c.want)
		}
	}
}

func TestAHarnessThatHangsHasAnUnknownVersion(t *testing.T) {
	path := rig.New(t).Write("pi", "#!/bin/sh\necho 1.2.3; sleep 3600\n")
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if version := harnesses()[0].version(ctx, path, true); version != "" {
		t.Errorf("its version is %q", version)
	}
}

func TestInstallAndDoctorSayWhatIsOutsideTheTestedRange(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-link")
	neverRun := "#!/bin/sh\ntouch " + w.Root + "/ran\n"
	w.Write("npm/pi/package.json", `{"name": "@earendil-works/pi-coding-agent", "version": "0.50.0"}`)
	w.Link("pi", w.Write("npm/pi/dist/cli.js", neverRun))
	w.Link("gemini", w.Write("Cellar/gemini-cli/99.0.0/bin/gemini", neverRun))
	w.Write(w.Bin+"/codex", "#!/bin/sh\necho codex-cli 0.159.3\n")
	w.Write(w.Bin+"/opencode", "#!/bin/sh\necho needs node 22.1.0; exit 1\n")
	w.Write(w.Bin+"/copilot", "#!/bin/sh\necho copilot version: v1.34.0\n")
	w.Write(w.Bin+"/zellij", "#!/bin/sh\necho zellij 0.40.1\n")
	outside := []string{
		"Pi 0.50.0 is older than tested", "upgrade it", "Gemini CLI 99.0.0 is newer than tested",
		"Codex 0.159.3 is older than tested", "read receipts come late", "zellij 0.40.1 is older than tested",
	}
	w.Person().Run("panetalk", "doctor").OK().Says(outside...).Says("version of OpenCode is unknown", "version of Copilot CLI is unknown")
	w.Person().Run("panetalk", "install", "--yes", "--prefix", w.Root+"/prefix").OK().Says(outside...).Says("version of OpenCode is unknown")
	if _, err := os.Stat(w.Root + "/ran"); err == nil {
		t.Error("a harness was run though its files tell its version")
	}
	// An old Codex does not list the hooks that it lacks, so they cannot be trusted.
	w.Person().Run(w.Root+"/prefix/bin/panetalk", "doctor").Says("upgrade Codex first")
}

func TestADryRunStartsNoProgramToLearnItsVersion(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	for _, name := range []string{"zellij", "opencode"} {
		w.Write(w.Bin+"/"+name, "#!/bin/sh\necho $0 >>"+w.Root+"/ran\n")
	}
	w.Person().Run("panetalk", "install", "--dry-run").OK()
	if ran := w.Read("ran"); ran != "" {
		t.Errorf("it started %s", ran)
	}
}

func TestTheRosterSaysWhatALiveAgentRunsOn(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Agent(rig.StandIn{Window: "plain"})
	if roster := w.Run("panetalk", "roster").OK(); roster.Stderr != "" {
		t.Errorf("with nothing to say: %v", roster)
	}
	w.Write("npm/package.json", `{"name": "@openai/codex", "version": "99.0.0"}`)
	script := w.Write("npm/bin/codex", "#!/bin/sh\npanetalk join --name fresh && panetalk roster\nexit\n")
	tmux, err := filepath.EvalSymlinks(w.Bin + "/tmux")
	if err != nil {
		t.Fatal(err)
	}
	w.Link("tmux", w.Write("old/tmux", "#!/bin/sh\n[ \"$1\" = -V ] && echo tmux 3.1c && exit\nexec '"+tmux+"' \"$@\"\n"))
	w.Run(script).OK().Says("Codex 99.0.0 is newer than tested", "tmux 3.1c is older than tested")
}
