package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"panetalk/internal/install/setup"
	"panetalk/mux/muxes"
)

const (
	prefixPart = "panetalk"
	shims      = "shims"
)

// binaries are the paths below a prefix. panetalk comes last, so that an upgrade
// never has a new one start an old helper.
var binaries = []string{
	"libexec/panetalk/guard",
	"libexec/panetalk/panetalk-mcp", "libexec/panetalk/panetalk-watch", "libexec/panetalk/panetalk-link",
	"bin/resolve", "bin/panetalk",
}

// PluginFiles lists what the hosts' plugins keep in a prefix.
func PluginFiles(env setup.Env, hosts []setup.Host) (files []setup.Edit, err error) {
	for _, host := range hosts {
		if host.Files == nil {
			continue
		}
		more, err := host.Files(env)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", host.Name, err)
		}
		files = append(files, more...)
	}
	return files, nil
}

// prefixFiles lists all that belongs in a prefix, with the binaries that the source holds.
func prefixFiles(env setup.Env, source string, hosts []setup.Host) ([]setup.Edit, error) {
	files, err := PluginFiles(env, hosts)
	if err != nil {
		return nil, err
	}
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
