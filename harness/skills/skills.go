// Package skills holds the skills that read the same in every harness.
package skills

import (
	_ "embed"
	"path/filepath"

	"panetalk/internal/install/setup"
)

//go:embed relay.md
var relay []byte

// Relay installs the relay skill in a harness's folder of skills.
func Relay(dir string) setup.Edit {
	return setup.Optional(setup.File(filepath.Join(dir, "panetalk-relay", "SKILL.md"), relay).RecognizedBy("name: panetalk-relay"))
}
