//go:build packages

package install_test

import (
	"debug/buildinfo"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

// These are slow, so .ci/packages runs them. They test what is committed.

func clone(w *rig.World) string {
	w.UseGo()
	w.Run("git", "-c", "safe.directory=*", "clone", "-q", "file://"+rig.Checkout(), "a clone").OK()
	return w.Dir + "/a clone"
}

func TestPackageFromAClone(t *testing.T) {
	w := rig.New(t)
	w.Dir = clone(w)
	w.Start("./install.sh", "--demo").WaitUpTo(buildTime).OK().Says(demoEnd)
	if status := w.Run("git", "status", "--porcelain", "--ignored").OK().Stdout; status != "" {
		t.Errorf("the install changed the clone:\n%s", status)
	}
}

func TestPackagesFromARelease(t *testing.T) {
	goreleaser, err := exec.LookPath("goreleaser")
	if err != nil {
		t.Skip("no goreleaser: .ci/packages installs it")
	}
	builder := rig.New(t)
	builder.Dir = clone(builder)
	builder.Start(goreleaser, "release", "--snapshot").WaitUpTo(buildTime).OK()
	built := func(t *testing.T, pattern string) string {
		found, _ := filepath.Glob(builder.Dir + "/dist/" + pattern)
		if len(found) != 1 {
			t.Fatalf("want one %s, found %v", pattern, found)
		}
		return found[0]
	}

	t.Run("platforms", func(t *testing.T) {
		for _, platform := range []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"} {
			w := rig.New(t)
			w.Run("tar", "-xzf", built(t, "*_"+platform+".tar.gz"), "--strip-components=1").OK()
			goos, goarch, _ := strings.Cut(platform, "_")
			for _, program := range []string{"bin/panetalk", "libexec/panetalk/guard", "libexec/panetalk/panetalk-link"} {
				info, err := buildinfo.ReadFile(w.Dir + "/" + program)
				if err != nil || !strings.Contains(info.String(), "GOOS="+goos) || !strings.Contains(info.String(), "GOARCH="+goarch) {
					t.Errorf("%s for %s: %v\n%v", program, platform, err, info)
				}
			}
		}
	})

	t.Run("archive", func(t *testing.T) {
		w := rig.New(t)
		w.Run("tar", "-xzf", built(t, "*_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"), "--strip-components=1").OK()
		w.Run("ls", "share/man/man1/panetalk-send.1.gz", "share/bash-completion/completions/panetalk", "docs/install.md").OK()
		bareMachine(t, w, "tmux", "stty")
		w.Run("./install.sh", "--demo").OK().Says(demoEnd)
		w.Run(w.Home+"/.local/bin/panetalk", "version").OK().Says("0.0.0-")
	})

	t.Run("deb", func(t *testing.T) {
		if _, err := exec.LookPath("dpkg"); err != nil || runtime.GOOS != "linux" {
			t.Skip("no dpkg")
		}
		w := rig.New(t)
		// The folder stands for the system's root, with a database of its own.
		w.Write(w.Dir+"/var/lib/dpkg/status", "")
		dpkg := []string{"dpkg", "--root", w.Dir, "--log", w.Root + "/dpkg.log", "--force-not-root", "--force-bad-path", "--path-include=*"}
		w.Run(append(dpkg, "--install", built(t, "*_"+runtime.GOARCH+".deb"))...).OK()
		w.Run("ls", "usr/share/man/man1/panetalk.1.gz", "usr/share/zsh/vendor-completions/_panetalk",
			"usr/share/fish/vendor_completions.d/panetalk.fish", "usr/libexec/panetalk/shell/bash_env").OK()
		asPackaged := unchanged(t, w.Dir, true)
		w.Run(w.Dir+"/usr/bin/panetalk", "demo").OK().Says(demoEnd)
		w.Run(w.Dir+"/usr/bin/panetalk", "install", "--yes").OK()
		w.Run(w.Dir+"/usr/bin/panetalk", "uninstall").OK().Says("package manager")
		asPackaged()
		w.Run(append(dpkg, "--purge", "panetalk")...).OK()
		if left := w.Run("find", ".", "-name", "*panetalk*").OK().Stdout; left != "" {
			t.Errorf("dpkg left:\n%s", left)
		}
	})
}
