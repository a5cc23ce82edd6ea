package place_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestString(t *testing.T) {
	t.Setenv("HOME", "/home/me/")
	for want, at := range map[string]place.Place{
		"server · tmux lab:1 'billing-review'":     {Machine: "server", Mux: "tmux", Session: "lab", Window: "1", WindowName: "billing-review", Pane: "%3", Cwd: "/srv"},
		"desk · herdr review (w2:p1) · ~/src/shop": {Machine: "desk", Mux: "herdr", Session: "review", Window: "4", Pane: "w2:p1", Cwd: "/home/me/src/shop"},
		"desk · herdr review:4 'docs' (w2:p1)":     {Machine: "desk", Mux: "herdr", Session: "review", Window: "4", WindowName: "docs", Pane: "w2:p1"},
		"desk · ~":                                 {Machine: "desk", Cwd: "/home/me"},
		"desk · /home/merlin":                      {Machine: "desk", Cwd: "/home/merlin"},
		"desk · tmux":                              {Machine: "desk", Mux: "tmux"},
		`desk · /tmp/a\x1b[2J\nb`:                  {Machine: "desk", Cwd: "/tmp/a\x1b[2J\nb"},
		"":                                         {},
	} {
		equal(t, "String", at.String(), want)
	}
}

func TestMachine(t *testing.T) {
	t.Setenv("PANETALK_MACHINE", "desk.example")
	equal(t, "named", place.Machine(), "desk.example")
	t.Setenv("PANETALK_MACHINE", "")
	host, _ := os.Hostname()
	equal(t, "from the host name", place.Machine(), strings.Split(host, ".")[0])
}

func TestProject(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	const prelude = `set -e
export GIT_AUTHOR_NAME=t GIT_AUTHOR_EMAIL=t@example.com GIT_COMMITTER_NAME=t GIT_COMMITTER_EMAIL=t@example.com
git init -q -b main shop; cd shop; git commit -q --allow-empty -m one
`
	for name, c := range map[string]struct{ script, dir, project, branch string }{
		"folder":          {"mkdir -p a/b", "shop/a/b", "shop", "main"},
		"outside":         {"", ".", "", ""},
		"https remote":    {"git remote add origin https://example.com/team/till.git/", "shop", "till", "main"},
		"scp remote":      {"git remote add origin git@example.com:till", "shop", "till", "main"},
		"origin is first": {"git remote add fork /x/mine; git remote add origin /x/till/.git", "shop", "till", "main"},
		"other remote":    {"git remote add fork /x/mine", "shop", "mine", "main"},
		"configured":      {`git remote add origin /x/till; git config panetalk.project 'The "till" #2'`, "shop", `The "till" #2`, "main"},
		"edited by hand":  {`printf '[Panetalk] ; ours\r\n\tProject = till # short\r\n' >>.git/config`, "shop", "till", "main"},
		"worktree":        {"git worktree add -q ../lane -b feat/coupons", "lane", "shop", "feat/coupons"},
		"bare worktree":   {"git clone -q --bare . ../hub.git; cd ../hub.git; git remote remove origin; git worktree add -q ../lane main", "lane", "hub", "main"},
		"submodule":       {"git clone -q . ../parts; git -c protocol.file.allow=always submodule -q add ../parts lib", "shop/lib", "parts", "main"},
		"detached":        {"git checkout -q --detach", "shop", "shop", ""},
		"rebasing":        {"git commit -q --allow-empty -m two; git rebase -q --exec false HEAD~ || true", "shop", "shop", "main"},
		"escaped remote":  {"git remote add origin https://example.com/team/_git/My%20Repo", "shop", "My Repo", "main"},
		"escaped scp":     {"git remote add origin git@example.com:v3/team/Caf%C3%A9.git", "shop", "Café", "main"},
		"percent in path": {"git remote add origin /x/100%25", "shop", "100%25", "main"},
		"per worktree": {`git config extensions.worktreeConfig true; git config panetalk.project till
			git worktree add -q ../lane; git -C ../lane config --worktree panetalk.project docs`, "lane", "docs", "lane"},
		"beside such a one": {`git config extensions.worktreeConfig true; git config --worktree panetalk.project till
			git worktree add -q ../lane; git -C ../lane config --worktree panetalk.project docs`, "shop", "till", "main"},
		"stray .git": {"mkdir -p a/.git", "shop/a", "shop", "main"},
	} {
		dir := w.Mkdir(name)
		w.Sh("cd '" + dir + "'\n" + prelude + c.script).OK()
		project, branch := place.Project(filepath.Join(dir, c.dir))
		equal(t, name, [2]string{project, branch}, [2]string{c.project, c.branch})
	}
}

func TestARepositoryInTheHomeFolderNamesNoFolderBelowIt(t *testing.T) {
	w := rig.New(t)
	w.Sh(`cd; git init -q .; git remote add origin /x/dotfiles; mkdir notes; git init -q src/shop; ln -s "$HOME" ../link`).OK()
	t.Setenv("HOME", w.Root+"/link")
	for dir, want := range map[string]string{".": "dotfiles", "notes": "", "src": "", "src/shop": "shop"} {
		project, _ := place.Project(filepath.Join(w.Home, dir))
		equal(t, dir, project, want)
	}
}

func TestProjectDoesNotWaitOnAPipe(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, ".git"), 0o600); err != nil {
		t.Fatal(err)
	}
	project, _ := place.Project(dir)
	equal(t, "project", project, "")
}
