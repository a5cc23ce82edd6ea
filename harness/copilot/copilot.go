// Package copilot holds the extension that joins GitHub Copilot CLI to the hub, and says how it is installed.
//
// The extension is the TypeScript in the extension folder. Copilot runs it as a child process for each
// session. It reaches the hub through `panetalk bridge`, and has no delivery rules of its own.
package copilot

import (
	"embed"
	"path/filepath"

	"panetalk/harness/bridge"
	"panetalk/harness/skills"
	"panetalk/internal/install/setup"
)

// Limit is how many bytes of mail go in at once. It is below the 20 KiB at which Copilot moves a tool's output to a file.
const Limit = 16_000

//go:embed extension/*.ts
var files embed.FS

// loader is the one file that Copilot looks for. Its Node runs TypeScript, but not under that name.
const loader = "// panetalk's extension for Copilot CLI. panetalk uninstall removes it.\nimport \"./panetalk/index.ts\";\n"

// Integration installs the extension beside the binaries, links it into Copilot's own folder, and turns extensions on.
func Integration() setup.Integration {
	return setup.Integration{
		Name:  "Copilot CLI",
		Files: bridge.Files("copilot", files, "extension"),
		// The command's name is not enough, since AWS has a copilot too.
		Found: func(env setup.Env) bool { return setup.Exists(home(env)) },
		Edits: func(env setup.Env) []setup.Edit {
			dir := filepath.Join(home(env), "extensions", "panetalk")
			return []setup.Edit{
				setup.File(filepath.Join(dir, "extension.mjs"), []byte(loader)).RecognizedBy("panetalk's extension"),
				env.Link(filepath.Join(dir, "panetalk"), "copilot"),
				setup.File(filepath.Join(home(env), "hooks", "panetalk.json"), hookFile(env)).RecognizedBy(`/bin/panetalk.* hook copilot"`),
				setup.JSONValue(filepath.Join(home(env), "settings.json"), true, "enabledFeatureFlags", "EXTENSIONS").WithComments(),
				skills.Relay(filepath.Join(home(env), "skills")),
			}
		},
		Summary: "turn on Copilot's extensions and add panetalk's, which lets its model use the mail tools unasked; " +
			"add one hook, and a skill for relays.",
		Next: "restart any Copilot CLI that is running",
	}
}

func home(env setup.Env) string { return env.Dir("COPILOT_HOME", ".copilot") }
