// Package statusbar keeps what a person sees of the hub up to date.
//
// [Follow] says when to look again, and costs next to nothing in between.
// [Instance.Serve] uses it to keep a multiplexer's marks fresh, and to announce the
// person's mail. While it runs, senders do no work for either.
package statusbar

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"panetalk/hub"
)

const (
	// What rings no bell, such as a renamed window or a harness with no plugin, shows within this time.
	surveyEvery = time.Minute
	// Two events this close together may leave the same time on the hub's bell.
	clockGrain = 2 * time.Second
	// After a look comes a rest some times as long, so that a storm of mail cannot take a processor.
	backoffFactor = 4
)

// A Follower is what [Follow] calls.
type Follower struct {
	// Refresh reads the hub, and returns the agents whose exit would change what is shown.
	// With survey it should also ask the multiplexers, if it cares for places.
	Refresh func(survey bool) []hub.Agent
	// MinInterval is the least time between two looks.
	MinInterval time.Duration
	// KeepGoing, if set, is asked every few seconds whether to go on.
	KeepGoing func() bool
	// RescanPanes, if set, asks for a survey now.
	RescanPanes <-chan struct{}
}

// Follow has the follower look at once, and again whenever something changes, until ctx ends.
func Follow(ctx context.Context, h *hub.Hub, f Follower) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	changes := h.Store().Changes(ctx)
	var last lastRefresh
	var surveyed time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-changes:
		case <-f.RescanPanes:
			surveyed = time.Time{}
		}
		if f.KeepGoing != nil && !f.KeepGoing() {
			return
		}
		status := h.Status() // which also does the upkeep that finds stuck mail
		start, survey := time.Now(), time.Since(surveyed) > surveyEvery
		if !survey && last.isCurrent(h, status) {
			continue
		}
		if survey {
			surveyed = start
		}
		last = lastRefresh{at: start, change: h.Store().LastChange(), status: status}
		// The pid of one in a sandbox means nothing here, and would always look like an exit.
		last.agents = slices.DeleteFunc(slices.Clone(f.Refresh(survey)), func(a hub.Agent) bool { return a.State == hub.Unknown && Gone(a) })
		time.Sleep(min(time.Second, max(f.MinInterval, backoffFactor*time.Since(start))))
	}
}

// A lastRefresh is what is needed to tell whether a look is out of date.
type lastRefresh struct {
	at, change time.Time
	status     hub.Status
	agents     []hub.Agent
}

func (s lastRefresh) isCurrent(h *hub.Hub, status hub.Status) bool {
	return status == s.status && h.Store().LastChange().Equal(s.change) && s.at.Sub(s.change).Abs() > clockGrain &&
		!slices.ContainsFunc(s.agents, Gone)
}

// Gone reports whether an agent's process has ended, at the cost of one system
// call. It is only a reason to look: the hub decides who lives.
func Gone(a hub.Agent) bool { return a.PID > 0 && errors.Is(syscall.Kill(a.PID, 0), syscall.ESRCH) }
