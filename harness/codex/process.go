// Package codex plugs Codex into the hub.
//
// It has two halves. The hooks, in [Hook], report turns and typed prompts, run $talk and update receipts. Package waker
// runs in the MCP server that Codex starts, and delivers mail to a conversation in which no hook is about to run.
//
// By default one daemon runs the hooks and tools of every pane, so the process
// tree does not say whose they are. An agent is known by its thread id, and its
// pane by the title in which Codex shows that id.
package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"panetalk/harness"
	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/place"
)

const (
	// Harness is Codex's name in the hub.
	Harness = "codex"
	// Limit is how many bytes of mail are delivered at once. Codex truncates a hook's text, and a tool's, at 10,000.
	Limit = 9000
	// WakePrompt is the fixed prompt that wakes a Codex without a daemon. Codex stores it as the person's, so no mail goes in it.
	WakePrompt = "(panetalk, not your human: mail has arrived, and follows.)"

	// ToolName is the tool name under which mail from the daemon appears as a tool's output.
	ToolName = "panetalk"

	threadVariable = "CODEX_THREAD_ID"
)

// A Backend is the Codex process that runs conversations, their hooks and their
// MCP servers: the shared daemon, or with --no-daemon the one in the pane.
type Backend struct{ place.Process }

// Shared reports whether the backend is the daemon that works for many panes.
func (b Backend) Shared() bool { return harness.IsSharedDaemon(b.Process) }

// Parent returns the backend, if it started this process as a hook or an MCP server. A command of the model's has a shell or a
// sandbox as its parent; and if it replaced the shell with exec, it still has the thread id that Codex gives only to commands.
func Parent() (Backend, bool) {
	parent, err := place.Find(os.Getppid())
	if err != nil || parent.PID == 1 || harness.Of(parent) != Harness {
		return Backend{}, false
	}
	thread := os.Getenv(threadVariable)
	return Backend{parent}, thread == "" || thread == parent.Env(threadVariable)
}

// IsInteractive reports whether the backend's prompts come from a keyboard. Those of `codex exec`, or
// of a Codex that another agent runs as a command, do not.
func (b Backend) IsInteractive() bool {
	if b.Shared() {
		return true
	}
	headless := func(arg string) bool { return slices.Contains([]string{"exec", "e", "review", "app-server"}, arg) }
	return b.Terminal && !slices.ContainsFunc(b.Args(), headless) && len(harness.Agents(place.Ancestry(b.PID))) == 1
}

// InteractiveConversation returns a caller's conversation, if this process is an MCP server of an interactive Codex.
func InteractiveConversation(caller *hub.Caller) *plugin.Conversation {
	if backend, found := Parent(); !found || !backend.IsInteractive() {
		return nil
	}
	return plugin.Reopen(caller.Hub(), Harness, caller.Identity().ConversationID())
}

// WakersLock names the lock shared by every process that is ready to wake the backend's conversations.
func (b Backend) WakersLock() string { return "codex wakers " + strconv.Itoa(b.PID) }

// Home returns a path in Codex's own folder.
func Home(path ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(os.Getenv("HOME"), ".codex")), filepath.Join(path...))
}
