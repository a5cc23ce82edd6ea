package hook

import (
	"encoding/json"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/mux/muxes"
)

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
