// Package statusbar keeps a multiplexer's status bar and pane labels up to date with the hub.
//
// [Follow] calls back when something has changed, and costs almost nothing in between. [Instance.Serve] uses it to refresh a
// multiplexer's indicators, and to announce the person's mail. While it runs, senders do no work for either.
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
	// A change that does not trigger the hub's notifier, such as a renamed window or a harness with no plugin, shows within this time.
	rescanInterval = time.Minute
	// Two events this close together may leave the same timestamp on the hub's notifier.
	clockGrain = 2 * time.Second
	// Each refresh is followed by a pause this many times as long, so that a burst of mail cannot use up a CPU.
	backoffFactor = 4
)

// A Follower is what [Follow] calls.
type Follower struct {
	// Refresh reads the hub, and returns the agents whose exit would change what is shown. If rescan is set it should also query
	// the multiplexers, if it shows places.
	Refresh func(rescan bool) []hub.Agent
	// MinInterval is the minimum time between two refreshes.
	MinInterval time.Duration
	// KeepGoing, if set, is asked every few seconds whether to go on.
	KeepGoing func() bool
	// RescanPanes, if set, triggers an immediate refresh with rescan set.
	RescanPanes <-chan struct{}
}

// Follow calls f.Refresh at once, and again whenever something changes, until ctx ends.
func Follow(ctx context.Context, h *hub.Hub, f Follower) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	changes := h.Store().Changes(ctx)
	var last lastRefresh
	var scanned time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-changes:
		case <-f.RescanPanes:
			scanned = time.Time{}
		}
		if f.KeepGoing != nil && !f.KeepGoing() {
			return
		}
		status := h.Status() // this also runs the cleanup that finds stuck mail
		start, rescan := time.Now(), time.Since(scanned) > rescanInterval
		if !rescan && last.isCurrent(h, status) {
			continue
		}
		if rescan {
			scanned = start
		}
		last = lastRefresh{at: start, change: h.Store().LastChange(), status: status}
		// The pid of a sandboxed agent means nothing here, and would always look like an exit.
		last.agents = slices.DeleteFunc(slices.Clone(f.Refresh(rescan)), func(a hub.Agent) bool { return a.State == hub.Unknown && Gone(a) })
		time.Sleep(min(time.Second, max(f.MinInterval, backoffFactor*time.Since(start))))
	}
}

// A lastRefresh holds what is needed to tell whether the last refresh is out of date.
type lastRefresh struct {
	at, change time.Time
	status     hub.Status
	agents     []hub.Agent
}

func (s lastRefresh) isCurrent(h *hub.Hub, status hub.Status) bool {
	return status == s.status && h.Store().LastChange().Equal(s.change) && s.at.Sub(s.change).Abs() > clockGrain &&
		!slices.ContainsFunc(s.agents, Gone)
}

// Gone reports whether an agent's process has ended, at the cost of one system call. It is only a reason to refresh: the hub
// decides which agents are alive.
func Gone(a hub.Agent) bool { return a.PID > 0 && errors.Is(syscall.Kill(a.PID, 0), syscall.ESRCH) }
