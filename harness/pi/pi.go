// Package pi holds the extension that joins Pi to the hub, and says how it is installed.
//
// The extension is the TypeScript in the extension folder. It reaches the hub
// through `panetalk bridge`, and holds no rule of its own.
package pi

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"

	"panetalk/harness/bridge"
	"panetalk/harness/skills"
	"panetalk/internal/install/setup"
)

// Limit is how many bytes of mail go in at one step. Pi cuts its own tools' output there.
const Limit = 50 << 10

//go:embed extension/*.ts
var files embed.FS

// Host installs the extension beside the binaries, and links it into Pi's own
// folder. So there is one copy, and none of Pi's settings is edited.
func Host() setup.Host {
	return setup.Host{
		Name:  "Pi",
		Files: extension,
		Found: func(env setup.Env) bool {
			_, err := os.Stat(agentDir(env))
			return err == nil || setup.OnPath("pi")
		},
		Edits: func(env setup.Env) ([]setup.Edit, error) {
			return []setup.Edit{
				env.Link(filepath.Join(agentDir(env), "extensions", "panetalk"), "pi"),
				skills.Relay(filepath.Join(agentDir(env), "skills")),
			}, nil
		},
		Summary: "link panetalk's extension into Pi, and add a skill for relays.",
		Next:    "type /reload in any Pi that is running",
	}
}

func agentDir(env setup.Env) string { return env.Dir("PI_CODING_AGENT_DIR", ".pi/agent") }

func extension(env setup.Env) ([]setup.Edit, error) {
	tree, err := fs.Sub(files, "extension")
	if err != nil {
		return nil, err
	}
	return bridge.Files(env, env.Libexec("pi"), tree)
}
