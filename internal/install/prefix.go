package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"panetalk/harness/agentenv"
	"panetalk/harness/plugins"
	"panetalk/internal/install/edit"
	"panetalk/internal/install/setup"
	"panetalk/mux/muxes"
	muxplugins "panetalk/mux/plugins"
)

const (
	prefixPart = "panetalk"
	shims      = "shims"
)

// binaries are the paths below a prefix. panetalk comes last, so that during an upgrade a new panetalk never starts an old helper.
var binaries = []string{
	"libexec/panetalk/guard",
	"libexec/panetalk/panetalk-mcp", "libexec/panetalk/panetalk-watch", "libexec/panetalk/panetalk-link",
	"bin/resolve", "bin/panetalk",
}

// Integrations lists all that panetalk plugs into, in the order in which people are asked.
func Integrations() []setup.Integration {
	integrations := []setup.Integration{{Name: "agents' shells", Files: shellFiles}}
	for _, plugin := range plugins.All() {
		integrations = append(integrations, plugin.Setup())
	}
	return append(integrations, muxplugins.Integrations()...)
}

func shellFiles(env setup.Env) []setup.Edit {
	binaries := setup.File(env.Libexec("shell/binaries"), []byte(agentenv.BinariesScript()))
	return append(setup.Tree(env.Libexec("shell"), agentenv.Files, "shell"), binaries)
}

// PluginFiles lists the files that the integrations keep in a prefix.
func PluginFiles(env setup.Env, integrations []setup.Integration) (files []setup.Edit) {
	for _, integration := range integrations {
		if integration.Files != nil {
			files = append(files, integration.Files(env)...)
		}
	}
	return files
}

// prefixFiles lists all that belongs in a prefix, with the binaries that the source holds.
func prefixFiles(env setup.Env, source string, integrations []setup.Integration) ([]setup.Edit, error) {
	files := PluginFiles(env, integrations)
	if !exists(filepath.Join(source, "bin/panetalk")) {
		return nil, fmt.Errorf("%s holds no bin/panetalk: run install.sh, from a clone or a whole release archive", source)
	}
	for _, path := range binaries {
		data, err := os.ReadFile(filepath.Join(source, path))
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		file := setup.File(filepath.Join(env.Prefix, path), data)
		file.Mode = 0o755
		files = append(files, file)
	}
	for _, name := range muxes.All.Names() {
		if exists(filepath.Join(source, "libexec/panetalk/guard")) {
			files = append(files, setup.Link(env.Libexec(shims, name), "../guard"))
		}
	}
	return files, nil
}

// sharePatterns find the man pages and the completions, below a prefix.
var sharePatterns = []string{
	"share/man/man1/panetalk*.1.gz",
	"share/bash-completion/completions/panetalk",
	"share/zsh/vendor-completions/_panetalk",
	"share/fish/vendor_completions.d/panetalk.fish",
}

// shareFiles lists the man pages and completions that the source holds, except where the person has put a file of their own.
func (in *Installer) shareFiles(installed *part) (files []setup.Edit) {
	source := os.DirFS(in.Source)
	for _, pattern := range sharePatterns {
		names, _ := fs.Glob(source, pattern) // the patterns are valid
		for _, name := range names {
			path := filepath.Join(in.Env.Prefix, name)
			ours := slices.ContainsFunc(installed.Records, func(r edit.Record) bool { return r.Path == path && !r.Skipped && r.StillApplied() })
			if data, err := fs.ReadFile(source, name); err == nil && (ours || !exists(path)) {
				files = append(files, setup.Optional(setup.File(path, data)))
			}
		}
	}
	return files
}
