package install_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"panetalk/internal/install"
	"panetalk/internal/install/setup"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "it installs a copy of panetalk") }

// A bench is an installer with small stand-ins for the binaries, and one integration that uses each kind of edit.
type bench struct {
	*install.Installer
	t       *testing.T
	w       *rig.World
	said    strings.Builder
	version string
	more    []setup.Edit
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, w: rig.New(t), version: "1"}
	b.w.Enter()
	for _, path := range []string{"bin/panetalk", "bin/resolve", "libexec/panetalk/guard"} {
		b.w.Write("source/"+path, "#!/bin/sh\necho "+path)
	}
	b.w.Write("home/.host/settings.json", `{"hooks": ["theirs"]}`)
	log := func(word string) []string { return []string{"sh", "-c", `echo $0 >>"$1"`, word, b.w.Root + "/log"} }
	host := setup.Integration{
		Name: "Host", Next: "Restart it.", UninstallNote: "It keeps its keys.",
		Files: func(env setup.Env) []setup.Edit {
			return []setup.Edit{setup.File(env.Libexec("shell/env"), []byte(b.version))}
		},
		Edits: func(env setup.Env) []setup.Edit {
			return append([]setup.Edit{
				setup.File(env.Home+"/.host/plugins/panetalk/plugin", []byte(b.version)),
				setup.JSONItem(env.Home+"/.host/settings.json", env.Hook("hook"), "hooks"),
				setup.Lines(env.Home+"/.config/host/conf", "run panetalk"),
				setup.Command(log("add"), log("remove"), ""),
			}, b.more...)
		},
	}
	b.Installer = &install.Installer{
		Env: setup.Env{Home: b.w.Home, Prefix: b.w.Home + "/my programs"}, Source: b.w.Root + "/source",
		Integrations: []setup.Integration{host}, Yes: true, Out: &b.said, Err: &b.said,
	}
	return b
}

func (b *bench) ok(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("%v\n%s", err, &b.said)
	}
}

func (b *bench) says(text string) {
	b.t.Helper()
	if !strings.Contains(b.said.String(), text) {
		b.t.Errorf("want %q in:\n%s", text, &b.said)
	}
}

func (b *bench) is(want install.State) {
	b.t.Helper()
	states, err := b.Status()
	if b.ok(err); states[0].State != want {
		b.t.Errorf("the host is %+v, want %s\n%s", states[0], want, &b.said)
	}
}

// snapshot describes a tree. With identity, a file that was written again differs too.
func snapshot(t *testing.T, root string, identity bool) map[string]string {
	t.Helper()
	tree := map[string]string{}
	err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		tree[path] = fmt.Sprint(info.Mode())
		if identity {
			tree[path] += fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, info.ModTime())
		} else if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			tree[path] += string(data)
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// unchanged returns a check that a tree is as it is now.
func unchanged(t *testing.T, root string, identity bool) func() {
	before := snapshot(t, root, identity)
	return func() {
		t.Helper()
		if diff := cmp.Diff(before, snapshot(t, root, identity)); diff != "" {
			t.Errorf("%s has changed:\n%s", root, diff)
		}
	}
}

func TestTwiceChangesNothingAndUninstallUndoesAll(t *testing.T) {
	b := newBench(t)
	asAtFirst := unchanged(t, b.w.Home, false)
	b.is(install.Missing)
	b.ok(b.Install())
	b.says("Restart it.")
	b.says("export PATH='" + b.Env.Prefix + "/bin'")
	b.is(install.OK)

	asInstalled := unchanged(t, b.w.Home, true)
	b.ok(b.Install())
	asInstalled()

	b.w.Write(b.Env.Libexec(".panetalk-new-123"), "left by an installer that was killed")
	b.ok(b.Uninstall(false))
	b.says("It keeps its keys.")
	asAtFirst()
	b.ok(b.Uninstall(false))
	b.says("not installed")
	if log := b.w.Read("log"); log != "add\nremove\n" {
		t.Errorf("the host's commands: %q", log)
	}
}

func TestManPagesAndCompletionsComeAndGoButNeverThePersonsOwn(t *testing.T) {
	b := newBench(t)
	const page, completion = "/share/man/man1/panetalk-send.1.gz", "/share/bash-completion/completions/panetalk"
	b.w.Write(b.Source+page, "page")
	b.w.Write(b.Source+completion, "ours")
	b.w.Write(b.Env.Prefix+completion, "theirs")
	asAtFirst := unchanged(t, b.w.Home, false)
	for range 2 {
		b.ok(b.Install())
		if got := b.w.Read(b.Env.Prefix+page) + " " + b.w.Read(b.Env.Prefix+completion); got != "page theirs" {
			t.Errorf("got %q", got)
		}
		b.Source = b.Env.Prefix // as for panetalk install
	}
	b.ok(b.Uninstall(false))
	asAtFirst()
}

func TestHostsAreEditedOnlyAfterAYes(t *testing.T) {
	b := newBench(t)
	untouched := unchanged(t, b.w.Home+"/.host", true)
	b.Yes = false
	b.ok(b.Install())
	b.says("Skipped Host, which needs your approval")
	b.Ask = func(string) bool { return false }
	b.ok(b.Install())
	b.says("edit " + b.w.Home + "/.host/settings.json")
	untouched()
	b.Ask = func(string) bool { return true }
	b.ok(b.Install())
	b.is(install.OK)

	b.Ask = func(string) bool { return false }
	b.ok(b.Uninstall(false))
	b.is(install.OK)
}

func TestADryRunChangesNothing(t *testing.T) {
	b := newBench(t)
	for _, run := range []func() error{b.Install, func() error { return b.Uninstall(false) }} {
		untouched := unchanged(t, b.w.Home, true)
		b.DryRun = true
		b.ok(run())
		untouched()
		b.DryRun = false
		b.ok(run())
	}
	b.says("write " + b.Env.Panetalk())
	b.says("remove " + b.Env.Panetalk())
}

func TestAnUpgradeRenewsFilesButAsksBeforeNewSettings(t *testing.T) {
	b := newBench(t)
	asAtFirst := unchanged(t, b.w.Home, false)
	b.ok(b.Install())
	running, err := os.Open(b.Env.Panetalk())
	b.ok(err)
	defer running.Close()

	b.Yes, b.version = false, "2"
	b.w.Write("source/bin/panetalk", "#!new")
	b.ok(os.Remove(b.Source + "/bin/resolve"))
	b.is(install.Outdated)
	b.ok(b.Install())
	b.is(install.OK)
	if info, _ := running.Stat(); info.Size() == 5 || b.w.Read(b.Env.Panetalk()) != "#!new" || b.w.Read(b.Env.Prefix+"/bin/resolve") != "" {
		t.Error("want panetalk replaced by rename, and the dropped binary removed")
	}

	b.more = []setup.Edit{setup.JSONItem(b.w.Home+"/.host/settings.json", 1, "new")}
	b.ok(b.Install())
	b.is(install.Outdated)
	b.Yes = true
	b.ok(b.Install())
	b.is(install.OK)
	b.ok(b.Uninstall(false))
	asAtFirst()
}

func TestAPluginThatWasDeletedComesBackOnlyAfterAYes(t *testing.T) {
	b := newBench(t)
	b.ok(b.Install())
	b.ok(os.RemoveAll(b.w.Home + "/.host/plugins"))
	b.Yes = false
	b.ok(b.Install())
	b.is(install.Outdated)
}

func TestNoFileOfAnothersIsOverwrittenOrRemoved(t *testing.T) {
	b := newBench(t)
	theirs := b.w.Write(b.Env.Prefix+"/bin/resolve", "theirs")
	untouched := unchanged(t, b.w.Home, true)
	if err := b.Install(); !errors.Is(err, install.ErrPrefix) || !strings.Contains(err.Error(), theirs) {
		t.Errorf("got %v", err)
	}
	untouched()

	b.ok(os.Remove(theirs))
	b.ok(b.Install())
	b.w.Write(theirs, "theirs")
	b.ok(b.Uninstall(false))
	if b.says(theirs + " stays"); b.w.Read(theirs) != "theirs" {
		t.Error("a file that replaced ours was removed")
	}
}

func TestAHostGetsAllItsEditsOrNone(t *testing.T) {
	b := newBench(t)
	untouched := unchanged(t, b.w.Home+"/.host", false)
	fails := setup.Command([]string{"sh", "-c", "echo no luck; exit 1"}, nil, "")
	b.more = []setup.Edit{fails}
	b.ok(b.Install())
	b.says("no luck")
	b.is(install.Missing)
	untouched()

	b.more = []setup.Edit{setup.Optional(fails)}
	b.ok(b.Install())
	b.is(install.OK)
}

func TestBrokenSettingsStopAnUninstallThatCanBeRepeated(t *testing.T) {
	b := newBench(t)
	asAtFirst := unchanged(t, b.w.Home, false)
	b.ok(b.Install())
	good := b.w.Read("home/.host/settings.json")
	b.w.Write("home/.host/settings.json", good+"oops")
	if err := b.Uninstall(false); err == nil || b.w.Read(b.Env.Panetalk()) == "" {
		t.Errorf("got %v, and want panetalk to stay for another try", err)
	}
	b.w.Write("home/.host/settings.json", good)
	b.ok(b.Uninstall(false))
	asAtFirst()
}

func TestHostsFollowTheLatestPrefix(t *testing.T) {
	b := newBench(t)
	first := b.Env.Prefix
	b.ok(b.Install())
	b.Env.Prefix = b.w.Root + "/second"
	b.ok(b.Install())
	b.Env.Prefix = first
	b.ok(b.Uninstall(false))
	b.Env.Prefix = b.w.Root + "/second"
	b.is(install.OK)
	if settings := b.w.Read("home/.host/settings.json"); strings.Contains(settings, first) {
		t.Errorf("the first prefix is still in %s", settings)
	}
}

func TestADamagedManifestIsReported(t *testing.T) {
	b := newBench(t)
	for text, want := range map[string]string{"{": "damaged", `{"parts":[null]}`: "damaged", `{"version":2}`: "newer"} {
		b.w.Write(b.Env.Libexec("manifest.json"), text)
		if err := b.Install(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestUninstallBreaksNoRunningShell(t *testing.T) {
	b := newBench(t)
	b.ok(b.Install())
	shell := b.w.Terminal("env", "PATH="+b.Env.Libexec("shims")+":"+b.w.Getenv("PATH"),
		"bash", "-c", `tmux; read -r _; tmux -V; echo "$PATH"`)
	shell.WaitFor("guard")
	b.ok(b.Uninstall(false))
	b.says("Agents are running")
	shell.Type("\n")
	shell.Wait().OK().Says(strings.TrimSpace(b.w.Run("tmux", "-V").Stdout))
	if b.w.Read(b.Env.Libexec("shell/env")) == "" || b.w.Read(b.Env.Panetalk()) != "" {
		t.Error("want the shell's files kept, and the binaries gone")
	}

	b.ok(b.Install())
	b.ok(b.Uninstall(false))
	if _, err := os.Stat(b.Env.Prefix); err == nil {
		t.Errorf("left behind: %v", snapshot(t, b.Env.Prefix, true))
	}
}
