package place

import (
	"cmp"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Project names the git repository that holds dir, and its branch. The name is
// `git config panetalk.project`, else the last part of the remote's address,
// else the repository's folder; so worktrees and clones share it.
//
// It reads the repository's own files and runs no git. Outside a repository
// both are empty, and so is the branch of a detached HEAD.
func Project(dir string) (project, branch string) {
	gitDir := findGitDir(dir)
	if gitDir == "" {
		return "", ""
	}
	common := gitDir
	if shared := readSmall(filepath.Join(gitDir, "commondir")); shared != "" {
		common = relativeTo(gitDir, shared)
	}
	// The second file has what `git config --worktree` sets, and the last value wins.
	config := parseGitConfig(readSmall(filepath.Join(common, "config")) + "\n" + readSmall(filepath.Join(gitDir, "config.worktree")))
	return cmp.Or(config.project, remoteName(config.remote), folderName(common)), branchOf(gitDir)
}

func findGitDir(dir string) string {
	if dir == "" {
		return ""
	}
	dir, _ = filepath.Abs(dir)
	home, _ := os.Stat(os.Getenv("HOME"))
	for start := dir; ; dir = filepath.Dir(dir) {
		if here, _ := os.Stat(dir); dir != start && os.SameFile(here, home) {
			return "" // a repository of dotfiles is not the project of every folder below it
		}
		gitDir := filepath.Join(dir, ".git")
		// In a worktree or a submodule, .git is a file that points to the folder.
		if target, ok := strings.CutPrefix(readSmall(gitDir), "gitdir: "); ok {
			gitDir = relativeTo(dir, target)
		}
		if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err == nil {
			return gitDir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// branchOf also knows the branch during a rebase, when HEAD is detached.
func branchOf(gitDir string) string {
	for _, file := range []string{"HEAD", "rebase-merge/head-name", "rebase-apply/head-name"} {
		ref := strings.TrimPrefix(readSmall(filepath.Join(gitDir, file)), "ref: ")
		// A repository that keeps its references in a reftable has ".invalid" here.
		if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok && branch != ".invalid" {
			return branch
		}
	}
	return ""
}

func remoteName(address string) string {
	address = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(address, "/"), ".git"), "/")
	name := address[strings.LastIndexAny(address, "/:")+1:]
	if decoded, err := url.PathUnescape(name); err == nil && strings.Contains(address, ":") { // a local path has no escapes
		name = decoded
	}
	if name == "." || name == ".." {
		return ""
	}
	return name
}

// folderName gives "shop" for shop/.git, shop/.bare and shop.git.
func folderName(gitDir string) string {
	if strings.HasPrefix(filepath.Base(gitDir), ".") {
		gitDir = filepath.Dir(gitDir)
	}
	return strings.TrimSuffix(filepath.Base(gitDir), ".git")
}

type gitConfig struct {
	project string
	remote  string // the address of origin, else of the first remote
}

func parseGitConfig(text string) gitConfig {
	var project, section, origin, first string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		if header, ok := strings.CutPrefix(line, "["); ok {
			section, line, _ = strings.Cut(header, "]")
		}
		kind, name, _ := strings.Cut(section, " ")
		key, value, _ := strings.Cut(line, "=")
		switch strings.ToLower(kind + "." + strings.TrimSpace(key)) {
		case "panetalk.project":
			project = gitValue(value)
		case "remote.url":
			first = cmp.Or(first, gitValue(value))
			if name == `"origin"` {
				origin = cmp.Or(origin, gitValue(value))
			}
		}
	}
	return gitConfig{project: project, remote: cmp.Or(origin, first)}
}

// gitValue drops quotes, escapes and a comment.
func gitValue(raw string) string {
	var value strings.Builder
	quoted := false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(raw):
			i++
			value.WriteByte(raw[i])
		case !quoted && (c == '#' || c == ';'):
			i = len(raw)
		default:
			value.WriteByte(c)
		}
	}
	return strings.TrimSpace(value.String())
}

func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// readSmall gives a file's text, trimmed, or nothing. Any folder may hold
// anything under these names, so it neither waits on a pipe nor reads for ever.
func readSmall(path string) string {
	const limit = 4 << 20
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := io.ReadAll(io.LimitReader(file, limit))
	return strings.TrimSpace(string(text))
}
