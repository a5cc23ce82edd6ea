// Package waker brings mail to a Codex conversation in which no hook is about to run.
//
// Codex starts an MCP server for each conversation, and does not tell it which. So one of a backend's
// servers does the work for all, and the others stand by. Through the daemon's app server, mail enters
// as a tool's output. Without a daemon a fixed prompt is queued, and the prompt hook attaches the mail.
package waker

import (
	"context"
	"slices"
	"time"

	"panetalk/harness/codex"
	"panetalk/harness/hook"
)

const (
	standBy = 250 * time.Millisecond // between tries to take over
	retry   = 3 * time.Second        // after the hub or the app server has failed
)

// Run works until ctx ends. It returns at once unless Codex started this process.
func Run(ctx context.Context) {
	backend, found := codex.Parent()
	if !found || !backend.IsInteractive() || (backend.Shared() && !atUsualSocket(backend)) {
		return
	}
	h, err := hook.Open()
	for ; err != nil; h, err = hook.Open() {
		if !pause(ctx, retry) {
			return
		}
	}
	locks, lead := h.Store().PluginLocks(), backend.WakersLock()+" lead"
	for first := true; ; first = false {
		locks.Share(backend.WakersLock())
		wait := standBy
		if locks.Hold(lead) {
			if backend.Shared() {
				serveDaemon(ctx, h, backend, first)
			} else {
				sendWakePrompts(ctx, h, backend)
			}
			// Until the next try, the hooks must not count on a waker.
			locks.Release(lead)
			locks.Release(backend.WakersLock())
			wait = retry
		}
		if !pause(ctx, wait) {
			return
		}
	}
}

// atUsualSocket reports whether a daemon listens on the default socket, where panes find it by themselves.
func atUsualSocket(backend codex.Backend) bool {
	return slices.Contains(backend.Args(), "--managed-daemon") || slices.Contains(backend.Args(), "unix://")
}

// pause waits, and reports whether to go on.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
