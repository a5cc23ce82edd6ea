package chaos

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"panetalk/internal/testkit/model"
)

// longest is how many messages a request may hold before the model reports a full context, so that its harness compacts.
const longest = 120

// A mind is one agent's model. It sends what its mail calls for, and between times runs commands, so that mail finds it busy.
type mind struct {
	seat *seat

	mu    sync.Mutex
	dice  *rand.Rand
	calls int // since it last reported a full context
}

func (m *mind) answer(request model.Request) model.Step {
	m.mu.Lock()
	defer m.mu.Unlock()
	step := m.act(request)
	if m.calls++; len(request.Messages) > longest && m.calls > 10 {
		m.calls = 0
		step = step.Using(m.seat.variant.FullContext)
	}
	gate := model.NewGate()
	time.AfterFunc(between(m.dice, 0, 600*time.Millisecond), gate.Release)
	return step.After(gate)
}

func (m *mind) act(request model.Request) model.Step {
	// A harness may make its first call before its MCP servers are up.
	if slices.ContainsFunc(request.Tools, func(tool string) bool { return strings.HasSuffix(tool, "talk_send") }) {
		var calls []model.Step
		for _, e := range m.seat.ledger.errands(request) {
			calls = append(calls, e.call())
		}
		if len(calls) > 0 {
			return model.Together(calls...)
		}
	}
	if m.dice.IntN(3) > 0 || m.seat.ledger.isCalm() {
		return model.Say(m.seat.ledger.lastWords(m.seat.party))
	}
	return model.Shell(oneOf(m.dice, "echo working", "echo working; sleep 0.5", "echo working; sleep 1.9"))
}

// An errand is a letter that is due, and the id of the message that calls for it.
type errand struct {
	*letter
	cause string
}

func (e errand) call() model.Step {
	args := map[string]any{"text": e.body(), "priority": e.priority, "key": e.token}
	if e.way == byReply {
		args["id"] = e.cause
		return model.Tool("talk_reply", args)
	}
	args["to"] = e.to.address
	return model.Tool("talk_send", args)
}

// drain hands the agent's finished model calls to the ledger. It returns all their messages as one request.
func (s *seat) drain() (all model.Request) {
	for _, request := range s.Model.Drain() {
		s.ledger.requested(s.party, request)
		all.Messages = append(all.Messages, request.Messages...)
	}
	return all
}
