package guard

import (
	"context"
	"os"
	"slices"

	"panetalk/guard/typing"
	"panetalk/mux"
	"panetalk/place"
)

// GuardsServer reports whether agents on the pane's server are protected from the caller. They are if they share a multiplexer
// server with it: directly, or because a client of either one's server runs in a pane of the shared one.
func (g *Guard) GuardsServer(pane typing.Pane) bool {
	if g.caller.onServer(pane) {
		return true
	}
	guarded, known := g.caller.checked[pane.Server]
	if !known {
		guarded = g.nestedWith(pane)
		if g.caller.checked == nil {
			g.caller.checked = map[string]bool{}
		}
		g.caller.checked[pane.Server] = guarded
	}
	return guarded
}

func (g *Guard) nestedWith(pane typing.Pane) bool {
	drivers := g.grammars.drivers()
	server, known := drivers.ServerOf(pane.Place)
	if !known {
		return false
	}
	own := g.caller.Place.Positions()
	if !g.caller.detached {
		own = drivers.Locate(g.caller.agentAncestry).Positions()
	}
	sharesServer := func(at place.Position) bool {
		return slices.ContainsFunc(own, func(mine place.Position) bool { return mux.SameSocket(mine.Server, at.Server) })
	}
	if sharesServer(pane.Position()) {
		return true
	}
	if len(own) == 0 || slices.ContainsFunc(pane.RootPIDs, g.startedByCaller) {
		return false
	}
	return slices.ContainsFunc(g.othersClients(server), func(ancestry []place.Process) bool {
		return slices.ContainsFunc(drivers.Locate(ancestry).Positions(), sharesServer)
	})
}

// othersClients returns the ancestry of each client of a server, except those that the caller runs itself.
func (g *Guard) othersClients(server mux.Server) (ancestries [][]place.Process) {
	panes, _ := server.Panes(context.Background()) // a server that does not answer takes no keys either
	seen := map[int]bool{}
	for _, pane := range panes {
		for _, client := range pane.Clients {
			if seen[client.PID] {
				continue
			}
			seen[client.PID] = true
			if ancestry := place.Ancestry(client.PID); !containsPID(ancestry, g.caller.Process.PID) {
				ancestries = append(ancestries, ancestry)
			}
		}
	}
	return ancestries
}

// startedByCaller reports whether a server's agentEnvVar names the caller. The server is then the caller's own, whoever is attached.
func (g *Guard) startedByCaller(pid int) bool {
	server, err := place.Find(pid)
	return err == nil && pid != os.Getpid() && g.caller.Address != "" && server.Env(agentEnvVar) == g.caller.Address
}
