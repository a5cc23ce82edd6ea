// Package pi holds the extension that joins Pi to the hub, and says how it is installed.
//
// The extension is the TypeScript in the extension folder. It reaches the hub
// through `panetalk bridge`, and has no delivery rules of its own.
package pi

import (
	"embed"
	"path/filepath"

	"panetalk/harness/bridge"
	"panetalk/harness/skills"
	"panetalk/internal/install/setup"
)

// Limit is how many bytes of mail go in at one step. Pi cuts its own tools' output there.
const Limit = 50 << 10

//go:embed extension/*.ts
var files embed.FS

// Integration installs the extension beside the binaries, and links it into Pi's own
// folder. So there is one copy, and none of Pi's settings is edited.
func Integration() setup.Integration {
	return setup.Integration{
		Name:  "Pi",
		Files: bridge.Files("pi", files, "extension"),
		Found: func(env setup.Env) bool { return setup.Exists(agentDir(env)) || setup.OnPath("pi") },
		Edits: func(env setup.Env) []setup.Edit {
			return []setup.Edit{
				env.Link(filepath.Join(agentDir(env), "extensions", "panetalk"), "pi"),
				skills.Relay(filepath.Join(agentDir(env), "skills")),
			}
		},
		Summary: "link panetalk's extension into Pi, and add a skill for relays.",
		Next:    "type /reload in any Pi that is running",
	}
}

func agentDir(env setup.Env) string { return env.Dir("PI_CODING_AGENT_DIR", ".pi/agent") }
