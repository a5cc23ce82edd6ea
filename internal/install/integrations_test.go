package install_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"panetalk/internal/install"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// These tests start the real Codex, Claude Code and tmux on what the installer wrote.

const (
	codexConfig    = "home/.codex/config.toml"
	claudeSettings = "home/.claude/settings.json"
)

// withHosts makes a world that has the real harnesses, and none of their settings.
func withHosts(t *testing.T) *rig.World {
	t.Helper()
	t.Parallel()
	w := rig.New(t)
	harnesstest.New(t, w)
	w.Write(codexConfig, "")
	w.Write("home/.bash_profile", "PATH=/usr/bin:/bin\n") // as Debian's profile does
	return w
}

func installInHome(w *rig.World) rig.Result {
	return w.Run("panetalk", "install", "--yes", "--prefix", w.Getenv("HOME")+"/.local").OK()
}

func installed(w *rig.World, args ...string) rig.Result {
	return w.Run(append([]string{w.Getenv("HOME") + "/.local/bin/panetalk"}, args...)...)
}

// codexIsSetUp has Codex load its settings, and name our server.
func codexIsSetUp(w *rig.World) { w.Run("codex", "mcp", "get", "panetalk").OK().Says("--limit") }

// mentions lists the integrations' files that still say anything of panetalk.
func mentions(w *rig.World, text string) string {
	return w.Sh(`cd && grep -rlis '` + text + `' .codex/*.toml .codex/*.json .codex/.env .codex/rules .codex/skills .claude .pi .tmux.conf`).Stdout
}

// spellings gives each way in which TOML can set one key of a table that is two deep.
func spellings(outer, inner, key string) []string {
	return []string{
		fmt.Sprintf("%s.%s.%s\n", outer, inner, key),
		fmt.Sprintf("%s.%s = { %s }\n", outer, inner, key),
		fmt.Sprintf("%s = { %s.%s }\n", outer, inner, key),
		fmt.Sprintf("'%s' = {\n  # mine\n  %s = {%s},\n}\n", outer, inner, key),
		fmt.Sprintf("[%s]\n%s.%s\n", outer, inner, key),
		fmt.Sprintf("[%s] # mine\n%s = { %s }\n", outer, inner, key),
		fmt.Sprintf("[ %q . %s ]\n%s\n", outer, inner, key),
		fmt.Sprintf("[%s.%s]\n%s\n[%[1]s]\n", outer, inner, key),
	}
}

func TestCodexStartsFromEverySpellingOfItsSettings(t *testing.T) {
	w := withHosts(t)
	servers, shells := spellings("mcp_servers", "docs", `command = "true"`), spellings("shell_environment_policy", "set", `MINE = "kept"`)
	titles := []string{
		"tui.notifications = true\n", "tui = { notifications = true }\n", "tui = {}\n", "a = '''\n[tui]\n'''\n",
		"[tui]\n", "[tui.other]\n", "[ 'tui' ]\nnotifications = true\n", "",
	}
	for i := range servers {
		before := servers[i] + shells[i] + titles[i]
		switch i % 4 {
		case 1:
			before = strings.ReplaceAll(before, "\n", "\r\n")
		case 2:
			before = "\uFEFF" + strings.TrimSpace(before)
		}
		w.Write(codexConfig, before)
		installInHome(w).Says("Codex is set up. ")
		codexIsSetUp(w)
		w.Run("codex", "sandbox", "--", "bash", "-lc", `echo "$MINE" "$(command -v tmux)"`).OK().
			Says("kept " + w.Home + "/.local/libexec/panetalk/shims/tmux")
		installInHome(w).Says("Codex is up to date.")
		installed(w, "uninstall").OK()
		if after := w.Read(codexConfig); after != before {
			t.Errorf("%q came back as %q", before, after)
		}
	}
}

func TestOurEntriesAreKnownAfterEachHostRewritesItsFile(t *testing.T) {
	w := withHosts(t)
	w.Write(claudeSettings, "\uFEFF{\r\n\t\"permissions\" : {\"allow\":[ ]},\r\n\t\"h\\u006foks\": {}\r\n}")
	installInHome(w)
	if said := w.Run("claude", "doctor").Says("Remote Control").Stdout; strings.Contains(said, "Invalid") {
		t.Errorf("Claude Code rejects its settings:\n%s", said)
	}
	w.Run("codex", "mcp", "add", "docs", "--", "true").OK()
	w.Run("claude", "plugin", "disable", "panetalk@skills-dir").OK()
	w.Write(codexConfig, w.Read(codexConfig)+"[mcp_servers.panetalk.tools.talk_send]\napproval_mode = 'prompt'\n")
	said := installed(w, "doctor").Says("claude plugin enable").Stdout
	if strings.Contains(said, "outdated") || strings.Contains(said, "guards are not") {
		t.Error(said)
	}
	installInHome(w).Says("Codex is up to date.", "Claude Code is up to date.")
	installed(w, "uninstall").OK()
	w.Run("codex", "mcp", "get", "docs").OK()
	w.Write(claudeSettings, strings.Replace(w.Read(claudeSettings), "panetalk@skills-dir", "Claude Code's own record", 1))
	if left := mentions(w, "panetalk"); left != "" {
		t.Errorf("still in %s:\n%s\n%s", left, w.Read(codexConfig), w.Read(claudeSettings))
	}
}

func TestSettingsSyncedFromAnotherHomeWorkAsTheyAre(t *testing.T) {
	w := withHosts(t)
	installInHome(w)
	const files = ".codex/config.toml .codex/hooks.json .codex/.env .codex/rules .codex/skills .claude .pi .tmux.conf .bash_profile"
	for _, more := range []string{"", ".local/share"} { // with and without the manifest
		other := w.Mkdir("other home" + strings.ReplaceAll(more, "/", ""))
		w.Sh("cd " + w.Home + " && tar -c " + files + " " + more + " | tar -xC '" + other + "'").OK()
		first, synced := unchanged(t, w.Home, false), snapshot(t, other, false)
		w.Setenv("HOME", other)
		installInHome(w)
		for path, now := range snapshot(t, other, false) {
			if was, found := synced[path]; found && was != now && !strings.HasSuffix(path, "installed.json") {
				t.Errorf("%s was changed:\n%s", path, now)
			}
		}
		w.Run("codex", "sandbox", "--", "bash", "-lc", "command -v tmux").OK().Says(other)
		w.Sh(`test "$HOME/.pi/agent/extensions/panetalk" -ef "$HOME/.local/libexec/panetalk/pi"`).OK()
		installed(w, "uninstall").OK()
		if left := mentions(w, "panetalk"); left != "" {
			t.Errorf("still in %s", left)
		}
		first()
	}
}

// unpackFirstRelease fills the home folder as release 0.1.0 did: here, or on a machine that syncs its settings but not its manifest.
func unpackFirstRelease(t *testing.T, w *rig.World, here bool) {
	t.Helper()
	fixture, err := txtar.ParseFile("testdata/release-0.1.0.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range fixture.Files {
		if here {
			w.Write("home/"+file.Name, strings.ReplaceAll(string(file.Data), "@HOME@", w.Home))
		} else if !strings.HasSuffix(file.Name, "installed.json") {
			w.Write("home/"+file.Name, strings.ReplaceAll(string(file.Data), "@HOME@", "/Users/else"))
		}
	}
}

func TestAnInstallRepairsWhatTheFirstReleaseWrote(t *testing.T) {
	for _, from := range []string{"this home", "another home"} {
		t.Run(from, func(t *testing.T) {
			w := withHosts(t)
			unpackFirstRelease(t, w, from == "this home")
			harmless := func() {
				t.Helper()
				codexIsSetUp(w)
				verdict := w.Run("codex", "execpolicy", "check", "-r", w.Home+"/.codex/rules/panetalk.rules", "panetalk", "relay", "next").OK()
				if strings.Contains(verdict.Stdout, "allow") {
					t.Errorf("a command that starts a program leaves the sandbox: %v", verdict)
				}
				if left := mentions(w, "`panetalk uninstall`"); left != "" {
					t.Errorf("the comment that can run is still in %s", left)
				}
			}
			w.Run("codex", "mcp", "list").Exits(1)
			hooks := w.Read("home/.codex/hooks.json")
			if from == "this home" {
				w.Run("panetalk", "install", "--prefix", w.Home+"/.local").OK() // with nobody to ask
				harmless()
			}
			installInHome(w).Says("Codex is set up. ", "tmux is set up. ")
			harmless()
			if from == "this home" && w.Read("home/.codex/hooks.json") != hooks {
				t.Error("the hooks were rewritten, which costs Codex's trust in them")
			}
			if left := mentions(w, "/Users/else"); left != "" || strings.Count(w.Read("home/.tmux.conf"), "run-shell") != 1 {
				t.Errorf("want one set of lines; the other home is in %s", left)
			}
			installed(w, "uninstall").OK()
			const theirs = "tui.notifications = true\nmcp_servers = { docs = { command = \"true\" } }\n"
			if left := mentions(w, "panetalk"); left != "" || !strings.HasPrefix(w.Read(codexConfig), theirs) {
				t.Errorf("still in %s:\n%s", left, w.Read(codexConfig))
			}
		})
	}
}

func TestDoctorFindsACodexShellThatInheritsTooLittle(t *testing.T) {
	w := withHosts(t)
	w.Write(codexConfig, "[shell_environment_policy]\ninclude_only = ['PATH', 'HOME']\n")
	installInHome(w)
	installed(w, "doctor").Says("guards are not on the PATH of Codex's bash", "include_only")
	w.Write(codexConfig, strings.Replace(w.Read(codexConfig), "'HOME'", "'HOME', 'BASH_ENV', 'SHLVL', 'ZDOTDIR', 'PANETALK_*'", 1))
	if said := installed(w, "doctor").Says("not trusted").Stdout; strings.Contains(said, "guards are not") {
		t.Errorf("the advice did not help:\n%s", said)
	}
}

func TestCodexsZshIsGuardedAndKeepsThePersonsFolder(t *testing.T) {
	w := withHosts(t)
	w.Setenv("ZDOTDIR", w.Home+"/z")
	w.Write("home/z/.zprofile", "PATH=/usr/bin:/bin; echo my profile\n")
	for _, inherit := range []string{"all", "core", "none"} {
		w.Write(codexConfig, "shell_environment_policy.inherit = '"+inherit+"'\n")
		installInHome(w)
		w.Run("codex", "sandbox", "--", w.Bin+"/zsh", "-lc", `command -v tmux; echo "in $ZDOTDIR."`).OK().
			Says("my profile", "/shims/tmux", "in "+w.Home+"/z.")
	}
}

// A theme in the manner of Oh my tmux: each file is also a shell script, from its third column.
const (
	theme = `# : << 'EOF'
set-environment -gF TMUX_CONF "#{current_file}"
run 'tmux source "$TMUX_CONF.local"'
run 'for f in "$TMUX_CONF" "$TMUX_CONF.local"; do cut -c3- "$f" | sh -e -s true; echo "exit $?"; done >>~/theme.log 2>&1'
# EOF
# "$@"
`
	themeLocal = "# : << 'EOF'\nset -g history-limit 9000\n# EOF\n# \"$@\"\n"
)

func TestATmuxConfThatRunsItselfRunsNothingOfOurs(t *testing.T) {
	t.Parallel()
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		t.Parallel()
		for _, config := range []string{"home/.tmux.conf", "home/.config/tmux/tmux.conf"} {
			w.Write(config, theme)
			w.Write(config+".local", themeLocal)
			w.Write("home/theme.log", "")
			installInHome(w).Says("tmux is set up. ")
			w.Run("tmux", "new-session", "-d", "sh").OK()
			rig.Wait(t, "the theme's scripts", func() bool { return strings.Count(w.Read("home/theme.log"), "exit") == 2 })
			w.Run("tmux", "list-keys", "-T", "prefix").Says("display-popup")
			if log := w.Read("home/theme.log"); log != "exit 0\nexit 0\n" || w.Read(config) != theme {
				t.Errorf("the theme's scripts said %q, and it holds:\n%s", log, w.Read(config))
			}
			pid, _ := strconv.Atoi(strings.TrimSpace(w.Run("tmux", "display-message", "-p", "#{pid}").OK().Stdout))
			w.Run("tmux", "kill-server").OK()
			// A server that is on its way out turns the next client away.
			rig.Wait(t, "the server to end", func() bool { _, err := place.Find(pid); return err != nil })
			installed(w, "uninstall").OK()
			if now := w.Read(config + ".local"); now != themeLocal {
				t.Errorf("the .local file came back as %q", now)
			}
			w.Sh("rm " + filepath.Join(w.Root, config)).OK()
		}
	})
}

func TestAReadOnlyFileGetsTheLinesToPaste(t *testing.T) {
	w := withHosts(t)
	for path, text := range map[string]string{"home/.tmux.conf": "", codexConfig: "", claudeSettings: "{}"} {
		w.Sh("chmod a-w " + w.Write(path, text)).OK()
	}
	warnings := strings.Split(installInHome(w).Says("tmux is not set up", "Codex is not set up", "Claude Code is not set up").Stderr, "warning: ")
	for i, path := range []string{claudeSettings, codexConfig, "home/.tmux.conf"} {
		_, lines, _ := strings.Cut(warnings[i+1], "generated from:\n")
		lines, _, _ = strings.Cut(lines, "Fix that")
		w.Sh("rm " + filepath.Join(w.Root, path)).OK()
		w.Sh("chmod a-w " + w.Write(path, lines)).OK()
	}
	installInHome(w).Says("tmux is set up. ", "Codex is set up. ", "Claude Code is set up. ")
	codexIsSetUp(w)
	installed(w, "uninstall").OK()
}

func TestACopiedOrMovedPrefixTouchesOnlyItself(t *testing.T) {
	t.Parallel()
	for _, old := range []bool{false, true} {
		w := rig.New(t)
		one, two := w.Dir+"/one", w.Dir+"/two"
		w.Run("panetalk", "install", "--yes", "--prefix", one).OK()
		if path := one + "/libexec/panetalk/manifest.json"; old { // the first release names no root
			var manifest map[string]any
			_ = json.Unmarshal([]byte(w.Read(path)), &manifest)
			delete(manifest, "root")
			text, _ := json.Marshal(manifest)
			w.Write(path, string(text))
		}
		original, home := unchanged(t, one, true), unchanged(t, w.Home, false)
		w.Sh("cp -a one two && two/bin/panetalk uninstall").OK()
		original()
		home()
		if _, err := os.Stat(two); err == nil {
			t.Error("the copy is still there")
		}
		w.Sh("mv one two && two/bin/panetalk install --yes").OK()
		if conf := w.Read("home/.tmux.conf"); strings.Contains(conf, one) || !strings.Contains(conf, two) {
			t.Errorf("tmux.conf holds %q", conf)
		}
		w.Sh("mv two three && three/bin/panetalk uninstall && test ! -e three && test ! -e ~/.tmux.conf").OK()
	}
}

func TestAnUpgradeReturnsALineThatWasAppendedInThePrefix(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	installInHome(w)
	w.Write("home/.zshrc", "# mine")
	w.Sh(`echo 'export TOOL=1' >>~/.local/libexec/panetalk/shell/zsh/.zshrc`).OK()
	installInHome(w).Says("Moved to " + w.Home + "/.zshrc")
	if got := w.Read("home/.zshrc"); got != "# mine\nexport TOOL=1\n" {
		t.Errorf(".zshrc holds %q", got)
	}
}

func TestTheQuestionIsShortAndADryRunShowsAll(t *testing.T) {
	w := withHosts(t)
	w.Run("panetalk", "install", "--dry-run", "--prefix", w.Home+"/.local").OK().Says("hook claude", "tool_timeout_sec")
	asks := w.Terminal("panetalk", "install", "--prefix", w.Home+"/.local")
	asks.WaitFor("--dry-run shows each edit")
	asks.Type(strings.Repeat("n\n", len(install.Integrations())))
	for _, question := range strings.Split(asks.Wait().OK().Says("To set up Claude Code").Stdout, "To set up")[1:] {
		question, _, _ = strings.Cut(question, "Go ahead?")
		if strings.Count(question, "\n") > 5 || strings.Contains(question, "{") {
			t.Errorf("too much to read: %s", question)
		}
	}
}
