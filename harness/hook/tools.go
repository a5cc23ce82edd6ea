package hook

import (
	"encoding/json"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/mux/muxes"
)

// Question describes what a dialog about a tool call asks: the tool, and the argument that says most about the call.
func Question(tool string, input map[string]any) string {
	if questions, _ := input["questions"].([]any); len(questions) > 0 {
		input, _ = questions[0].(map[string]any)
	}
	for _, key := range [...]string{"question", "command", "cmd", "file_path", "notebook_path", "path", "url", "query", "plan", "description"} {
		if text, _ := input[key].(string); text != "" {
			return tool + ": " + text
		}
	}
	return tool
}

// NotForSubagents is why a subagent is refused a call that [TakesMail]: mail that it read would never reach its parent.
const NotForSubagents = "panetalk mail is for the main conversation, which gets it by itself. " +
	"To look without taking it: panetalk inbox --peek"

// TakesMail reports whether a tool call empties the mailbox, by the tool or by a shell command.
func TakesMail(tool string, input map[string]any) bool {
	command, _ := input["command"].(string)
	return strings.HasSuffix(tool, "_talk_inbox") && input["id"] == nil ||
		strings.HasPrefix(command, "panetalk inbox") && !strings.Contains(command, "--peek")
}

// MayReachPane reports whether a call of an MCP tool names a multiplexer, or a target for an agent's pane.
// A hook stops such a call where the server has no guard on its PATH.
func MayReachPane(h *hub.Hub, tool string, arguments map[string]any) bool {
	data, _ := json.Marshal(arguments) // it was decoded from JSON
	starts := func(text string) bool { return strings.Contains(string(data), `"`+text) }
	namesMux := func(name string) bool { return strings.Contains(strings.ToLower(tool), name) || starts(name+" ") }
	if slices.ContainsFunc(muxes.All.Names(), namesMux) {
		return true
	}
	agents, _ := h.Roster(false)
	return slices.ContainsFunc(agents, func(agent hub.Agent) bool {
		return agent.Pane != "" && (starts(agent.Pane+`"`) || starts(agent.Session+":") || starts(agent.WindowName+`"`))
	})
}
