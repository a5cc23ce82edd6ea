// Package codex plugs Codex into the hub.
//
// It has two halves. The hooks, in [Hook], attest turns, carry out $talk and
// give receipts. Package waker lives in the MCP server that Codex starts, and
// brings mail to a conversation in which no hook is about to run.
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
	// Limit is how many bytes of mail are handed over at once. Codex cuts a hook's text, and a tool's, at 10,000.
	Limit = 9000
	// WakePrompt is the fixed prompt that wakes a Codex without a daemon. Codex stores it as the person's, so no mail goes in it.
	WakePrompt = "(panetalk, not your human: mail has arrived, and follows.)"

	// ToolName is the tool whose output mail is, when it comes through the daemon.
	ToolName = "panetalk"

	threadVariable = "CODEX_THREAD_ID"
)

// A Backend is the Codex process that runs conversations, their hooks and their
// MCP servers: the shared daemon, or with --no-daemon the one in the pane.
type Backend struct{ place.Process }

// Shared reports whether the runner is the daemon that works for many panes.
func (e Backend) Shared() bool { return harness.IsSharedDaemon(e.Process) }

// Parent returns the runner, if it started this process as a hook or an MCP
// server. A command of the model's has a shell or a sandbox above it; and if it
// took the shell's place, it still has the thread id that Codex gives to commands alone.
func Parent() (Backend, bool) {
	parent, err := place.Find(os.Getppid())
	if err != nil || parent.PID == 1 || harness.Of(parent) != Harness {
		return Backend{}, false
	}
	thread := os.Getenv(threadVariable)
	return Backend{parent}, thread == "" || thread == parent.Env(threadVariable)
}

// IsInteractive reports whether the runner's prompts come from a keyboard. Those of
// `codex exec`, or of a Codex that another agent runs as a command, do not.
func (e Backend) IsInteractive() bool {
	if e.Shared() {
		return true
	}
	unattended := func(arg string) bool { return slices.Contains([]string{"exec", "e", "review", "app-server"}, arg) }
	return e.Terminal && !slices.ContainsFunc(e.Args(), unattended) && len(harness.Agents(place.Ancestry(e.PID))) == 1
}

// InteractiveConversation returns a caller's conversation, if this process is an MCP server of a Codex that a person attends.
func InteractiveConversation(caller *hub.Caller) *plugin.Conversation {
	if runner, found := Parent(); !found || !runner.IsInteractive() {
		return nil
	}
	return plugin.Reopen(caller.Hub(), Harness, caller.Identity().ConversationID())
}

// WakersLock is shared by each process that stands ready to wake the runner's conversations.
func (e Backend) WakersLock() string { return "codex wakers " + strconv.Itoa(e.PID) }

// Home returns a path in Codex's own folder.
func Home(path ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(os.Getenv("HOME"), ".codex")), filepath.Join(path...))
}
