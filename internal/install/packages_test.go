//go:build packages

package install_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"panetalk/internal/rig"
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
	config := regexp.MustCompile(`targets: .*`).ReplaceAllString(builder.Read(builder.Dir+"/.goreleaser.yaml"),
		"targets: ["+runtime.GOOS+"_"+runtime.GOARCH+"]")
	builder.Start(goreleaser, "release", "--snapshot", "--config", builder.Write("host.yaml", config)).WaitUpTo(buildTime).OK()
	built := func(t *testing.T, pattern string) string {
		found, _ := filepath.Glob(builder.Dir + "/dist/" + pattern)
		if len(found) != 1 {
			t.Fatalf("want one %s, found %v", pattern, found)
		}
		return found[0]
	}

	t.Run("archive", func(t *testing.T) {
		w := rig.New(t)
		w.Run("tar", "-xzf", built(t, "*.tar.gz"), "--strip-components=1").OK()
		w.Run("ls", "share/man/man1/panetalk-send.1.gz", "share/bash-completion/completions/panetalk", "docs/install.md").OK()
		bareMachine(t, w, "tmux", "stty")
		w.Run("./install.sh", "--demo").OK().Says(demoEnd)
		w.Run(w.Home+"/.local/bin/panetalk", "version").OK().Says("0.0.0-")
	})

	t.Run("deb", func(t *testing.T) {
		if _, err := exec.LookPath("dpkg-deb"); err != nil || runtime.GOOS != "linux" {
			t.Skip("no dpkg-deb")
		}
		w := rig.New(t)
		w.Run("dpkg-deb", "--extract", built(t, "*.deb"), ".").OK()
		w.Run("ls", "usr/share/man/man1/panetalk.1.gz", "usr/share/zsh/vendor-completions/_panetalk",
			"usr/share/fish/vendor_completions.d/panetalk.fish", "usr/libexec/panetalk/shell/bash_env").OK()
		asPackaged := unchanged(t, w.Dir, true)
		w.Run(w.Dir+"/usr/bin/panetalk", "demo").OK().Says(demoEnd)
		w.Run(w.Dir+"/usr/bin/panetalk", "install", "--yes").OK()
		w.Run(w.Dir+"/usr/bin/panetalk", "uninstall").OK().Says("package manager")
		asPackaged()
	})
}
