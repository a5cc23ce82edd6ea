package place_test

import (
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestHeadAgreesWithGit(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	const commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m more"
	for _, step := range []struct{ dir, change string }{
		{"shop", "git init -q -b main"},
		{"shop", commit},
		{"shop", "git pack-refs --all"},
		{"shop", commit},
		{"shop/sub/folder", "git worktree add -q -b feat/vat ../../../vat"},
		{"vat", commit},
		{"vat", "git pack-refs --all"},
		{"vat", "git checkout -q --detach main"},
		{"long", "git init -q -b main --object-format=sha256 && " + commit},
	} {
		dir := w.Mkdir(step.dir)
		out := w.Sh("cd " + dir + " && " + step.change + ` && echo "$(git branch --show-current) $(git rev-parse -q --verify HEAD)"`)
		if branch, id := place.Head(dir); branch+" "+id != strings.TrimSuffix(out.OK().Stdout, "\n") {
			t.Errorf("after %s: %q %q, but git says %q", step.change, branch, id, out.Stdout)
		}
	}
	w.Write("outside", strings.Repeat("a", 40))
	w.Write("odd/.git/refs/heads/loop", "ref: refs/heads/loop")
	for _, head := range []string{"ref: ../../outside", "ref: refs/heads/loop", strings.Repeat("z", 40)} {
		w.Write("odd/.git/HEAD", head)
		if _, id := place.Head(w.Mkdir("odd")); id != "" {
			t.Errorf("a HEAD of %q gives the commit %q", head, id)
		}
	}
}
