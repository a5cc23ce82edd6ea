package adapter

import (
	"slices"
	"strings"

	"panetalk/guard/shell"
	"panetalk/harness/agentenv"
	"panetalk/harness/hook"
	"panetalk/hub"
	"panetalk/internal/shellword"
	"panetalk/mux/muxes"
)

// refusal says why a tool call is to be stopped, or is "".
func (r Row) refusal(h *hub.Hub, role Role, e Event) string {
	if role != BeforeTool {
		return ""
	}
	if e.Subagent != "" && e.Tool == r.ToolPrefix+"talk_inbox" && e.Input["id"] == nil {
		return "panetalk mail is for the main conversation, which gets it by itself. To look without taking it: panetalk inbox --peek"
	}
	shims, err := agentenv.Shims()
	if err != nil || guarded() || strings.HasPrefix(e.Tool, r.ToolPrefix) {
		return ""
	}
	advice := " To write to an agent, use talk_send. Your human can guard this whole session with: panetalk run -- " + r.Harness
	if strings.HasPrefix(e.Tool, "mcp_") {
		if hook.MayReachPane(h, e.Tool, e.Input) {
			return "panetalk: this MCP server runs without the guard, so it could type into another agent's pane." + advice
		}
		return ""
	}
	script, _ := e.Input["command"].(string)
	prefix := "export PATH=" + shellword.Quote(shims) + `:"$PATH";`
	if strings.HasPrefix(script, prefix) || !startsMultiplexer(script) {
		return ""
	}
	return "panetalk: nothing was run, since this shell would reach the multiplexer without the guard. " +
		"Run the same command again, starting with:\n" + prefix + "\n" + advice[1:]
}

// startsMultiplexer leaves out a name that is only some other program's last argument.
func startsMultiplexer(script string) bool {
	var reader shell.Reader
	for _, driver := range muxes.All {
		reader.Multiplexers = append(reader.Multiplexers, shell.Multiplexer{Name: driver.Spec().Name, Variables: driver.Spec().BinaryVars})
	}
	return slices.ContainsFunc(reader.Script(script), func(c shell.Command) bool {
		return slices.Contains(muxes.All.Names(), c.Program()) && (!c.Guessed || len(c.Args) > 1)
	})
}
