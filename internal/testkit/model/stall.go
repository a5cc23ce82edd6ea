package model

import (
	"crypto/rand"
	"slices"
	"strings"
)

// maxStalls is how many calls a step waits for its tool, before the test fails.
const maxStalls = 100

// stall puts off a step whose tool is not on offer: a harness may make its first calls before its MCP servers are up.
// It returns a short command to run meanwhile. That holds a mark, by which the conversation's next call finds the step.
func (s *Script) stall(a api, request Request, step Step) Step {
	if _, err := step.reply(a, request); err == nil || step.stalls >= maxStalls {
		return step
	}
	mark := rand.Text()
	meanwhile := Shell("sleep 0.2; echo " + mark)
	if _, err := meanwhile.reply(a, request); err != nil {
		return step
	}
	step.stalls++
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stalled[mark] = step
	return meanwhile
}

// resume takes the step that this conversation has put off, if any. The caller holds the lock.
func (s *Script) resume(request *Request) (Step, bool) {
	for mark, step := range s.stalled {
		marked := func(m Message) bool { return m.Call != "" && strings.Contains(m.Text, mark) }
		if request.Side == "" && slices.ContainsFunc(request.Messages, marked) {
			delete(s.stalled, mark)
			request.Side = Stalled
			return step, true
		}
	}
	return Step{}, false
}
