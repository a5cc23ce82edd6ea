package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
)

// buildTime allows for a first build of every library on a loaded machine.
const buildTime = 25 * time.Minute

const demoEnd = "That was the demo"

// archive lays out what a release archive holds, and returns its install.sh.
func archive(w *rig.World) string {
	w.Mkdir("an archive/bin")
	w.Mkdir("an archive/libexec/panetalk")
	w.Run("sh", "-ec", `cd "$1"; cp bin/* "$0/bin"; cp libexec/panetalk/guard "$0/libexec/panetalk"; cp "$2/install.sh" "$0"`,
		w.Root+"/an archive", w.Prefix, rig.Checkout()).OK()
	return w.Root + "/an archive/install.sh"
}

// bareMachine leaves on PATH only the tools of any Unix, and those named.
func bareMachine(t *testing.T, w *rig.World, more ...string) {
	dir := w.Mkdir("bare")
	for _, name := range append(more, "sh", "cat", "dirname", "id", "sed", "tr", "uname") {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	w.Setenv("PATH", dir)
	w.Setenv("GOROOT", w.Root+"/no-go")
}

func TestANewUserBuildsInstallsAndSeesTheDemo(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.UseGo()
	script := rig.Checkout() + "/install.sh"
	asAtFirst := unchanged(t, w.Home, false)
	w.Start(script, "--demo").WaitUpTo(buildTime).OK().Says(w.Home+"/.local/bin is not on your PATH", demoEnd)
	if left := w.Processes(); len(left) > 0 {
		t.Errorf("still running: %v", left)
	}

	w.Run("ls", w.Home+"/.local/share/man/man1/panetalk-send.1.gz", w.Home+"/.local/share/fish/vendor_completions.d/panetalk.fish").OK()

	commands, _ := os.ReadDir(rig.Checkout() + "/cmd")
	release := w.Read(rig.Checkout() + "/.goreleaser.yaml")
	for _, command := range commands {
		name := command.Name()
		if w.Read("home/.local/bin/"+name)+w.Read("home/.local/libexec/panetalk/"+name) == "" || !strings.Contains(release, "./cmd/"+name) {
			t.Errorf("%s is not installed, or not in a release", name)
		}
	}

	bareMachine(t, w)
	w.Run(script, "--uninstall").OK()
	asAtFirst()
}

func TestAnArchiveNeedsNoGoAndUninstallKeepsTheMail(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	script, prefix := archive(w), w.Root+"/my 'own' prefix"
	bareMachine(t, w, "tmux")
	w.Run(script, "--prefix", prefix, "--dry-run", "--demo").OK().Says("Nothing was changed")
	w.Run(script, "--prefix=../my 'own' prefix").OK().Says("Installed")
	asInstalled := unchanged(t, prefix, true)
	w.Run(script, "--prefix", prefix).OK().Says("up to date")
	w.Run(prefix+"/bin/panetalk", "install").OK().Says("up to date in " + prefix)
	asInstalled()

	w.Run(prefix+"/bin/panetalk", "send", "human", "keep me").OK()
	w.Run(prefix+"/bin/panetalk", "uninstall").OK()
	if _, err := os.Stat(prefix); err == nil {
		t.Errorf("left behind: %v", snapshot(t, prefix, true))
	}
	w.Person().Run(w.Prefix+"/bin/panetalk", "inbox").OK().Says("keep me")
}

func TestAJoinedShellOutlivesAnUninstall(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Run(archive(w)).OK()
	shell := w.Terminal("bash", "-c", `~/.local/bin/panetalk join --name sh; PATH=~/.local/libexec/panetalk/shims:$PATH
		tmux -V; echo ready; read -r _; tmux -V; exit`)
	shell.WaitFor("ready")
	asks := w.Terminal(w.Home+"/.local/bin/panetalk", "uninstall")
	asks.WaitFor("Go ahead?")
	asks.Type("y\n")
	asks.Wait().OK().Says("Agents are running")
	shell.Type("\n")
	shell.Wait().OK()
}

func TestAMissingGoIsOffered(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write("download/go/bin/go", "#!/bin/sh\n[ $1 = list ] || { echo \"the new Go was asked to $1\"; exit 1; }")
	bareMachine(t, w, "tmux", "mkdir", "mktemp", "rm", "tar", "gzip")
	w.Write("bare/curl", "#!/bin/sh\ntar -czf - -C '"+w.Root+"/download' go")
	script := rig.Checkout() + "/install.sh"
	w.Run(script, "--yes").Exits(1).Says("takes Go 1.", "go.dev/dl/go1.")

	offer := w.Terminal(script)
	offer.WaitFor("Run that now?")
	offer.Type("y\n")
	offer.Wait().Exits(1).Says("the new Go was asked to build", "nothing was installed")
	w.Run(script).Says("the new Go was asked to build")
}

func TestAMissingTmuxIsOffered(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	script := archive(w)
	bareMachine(t, w)
	w.Write("bare/brew", "#!/bin/sh\necho brew was asked to \"$@\"; exit 1")
	w.Run(script, "--demo", "--yes").Exits(1).Says("needs tmux", "  brew install tmux")
	offer := w.Terminal(script, "--demo")
	offer.WaitFor("Run that now?")
	offer.Type("y\n")
	offer.Wait().Exits(1).Says("brew was asked to install tmux")
	w.Run(script).OK().Says("Mail works without them")
	w.Run(w.Home+"/.local/bin/panetalk", "demo").Exits(2).Says("needs tmux")
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	script := archive(w)
	untouched := unchanged(t, w.Home, true)
	for want, args := range map[string][]string{
		"Unknown argument: --force": {"--force"},
		"needs a folder":            {"--prefix"},
		"needs a folder.":           {"--prefix", "--yes"},
		"cannot go together":        {"--demo", "--uninstall"},
		"colon":                     {"--prefix", "a:b"},
		"not a directory":           {"--prefix", w.Write("a file", "")},
		"below a file":              {"--prefix", w.Write("a file", "") + "/below"},
	} {
		w.Run(append([]string{script}, args...)...).Exits(2).Says(want)
	}
	w.Run(script, "--help").OK().Says("--uninstall")
	untouched()
}

func TestAnUpgradeWhileAgentsRunLosesNothing(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	script := archive(w)
	w.Run(script).OK()
	w.Shims = w.Home + "/.local/libexec/panetalk/shims"
	w.Setenv("PATH", w.Home+"/.local/bin:"+w.Getenv("PATH"))
	reader, away := w.Join("reader"), w.Join("away")
	w.Run("panetalk", "send", "away", "from before").OK()
	following := reader.Start("panetalk", "inbox", "--follow")

	// Another link makes other binaries of the same source.
	w.UseGo()
	w.Env("CGO_ENABLED=0").Start("sh", "-ec", `cd "$0"; for out in bin/panetalk libexec/panetalk/guard; do
		go build -trimpath -buildvcs=false -ldflags '-s -X main.release=9.9.9' -o "$1/$out" "./cmd/${out##*/}"; done`,
		rig.Checkout(), filepath.Dir(script)).WaitUpTo(buildTime).OK()

	busy := away.Start("sh", "-ec", `n=0; until [ -e upgraded ] && [ $n -gt 3 ]; do
		n=$((n + 1)); tmux -V >/dev/null; echo $n; panetalk version >/dev/null; done`)
	busy.WaitFor("1")
	w.Run("panetalk", "send", "reader", "just before").OK()
	w.Run(script).OK().Says("Installed")
	w.Write("work/upgraded", "")
	busy.Wait().OK()

	w.Run("panetalk", "version").OK().Says("9.9.9")
	w.Run("panetalk", "send", "reader", "just after").OK()
	following.WaitFor("just after")
	if got := following.Stdout(); strings.Count(got, "> just before") != 1 {
		t.Errorf("want each message once:\n%s", got)
	}
	away.Run("panetalk", "inbox").OK().Says("from before")
	away.Run("tmux", "send-keys", "-t", "reader", "some words").Exits(4)
}
