package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"panetalk/internal/install/edit"
	"panetalk/internal/install/setup"
)

// sharePatterns find the man pages and the completions, below a prefix.
var sharePatterns = []string{
	"share/man/man1/panetalk*.1.gz",
	"share/bash-completion/completions/panetalk",
	"share/zsh/vendor-completions/_panetalk",
	"share/fish/vendor_completions.d/panetalk.fish",
}

// shareFiles lists those that the source holds. Each gives way to a file that the person has put in its place.
func (in *Installer) shareFiles(installed *part) (files []setup.Edit) {
	source := os.DirFS(in.Source)
	for _, pattern := range sharePatterns {
		names, _ := fs.Glob(source, pattern) // the patterns are valid
		for _, name := range names {
			path := filepath.Join(in.Env.Prefix, name)
			ours := slices.ContainsFunc(installed.Records, func(r edit.Record) bool { return r.Path == path && !r.Skipped && r.Holds() })
			if data, err := fs.ReadFile(source, name); err == nil && (ours || !exists(path)) {
				files = append(files, setup.Optional(setup.File(path, data)))
			}
		}
	}
	return files
}
