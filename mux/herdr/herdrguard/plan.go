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

// timeout bounds the total time of all requests about one call.
const timeout = 3 * time.Second

// errNoTarget means that herdr would find no pane to type into.
var errNoTarget = errors.New("no such target")

// Plan asks the server where the keys of a call that was parsed as c would land.
func (c Call) Plan(call guard.Call) typing.Plan {
	var paneSocket string
	if call.From.Mux == herdr.Name {
		paneSocket = call.From.Server
	}
	input := typing.PaneInput{Keys: c.Keys}
	input.Pane.Mux = herdr.Name
	switch {
	case c.unknown != "":
		input.UnresolvedReason = "the guard does not know what herdr does with " + c.unknown
		return typing.Plan{Inputs: []typing.PaneInput{input}}
	case hasUnknownText(c.session):
		input.UnresolvedReason = "its herdr session is known only when it runs"
		return typing.Plan{Inputs: []typing.PaneInput{input}}
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	server := c.server(paneSocket)
	pane, err := c.find(ctx, server)
	switch {
	case findsNothing(err):
		return typing.Plan{}
	case err != nil:
		input.Pane.Server, input.UnresolvedReason = server.Socket, err.Error()
	default:
		input.Pane = typing.Pane{Place: pane.Place, PID: pane.PID, Agent: pane.Agent, Waiting: pane.Waiting}
	}
	input.Pane.RootPIDs = rootPIDs(ctx, server, call.Ancestry)
	return typing.Plan{Inputs: []typing.PaneInput{input}}
}

// Pinned returns the call with its target fixed to a pane that [Call.Plan] found. A stream stays with its terminal, even if the
// name later means another one.
func (c Call) Pinned(pane typing.Pane) Call {
	if pane.Pane != "" {
		c.kind, c.target = byPane, pane.Pane
	}
	return c
}

// findsNothing reports whether err means that the target or server is missing, which herdr itself would report.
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

// unlessDown returns reason as an error, or the connection error if the server is down.
func unlessDown(ctx context.Context, server mux.Server, reason string) error {
	return cmp.Or(herdr.Request(ctx, server.Socket, "ping", nil, nil), errors.New(reason))
}

// An entry is a pane or an agent in herdr's replies.
type entry struct {
	Pane     string `json:"pane_id"`
	Terminal string `json:"terminal_id"`
	Agent    string
	Name     string
}

// terminalPane resolves a terminal in the order that herdr does, since no request does it: by id, else by the
// one agent of that name or kind.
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
