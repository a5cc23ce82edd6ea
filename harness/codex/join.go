package codex

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"panetalk/harness"
	"panetalk/harness/agentenv"
	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/mux/muxes"
)

const (
	// shownOfID is how much of a thread id fits in a title. The rest becomes "...".
	shownOfID    = 29
	pollInterval = 150 * time.Millisecond
)

// A Thread is one conversation of a backend.
type Thread struct {
	Backend Backend
	ID, Cwd string
}

// Join attaches the thread. ui is the process that displays it, or 0 for the backend itself; if that
// is a daemon, the pane is then unknown. woken is whether a waker is running.
func (t Thread) Join(h *hub.Hub, ui int, woken bool) (*plugin.Conversation, error) {
	agentenv.ZshFolder(os.Getenv)             // its shells are sandboxed, and cannot make it
	own, _ := readConfig(Home("config.toml")) // Codex itself has read it, or would not be running
	attachment := plugin.Attachment{Harness: Harness, Conversation: t.ID, PID: t.Backend.PID, Cwd: t.Cwd, Guarded: own.guarded()}
	if ui != 0 {
		attachment.PID = ui
	}
	for _, ability := range []struct {
		name string
		has  bool
	}{
		{hub.CanWake, woken}, {hub.CanSteer, true}, {hub.CanInterrupt, woken && t.Backend.Shared()},
		{hub.CanRead, true}, {hub.CanTurns, t.Backend.IsInteractive()},
	} {
		if ability.has {
			attachment.Can = append(attachment.Can, ability.name)
		}
	}
	return plugin.Attach(h, attachment)
}

// FindUI returns the Codex process in the pane whose title names the thread, or 0. A title is set a
// moment after its thread begins, so it polls until ctx ends, unless no pane runs Codex at all. The
// first scan gets the multiplexer's usual timeout, whatever ctx says.
func (t Thread) FindUI(ctx context.Context) int {
	for scanCtx := context.WithoutCancel(ctx); ; scanCtx = ctx {
		found, anyCodex := t.ScanPanes(scanCtx)
		if found != 0 || !anyCodex {
			return found
		}
		select {
		case <-ctx.Done():
			return 0
		case <-time.After(pollInterval):
		}
	}
}

// ScanPanes is one scan of [Thread.FindUI]. It also reports whether any pane runs Codex.
func (t Thread) ScanPanes(ctx context.Context) (ui int, anyCodex bool) {
	for _, server := range muxes.All.Servers() {
		panes, _ := server.Panes(ctx) // a server that is gone shows nothing
		for _, pane := range panes {
			named := names(pane.Title, t.ID)
			if pane.PID == 0 || (anyCodex && !named) {
				continue
			}
			// A title outlasts a Codex that was killed, so it counts only while one is there.
			agents := harness.Agents(harness.Below(pane.PID))
			if len(agents) == 0 || harness.Of(agents[0]) != Harness {
				continue
			}
			anyCodex = true
			if named {
				return agents[0].PID, true
			}
		}
	}
	return 0, anyCodex
}

// names reports whether a title has a thread's id as one of its items. An id
// among the words of a thread's name does not count.
func names(title, id string) bool {
	items := strings.Split(title, " | ")
	if spinner, rest, found := strings.Cut(items[0], " "); found && len([]rune(spinner)) == 1 {
		items[0] = rest
	}
	return len(id) > shownOfID && (slices.Contains(items, id) || slices.Contains(items, id[:shownOfID]+"..."))
}
