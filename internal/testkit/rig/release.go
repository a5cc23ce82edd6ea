package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// lastRelease is the commit that an upgrade starts from, and that a linked machine may still run.
const lastRelease = "aa7ad71"

// buildRelease installs a commit ($1) of the checkout in a prefix ($2), as its own install.sh would.
const buildRelease = `set -e
source=$(mktemp -d) && trap 'rm -rf "$source"' EXIT
git archive "$1" | tar -xf - -C "$source" && cd "$source"
CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w' -o out/libexec/panetalk/ ./cmd/...
mkdir out/bin && mv out/libexec/panetalk/panetalk out/libexec/panetalk/resolve out/bin/
env -i HOME="$source/no-home" out/bin/panetalk install --prefix "$2" </dev/null
touch "$2/complete"`

// UseLastRelease puts the last release on the world's PATH in place of this checkout, and returns a function that upgrades.
// The release is built from the repository's history, so the test is not run in a checkout that lacks it.
func (w *World) UseLastRelease() (upgrade func()) {
	w.t.Helper()
	current := w.Getenv("PATH")
	w.Setenv("PATH", strings.Replace(current, w.Prefix, lastReleasePrefix(w.t), 1))
	return func() { w.Setenv("PATH", current) }
}

// InstallLastRelease has the last release install itself in the world's home and set up its hosts.
// The function that it returns installs this checkout over that, as a user would upgrade.
func (w *World) InstallLastRelease() (upgrade func()) {
	w.t.Helper()
	prefix := w.Home + "/.local"
	installFrom := func(source string) {
		w.Run(source+"/bin/panetalk", "install", "--yes", "--prefix", prefix).OK()
	}
	w.Setenv("PATH", strings.Replace(w.Getenv("PATH"), w.Prefix, prefix, 1))
	w.Tmux().Run("set-environment", "-g", "PATH", w.Getenv("PATH"))
	w.Shims = prefix + shimsDir
	installFrom(lastReleasePrefix(w.t))
	return func() { installFrom(w.Prefix) }
}

func lastReleasePrefix(t testing.TB) string {
	t.Helper()
	prefix := filepath.Join(buildDir(), "release-"+lastRelease)
	if exec.Command("git", "-C", checkout, "cat-file", "-e", lastRelease+"^{commit}").Run() != nil {
		t.Skipf("this checkout lacks the last release, commit %s", lastRelease)
	}
	once(t, prefix, func() error {
		if _, err := os.Stat(prefix + "/complete"); err == nil {
			return nil
		}
		build := exec.Command("sh", "-c", buildRelease, "sh", lastRelease, prefix)
		build.Dir, build.Env = checkout, hostEnv
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", lastRelease, err, out)
		}
		return nil
	})
	return prefix
}
