package codex_test

import (
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type (
	settings = harnesstest.Settings
	args     = map[string]any
)

// A lab is a world with panetalk installed for the real Codex.
type lab struct {
	*rig.World
	hosts *harnesstest.Hosts
	t     *testing.T
}

func newLab(t *testing.T, own settings) *lab {
	t.Helper()
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	l := &lab{w, harnesstest.New(t, w), t}
	l.hosts.Configure(harnesstest.Codex, own)
	w.Run("panetalk", "install", "--yes").OK().Says("trust panetalk's hooks")
	return l
}

// An agent is a running Codex, and its address.
type agent struct {
	*harnesstest.Agent
	*lab
	address string
}

// start starts a Codex, and waits until it has joined in its pane, before any prompt.
func (l *lab) start(window string) *agent {
	l.t.Helper()
	a := &agent{Agent: l.hosts.Start(harnesstest.Codex, harnesstest.Options{Window: window}), lab: l}
	a.address = a.joined().Address
	return a
}

func (l *lab) roster() (agents []hub.Agent) {
	l.t.Helper()
	l.Run("panetalk", "roster", "--json").OK().JSON(&agents)
	return agents
}

// listed waits until the roster's entry for the agent, by pane or by name, passes a test.
func (a *agent) listed(what string, test func(hub.Agent) bool) (found hub.Agent) {
	a.t.Helper()
	a.Wait(what, func() bool {
		return slices.ContainsFunc(a.roster(), func(entry hub.Agent) bool {
			found = entry
			return (entry.Pane == a.Pane || entry.Name == a.Window) && test(entry)
		})
	})
	return found
}

func (a *agent) joined() hub.Agent {
	a.t.Helper()
	return a.listed("it to join", func(entry hub.Agent) bool { return len(entry.Can) > 0 })
}

func (a *agent) is(state string) {
	a.t.Helper()
	a.listed("the state "+state, func(entry hub.Agent) bool { return entry.State == state })
}

// rests waits for the end of a turn. The screen shows it a little before the hooks have run.
func (a *agent) rests() {
	a.t.Helper()
	a.is(hub.Idle)
	a.WaitIdle()
}

// Turn is the rig's, and waits until the human turn is over too.
func (a *agent) Turn(prompt string, steps ...model.Step) model.Request {
	a.t.Helper()
	request := a.Agent.Turn(prompt, steps...)
	a.rests()
	return request
}

// mail sends the agent a message from a person, and returns its id.
func (a *agent) mail(priority, text string) string {
	a.t.Helper()
	return a.sent(a.Person().Stdin(text).Run("panetalk", "send", "--json", "--priority", priority, a.address, "-")).ID
}

func (l *lab) sent(result rig.Result) hub.Delivery {
	l.t.Helper()
	var sent hub.Sent
	result.OK().JSON(&sent)
	return sent.Deliveries[0]
}

func (l *lab) trace(id string) (trace hub.Trace) {
	l.t.Helper()
	l.Person().Run("panetalk", "trace", "--json", id).OK().JSON(&trace)
	return trace
}

func (a *agent) reaches(id, state string) hub.Trace {
	a.t.Helper()
	a.Wait(id+" to be "+state, func() bool {
		return slices.ContainsFunc(a.trace(id).Receipts, func(r hub.Receipt) bool { return r.State == state })
	})
	return a.trace(id)
}

// readOnce waits until a message is read and the agent rests. The model must have
// been sent one copy, and the conversation hold one, which is not the person's prompt.
func (a *agent) readOnce(id string) {
	a.t.Helper()
	a.reaches(id, "read")
	a.rests()
	header := "id " + id
	if last := a.last(); last.Count(header) != 1 {
		a.t.Errorf("the model was sent %d copies of %s: %v", last.Count(header), id, last)
	}
	if stored := a.Conversation().With("", header); len(stored) != 1 || stored[0].Source == harnesstest.Prompt {
		a.t.Errorf("%s is stored as: %v", id, stored)
	}
}

func (a *agent) last() model.Request {
	requests := a.Model.Requests()
	return requests[len(requests)-1]
}

// hold starts a turn, and keeps its first model call open. The steps follow the gate's release.
func (a *agent) hold(prompt string, first model.Step, rest ...model.Step) *model.Gate {
	a.t.Helper()
	gate := model.NewGate()
	a.Model.Queue(append([]model.Step{first.After(gate)}, rest...)...)
	a.Submit(prompt)
	a.Wait("the model call", gate.Reached)
	return gate
}

// results joins the results of the tool calls since the last prompt.
func results(request model.Request) string {
	var texts []string
	for _, message := range request.Messages {
		switch message.Role {
		case "user":
			texts = nil
		case "tool":
			texts = append(texts, message.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func (l *lab) wants(text string, parts ...string) {
	l.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			l.t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
