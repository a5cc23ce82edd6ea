// Package opencode holds the plugin that joins OpenCode to the hub, and says how it is installed.
//
// The plugin is the TypeScript in the plugin folder, in two halves: server.ts runs beside the model's loop,
// and screen.ts in the terminal's thread. It reaches the hub through `panetalk bridge`, and has no delivery rules of its own.
package opencode

import (
	"embed"
	"os"
	"path/filepath"

	"panetalk/harness/bridge"
	"panetalk/harness/skills"
	"panetalk/internal/install/setup"
)

// Limit is how many bytes of mail go in at one step. It is below the 50 KiB at which OpenCode cuts a tool's output.
const Limit = 48 << 10

//go:embed plugin/*.ts
var files embed.FS

// Integration installs the plugin beside the binaries, and links it into OpenCode's own folder. OpenCode finds server
// plugins there by itself, but terminal UI plugins only in tui.json, whose list it merges with that of any tui.jsonc.
func Integration() setup.Integration {
	return setup.Integration{
		Name:  "OpenCode",
		Files: bridge.Files("opencode", files, "plugin"),
		Found: func(env setup.Env) bool { return setup.Exists(configDir(env)) || setup.OnPath("opencode") },
		Edits: func(env setup.Env) []setup.Edit {
			dir := configDir(env)
			screen := setup.JSONItem(filepath.Join(dir, "tui.json"), "./panetalk/screen.ts", "plugin")
			return []setup.Edit{
				env.Link(filepath.Join(dir, "panetalk"), "opencode"),
				env.Link(filepath.Join(dir, "plugins", "panetalk.ts"), "opencode/server.ts"),
				screen.WithComments().RecognizedBy(`^"(.*/)?panetalk/screen\.ts"$`),
				skills.Relay(filepath.Join(dir, "skills")),
			}
		},
		Summary: "link panetalk's plugin into OpenCode, list it in tui.json, and add a skill for relays.",
		Next:    "restart any OpenCode that is running",
		Check:   check,
	}
}

func configDir(env setup.Env) string {
	return filepath.Join(env.Dir("XDG_CONFIG_HOME", ".config"), "opencode")
}

func check(setup.Env) []setup.Problem {
	if pure := os.Getenv("OPENCODE_PURE"); pure == "1" || pure == "true" {
		return []setup.Problem{{What: "OPENCODE_PURE is set, so OpenCode loads no plugin", Fix: "unset OPENCODE_PURE"}}
	}
	return nil
}
