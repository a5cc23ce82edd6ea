package herdrguard

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"panetalk/guard"
	"panetalk/guard/typing"
	"panetalk/mux"
	"panetalk/mux/herdr"
)

// timeout bounds all the questions about one call together.
const timeout = 3 * time.Second

// errNoTarget means that herdr would find no pane to type into.
var errNoTarget = errors.New("no such target")

// Plan asks the server where the keys of a call that was parsed as c would land.
func (c Call) Plan(call guard.Call) typing.Plan {
	var paneSocket string
	if call.From.Mux == herdr.Name {
		paneSocket = call.From.Server
	}
	stroke := typing.PaneInput{Keys: c.Keys}
	stroke.Pane.Mux = herdr.Name
	switch {
	case c.unknown != "":
		stroke.UnresolvedReason = "the guard does not know what herdr does with " + c.unknown
		return typing.Plan{Inputs: []typing.PaneInput{stroke}}
	case hasUnknownText(c.session):
		stroke.UnresolvedReason = "its herdr session is known only when it runs"
		return typing.Plan{Inputs: []typing.PaneInput{stroke}}
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	server := c.server(paneSocket)
	pane, err := c.find(ctx, server)
	switch {
	case findsNothing(err):
		return typing.Plan{}
	case err != nil:
		stroke.Pane.Server, stroke.UnresolvedReason = server.Socket, err.Error()
	default:
		stroke.Pane = typing.Pane{Place: pane.Place, PID: pane.PID, Agent: pane.Agent, Waiting: pane.Waiting}
	}
	stroke.Pane.RootPIDs = rootPIDs(ctx, server, call.Ancestry)
	return typing.Plan{Inputs: []typing.PaneInput{stroke}}
}

// Pinned gives the call with a pane that [Call.Plan] found as its target. A
// stream stays with its terminal, whatever the name comes to mean later.
func (c Call) Pinned(pane typing.Pane) Call {
	if pane.Pane != "" {
		c.kind, c.target = byPane, pane.Pane
	}
	return c
}

// findsNothing reports an error that herdr itself would meet, and report.
func findsNothing(err error) bool {
	if refusal, ok := errors.AsType[*herdr.Error](err); ok {
		return slices.Contains([]string{"pane_not_found", "agent_not_found", "agent_target_ambiguous"}, refusal.Code)
	}
	return errors.Is(err, errNoTarget) || mux.IsGone(err)
}

// find has the server resolve the target.
func (c Call) find(ctx context.Context, server mux.Server) (pane mux.Pane, err error) {
	id := c.target
	switch {
	case c.kind == anyPane:
		return pane, unlessDown(ctx, server, "it opens herdr's screen, or its command is known only when it runs")
	case hasUnknownText(c.target):
		return pane, unlessDown(ctx, server, "its target is known only when it runs")
	case c.kind == byAgent:
		var reply struct{ Agent entry }
		err = herdr.Request(ctx, server.Socket, "agent.get", map[string]string{"target": c.target}, &reply)
		id = reply.Agent.Pane
	case c.kind == byAnyName:
		if id, err = terminalPane(ctx, server, c.target); errors.Is(err, errNoTarget) {
			id, err = c.target, nil
		}
	case c.kind == byTerminal:
		id, err = terminalPane(ctx, server, c.target)
	}
	if err != nil {
		return pane, err
	}
	if pane, err = herdr.Pane(ctx, server.Socket, id); c.kind == byIdleShell && pane.Agent != "" {
		return pane, errNoTarget
	}
	return pane, err
}

// unlessDown gives a doubt as an error, or the error of a server that is not there.
func unlessDown(ctx context.Context, server mux.Server, doubt string) error {
	return cmp.Or(herdr.Request(ctx, server.Socket, "ping", nil, nil), errors.New(doubt))
}

// An entry is a pane or an agent in herdr's replies.
type entry struct {
	Pane     string `json:"pane_id"`
	Terminal string `json:"terminal_id"`
	Agent    string
	Name     string
}

// terminalPane follows herdr's order for a terminal, which no request resolves:
// an id, else the one agent of that name or kind.
func terminalPane(ctx context.Context, server mux.Server, target string) (string, error) {
	var reply struct {
		Snapshot struct{ Panes, Agents []entry }
	}
	if err := herdr.Request(ctx, server.Socket, "session.snapshot", nil, &reply); err != nil {
		return "", err
	}
	for _, pane := range reply.Snapshot.Panes {
		if target == pane.Terminal || target == pane.Pane {
			return pane.Pane, nil
		}
	}
	agents := slices.DeleteFunc(reply.Snapshot.Agents, func(agent entry) bool {
		return target == "" || target != agent.Name && target != agent.Agent
	})
	if len(agents) != 1 {
		return "", errNoTarget
	}
	return agents[0].Pane, nil
}
