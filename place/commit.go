package place

import (
	"path/filepath"
	"strings"
)

// Head returns the branch and the commit that are checked out in dir. Like [Project], it
// runs no git. The commit is empty before the first one, and where references are kept in a reftable.
func Head(dir string) (branch, commit string) {
	gitDir := findGitDir(dir)
	if gitDir == "" {
		return "", ""
	}
	const longestChain = 5 // of symbolic references, as in git
	common := relativeTo(gitDir, readSmall(filepath.Join(gitDir, "commondir")))
	value := readSmall(filepath.Join(gitDir, "HEAD"))
	for range longestChain {
		if name, symbolic := strings.CutPrefix(value, "ref: "); symbolic {
			value = readRef(common, name)
		}
	}
	if (len(value) != 40 && len(value) != 64) || strings.Trim(value, "0123456789abcdef") != "" {
		value = ""
	}
	return branchOf(gitDir), value
}

func readRef(gitDir, name string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	if loose := readSmall(filepath.Join(gitDir, name)); loose != "" {
		return loose
	}
	for line := range strings.Lines(readSmall(filepath.Join(gitDir, "packed-refs"))) {
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), " "); ref == name {
			return commit
		}
	}
	return ""
}
