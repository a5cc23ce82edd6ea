package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/mux/muxes"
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
	input, _ := json.Marshal(s.ToolInput) // it was decoded from JSON
	namesMux := slices.ContainsFunc(muxes.All.Names(), func(name string) bool {
		return strings.Contains(strings.ToLower(tool), name) || strings.Contains(string(input), `"`+name+" ")
	})
	if !namesMux {
		agents, _ := s.hub.Roster(false)
		if !slices.ContainsFunc(agents, func(agent hub.Agent) bool { return namesPane(string(input), agent) }) {
			return nil
		}
	}
	return map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName": "PreToolUse", "permissionDecision": "deny",
		"permissionDecisionReason": "panetalk: this MCP server runs without the guard, so it could type into another agent's pane. " +
			"Use the multiplexer's own command in Bash, or talk_send. Your human can guard the server with: panetalk run -- claude",
	}}
}

// namesPane reports whether a tool's input has a text that is a target for an agent's pane.
func namesPane(input string, agent hub.Agent) bool {
	return agent.Pane != "" && (strings.Contains(input, `"`+agent.Pane+`"`) || strings.Contains(input, `"`+agent.Session+":") ||
		strings.Contains(input, `"`+agent.WindowName+`"`))
}
