// Package team lets a person, or a lead (an agent that spawned others), monitor and control agents: [Wait], [Peek], [Stop] and [Rename].
//
// It decides nothing about an agent on a linked machine: it sends a query, and [Serve] answers it there.
package team

import (
	"context"
	"slices"
	"strings"

	"panetalk/harness"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/roster"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/mux"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// How much of a screen a view holds.
const (
	ScreenLines = 40
	screenBytes = 16 << 10
)

// The kinds of query. They are on the wire.
const (
	queryPeek = "peek"
	queryIdle = "idle"
)

// A View is an agent's entry in the roster, with what the roster keeps private. Its texts are not safe to show.
type View struct {
	profile.Agent
	Answer string `json:"answer"`         // what its model said at the end of its last turn
	Asks   string `json:"asks,omitempty"` // what its dialog asks, if it shows one
	Screen string `json:"screen"`         // the end of its pane
	// NoScreen says why Screen is empty.
	NoScreen string `json:"no_screen,omitempty"`
}

// Peek shows the agent that some words name, if the caller may look at it.
func Peek(ctx context.Context, c *identity.Caller, words string) (View, error) {
	h, me := c.Store, c.Current()
	r, err := agentNamed(c, words)
	if err != nil {
		return View{}, err
	}
	asked := h.Activity(me).AskedBy != "" || h.Activity(identity.ParentOrSelf(h, me)).AskedBy != ""
	if err := mayPeek(h, me, r, asked); err != nil {
		return View{}, err
	}
	if !r.IsRemote() {
		return viewOf(ctx, h, r), nil
	}
	var there View
	if err := h.Replicator.Query(ctx, store.Query{Kind: queryPeek, From: me, About: r, Asked: asked}, &there); err != nil {
		return View{}, err
	}
	entry := roster.Entry(h, r)
	entry.Files = append(entry.Files, there.Files...)
	there.Agent = entry
	return there, nil
}

// Serve answers another machine's query about one of this machine's agents, by this machine's rules.
func Serve(ctx context.Context, h *store.Store, q store.Query) (any, error) {
	switch q.Kind {
	case queryIdle:
		return idleProgress(h, q.About), nil
	case queryPeek:
		if err := mayPeek(h, q.From, q.About, q.Asked); err != nil {
			return nil, err
		}
		view := viewOf(ctx, h, q.About)
		view.Agent = profile.Agent{Files: view.Files} // the other machine has the rest
		return view, nil
	}
	return nil, errs.OlderRelease.New("%s does not know the query %.40q: upgrade panetalk there", h.Machine(), q.Kind)
}

// agentNamed returns the one agent that some words name.
func agentNamed(c *identity.Caller, words string) (*directory.Record, error) {
	r, err := roster.Recipient(c, words)
	if err == nil && !r.IsAgent() {
		return nil, errs.NotAnAgent.New("%s is not an agent: name one from panetalk roster", identity.Label(c.Store, r))
	}
	return r, err
}

// mayPeek checks a peek, and logs each refusal. A peek passes text from the agent to
// the caller, so a deny in either direction forbids it.
func mayPeek(h *store.Store, from, at *directory.Record, asked bool) error {
	denied := func(a, b *directory.Record) bool {
		code := h.Rules().Decide(policy.RuleInput(h, a, b)).Code
		return code == rules.CodeDenied || code == rules.CodeBroken || errs.ApprovalDenied.Matches(policy.LacksConsent(h, a, b))
	}
	var why string
	switch {
	case from.IsPerson(), from.IsAgent() && from.Owns(at.Address):
		return nil
	case !from.IsAgent():
		why = "only a person or an agent may, and this is " + from.Address
	case denied(from, at), denied(at, from):
		why = "the rules or a person forbid contact between the two of you"
	case !asked && !policy.WorksWith(h, from, at):
		why = "an agent may look only at its team or an agent that it is paired with, or in a turn that its user started"
	case policy.LacksConsent(h, from, at) != nil:
		why = "a person must first run: panetalk approve " + from.Address + " " + at.Address
	default:
		return nil
	}
	identity.LogAccessDenied(h, from.Address, at.Address, "peek: "+why)
	return errs.NotYours.New("you may not look at %s: %s\npanetalk roster shows its title and state", identity.Label(h, at), why)
}

func viewOf(ctx context.Context, h *store.Store, r *directory.Record) View {
	view := View{Agent: roster.Entry(h, r), Answer: h.Answer(r).Text}
	if view.State == profile.Waiting {
		view.Asks = h.Activity(r).DialogQuestion
	}
	view.Screen, view.NoScreen = screenOf(ctx, r)
	return view
}

// paneOf finds an agent's pane from its process. The recorded id could be another pane's by now, as after a server's restart.
func paneOf(r *directory.Record) (server mux.Server, pane string, found bool) {
	if r.IsRemote() || r.Life() != place.Alive || identity.IsSharedDaemon(r.Process) {
		return server, "", false
	}
	at := muxes.All.Locate(place.Ancestry(r.Process.PID))
	server, found = muxes.All.ServerOf(at)
	return server, at.Pane, found && at.Pane != ""
}

// screenOf returns the end of an agent's pane, or else why not.
func screenOf(ctx context.Context, r *directory.Record) (screen, whyNot string) {
	if r.Life() == place.Dead {
		return "", "it is offline"
	}
	server, pane, found := paneOf(r)
	reader, canRead := server.Driver.(mux.ScreenReader)
	switch {
	case !found:
		return "", "its pane is not known"
	case !canRead:
		return "", server.Name() + " cannot show a pane's text"
	case !ownsScreen(r.Process):
		return "", "its pane shows another program"
	}
	text, err := reader.Screen(ctx, server.Socket, pane)
	if err != nil {
		return "", textutil.Escape(err.Error())
	}
	var lines []string
	for line := range strings.Lines(strings.TrimRight(text, " \n")) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	// A harness may pin its prompt to the bottom of a tall pane, far below its last words.
	lines = slices.CompactFunc(lines, func(a, b string) bool { return a == "" && b == "" })
	text = strings.Join(lines[max(0, len(lines)-ScreenLines):], "\n")
	return strings.ToValidUTF8(text[max(0, len(text)-screenBytes):], ""), ""
}

// ownsScreen is false for a job in the background, and for a program that a harness runs, whose pane shows that harness.
func ownsScreen(id place.ID) bool {
	line := place.Ancestry(id.PID)
	if len(line) == 0 || !line[0].Terminal || line[0].Background && !line[0].Shell() {
		return false
	}
	above := harness.Agents(line)
	return len(above) == 0 || len(above) == 1 && (above[0].ID == id || harness.Of(above[0]) == harness.Of(line[0]))
}
