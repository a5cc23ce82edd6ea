// Package plugins lists the harnesses that have a plugin. The installer,
// `panetalk hook` and `panetalk bridge` all go by this one list.
package plugins

import (
	"io"
	"os"

	"panetalk/harness/bridge"
	"panetalk/harness/claude"
	"panetalk/harness/codex"
	"panetalk/harness/copilot"
	"panetalk/harness/gemini"
	"panetalk/harness/opencode"
	"panetalk/harness/pi"
	"panetalk/harness/qwen"
	"panetalk/internal/install/setup"
)

// A Plugin is how panetalk gets into one harness: by hooks, by the bridge, or both.
type Plugin struct {
	// Harness is its name in harness.Known.
	Harness string
	// Setup describes the installation.
	Setup func() setup.Integration
	// Hook answers `panetalk hook HARNESS WORDS…`, and returns the exit code.
	Hook func(words []string, in *os.File, out, errs io.Writer) int
	// Bridge lets a plugin that is not written in Go connect to `panetalk bridge`.
	Bridge *bridge.Plugin
}

// All returns the plugins, in the order in which the installer asks about them.
func All() []Plugin {
	return []Plugin{
		{Harness: "pi", Setup: pi.Integration, Bridge: &bridge.Plugin{Limit: pi.Limit}},
		{Harness: "claude", Setup: claude.Integration, Hook: claude.Hook},
		{Harness: "codex", Setup: codex.Integration, Hook: codex.Hook},
		{Harness: "opencode", Setup: opencode.Integration, Bridge: &bridge.Plugin{Limit: opencode.Limit}},
		{Harness: "qwen", Setup: qwen.Config().Integration, Hook: qwen.Config().Hook},
		{Harness: "gemini", Setup: gemini.Config().Integration, Hook: gemini.Config().Hook},
		{Harness: "copilot", Setup: copilot.Integration, Hook: copilot.Hook, Bridge: &bridge.Plugin{Limit: copilot.Limit, Depth: 1, Confirms: true}},
	}
}

// RunsUnasked reports whether a harness's settings approve a tool only because they approve panetalk's whole server,
// as the first release's installer had them do. Nobody has then agreed to that tool.
func RunsUnasked(harness, tool string) bool {
	for _, plugin := range All() {
		if integration := plugin.Setup(); plugin.Harness == harness && integration.ApprovesWithServer != nil {
			return integration.ApprovesWithServer(setup.Env{Home: os.Getenv("HOME")}, tool)
		}
	}
	return false
}
