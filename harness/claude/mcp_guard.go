package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/harness/hook"
)

// refuseUnguardedTool stops a call to an MCP server that has no guard on its PATH, if the call names a multiplexer
// or an agent's pane. Only the mod can guard those servers, so this is for where a policy turns mods off.
func (s *session) refuseUnguardedTool() any {
	tool := s.Tool
	if s.Name != "PreToolUse" || !strings.HasPrefix(tool, "mcp__") || strings.HasPrefix(tool, toolPrefix) {
		return nil
	}
	dir, found := shims()
	if !found || slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir) { // a hook has the PATH that the servers have
		return nil
	}
	if !hook.MayReachPane(s.hub, tool, s.ToolInput) {
		return nil
	}
	return map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName": "PreToolUse", "permissionDecision": "deny",
		"permissionDecisionReason": "panetalk: this MCP server runs without the guard, so it could type into another agent's pane. " +
			"Use the multiplexer's own command in Bash, or talk_send. Your human can guard the server with: panetalk run -- claude",
	}}
}
