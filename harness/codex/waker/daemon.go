package waker

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"panetalk/harness/codex"
	"panetalk/hub"
)

// A daemon is the app server, with a follower for each thread that it has loaded.
type daemon struct {
	*client
	hub     *hub.Hub
	backend codex.Backend

	mu        sync.Mutex
	followers map[string]*follower
	running   sync.WaitGroup
}

// serveDaemon returns when ctx or the connection ends. first is whether no waker
// came before, so that the loaded threads are new, and none is left over from a closed pane.
func serveDaemon(ctx context.Context, h *hub.Hub, backend codex.Backend, first bool) {
	connection, err := dial(ctx)
	if err != nil {
		return
	}
	d := &daemon{client: connection, hub: h, backend: backend, followers: map[string]*follower{}}
	ctx, cancel := context.WithCancel(ctx)
	defer d.running.Wait()
	defer cancel()
	d.running.Go(func() {
		defer cancel()
		d.listen(ctx, func(method string, params json.RawMessage) { d.notified(ctx, method, params) })
	})
	var loaded struct{ Data []string }
	if d.greet(ctx) != nil || d.call(ctx, "thread/loaded/list", object{}, &loaded) != nil {
		return
	}
	for _, id := range loaded.Data {
		signal(d.follow(ctx, id, first).opened)
	}
	<-ctx.Done()
}

func (d *daemon) notified(ctx context.Context, method string, params json.RawMessage) {
	var about struct {
		ThreadID string
		Thread   struct{ ID string }
		Status   status
	}
	_ = json.Unmarshal(params, &about) // a notification of another shape names no thread
	switch id := cmp.Or(about.ThreadID, about.Thread.ID); {
	case id == "":
	case method == "thread/closed", about.Status.Type == notLoaded:
		d.forget(id)
	case method == "thread/started", method == "thread/status/changed", method == "thread/name/updated":
		signal(d.follow(ctx, id, true).changed)
	case strings.HasPrefix(method, "thread/goal/"): // the only sign that a pane has opened a loaded thread
		signal(d.follow(ctx, id, true).opened)
	}
}

// follow returns a thread's follower, and starts one if need be. isNew is whether the thread was loaded just now.
func (d *daemon) follow(ctx context.Context, id string, isNew bool) *follower {
	d.mu.Lock()
	defer d.mu.Unlock()
	f := d.followers[id]
	if f == nil {
		f = newFollower(d, id)
		ctx, f.stop = context.WithCancel(ctx)
		d.followers[id] = f
		d.running.Go(func() { f.run(ctx, isNew) })
	}
	return f
}

func (d *daemon) forget(id string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if f := d.followers[id]; f != nil {
		f.stop()
		delete(d.followers, id)
	}
}

// hooksRun reports whether the person has trusted our hooks. An agent that
// joined without them could never have a human turn, nor give a receipt.
func (d *daemon) hooksRun(ctx context.Context, cwd string) bool {
	type listed struct {
		Command, EventName, TrustStatus string
		Enabled                         bool
	}
	var list struct{ Data []struct{ Hooks []listed } }
	if d.call(ctx, "hooks/list", object{"cwds": []string{cwd}}, &list) != nil || len(list.Data) == 0 {
		return false
	}
	return slices.ContainsFunc(list.Data[0].Hooks, func(h listed) bool {
		return h.EventName == "userPromptSubmit" && strings.HasSuffix(h.Command, codex.HookWords) && h.Enabled &&
			(h.TrustStatus == "trusted" || h.TrustStatus == "managed")
	})
}

// signal sends on a channel with a buffer of one, without blocking.
func signal(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
