package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/harness/hook"
)

// refusal returns why a tool call must be blocked, or "".
func (s *session) refusal() string {
	switch {
	case s.Name != "PreToolUse":
	case s.Subagent != "" && hook.TakesMail(s.Tool, s.ToolInput):
		return hook.NotForSubagents
	case isUnguardedServer(s.Tool) && hook.MayReachPane(s.hub, s.Tool, s.ToolInput):
		return "panetalk: this MCP server runs without the guard, so it could type into another agent's pane. " +
			"Use the multiplexer's own command in Bash, or talk_send. Your human can guard the server with: panetalk run -- claude"
	}
	return ""
}

// isUnguardedServer reports whether a tool's MCP server has no guard on its PATH, which is the same as
// a hook's. Only the mod can guard those servers, so this matters where a policy turns mods off.
func isUnguardedServer(tool string) bool {
	if !strings.HasPrefix(tool, "mcp__") || strings.HasPrefix(tool, toolPrefix) {
		return false
	}
	dir, found := shims()
	return found && !slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir)
}
