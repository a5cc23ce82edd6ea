package model

import (
	"slices"
	"sync"
)

// A Script is one agent's model: what it will answer, and what it was asked.
//
// A call takes the next queued step. With none queued it asks the function
// given to [Script.Answer], and with no function it says "ok".
type Script struct {
	mu       sync.Mutex
	queue    []Step
	answer   func(Request) Step
	side     func(Request) (Step, bool)
	requests []*Request
	stalled  map[string]Step // by their marks
}

// Queue adds steps, each for one call.
func (s *Script) Queue(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, steps...)
}

// Answer sets the function that answers once the queue is empty; nil removes it.
// It runs on the server's goroutine, so it must not call t.Fatal.
func (s *Script) Answer(f func(Request) Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = f
}

// Always is an answer that never changes.
func Always(step Step) func(Request) Step {
	return func(Request) Step { return step }
}

// AnswerSide lets f answer side requests, to hold or fail a compaction, say.
// Where f reports false, the usual answer is given.
func (s *Script) AnswerSide(f func(Request) (Step, bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.side = f
}

// Requests returns the calls of the agent's conversation so far, oldest first.
func (s *Script) Requests() []Request {
	return s.list(func(r *Request) bool { return r.Side == "" })
}

// SideRequests returns the calls that the harness made for itself.
func (s *Script) SideRequests() []Request {
	return s.list(func(r *Request) bool { return r.Side != "" })
}

// Drain returns the finished requests, side ones included, and forgets them.
// A long run needs it, since every request holds the whole conversation.
func (s *Script) Drain() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var finished []Request
	s.requests = slices.DeleteFunc(s.requests, func(r *Request) bool {
		if r.Outcome != Pending {
			finished = append(finished, *r)
		}
		return r.Outcome != Pending
	})
	return finished
}

func (s *Script) list(keep func(*Request) bool) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var kept []Request
	for _, r := range s.requests {
		if keep(r) {
			kept = append(kept, *r)
		}
	}
	return kept
}

// take records a request and picks its step. The test's functions run unlocked, so they may use the script.
func (s *Script) take(request *Request) Step {
	s.mu.Lock()
	request.Outcome = Pending
	s.requests = append(s.requests, request)
	if step, ok := s.resume(request); ok {
		s.mu.Unlock()
		return step
	}
	answer, side := s.answer, s.side
	if request.Side == "" && len(s.queue) > 0 {
		answer, s.queue = Always(s.queue[0]), s.queue[1:]
	}
	s.mu.Unlock()

	switch {
	case request.Side != "":
		if side != nil {
			if step, ok := side(*request); ok {
				return step
			}
		}
		return request.sideAnswer()
	case answer != nil:
		return answer(*request)
	}
	return Say("ok")
}

func (s *Script) finish(request *Request, outcome Outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request.Outcome = outcome
}
