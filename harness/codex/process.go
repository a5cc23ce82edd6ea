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
	"panetalk/harness/hook"
	"panetalk/hub"
	"panetalk/place"
)

const (
	// Harness is Codex's name in the hub.
	Harness = "codex"
	// Limit is how many bytes of mail are handed over at once. Codex cuts a hook's text, and a tool's, at 10,000.
	Limit = 9000
	// Nudge is the fixed prompt that wakes a Codex without a daemon. Codex stores it as the person's, so no mail goes in it.
	Nudge = "(panetalk, not your human: mail has arrived, and follows.)"

	threadVariable = "CODEX_THREAD_ID"
)

// An Engine is the Codex process that runs conversations, their hooks and their
// MCP servers: the shared daemon, or with --no-daemon the one in the pane.
type Engine struct{ place.Process }

// Shared reports whether the engine is the daemon that works for many panes.
func (e Engine) Shared() bool { return harness.Shared(e.Process) }

// Parent returns the engine, if it started this process as a hook or an MCP
// server. A command of the model's has a shell or a sandbox above it; and if it
// took the shell's place, it still has the thread id that Codex gives to commands alone.
func Parent() (Engine, bool) {
	parent, err := place.Find(os.Getppid())
	if err != nil || parent.PID == 1 || harness.Of(parent) != Harness {
		return Engine{}, false
	}
	thread := os.Getenv(threadVariable)
	return Engine{parent}, thread == "" || thread == parent.Env(threadVariable)
}

// Attended reports whether the engine's prompts come from a keyboard. Those of
// `codex exec`, or of a Codex that another agent runs as a command, do not.
func (e Engine) Attended() bool {
	if e.Shared() {
		return true
	}
	unattended := func(arg string) bool { return slices.Contains([]string{"exec", "e", "review", "app-server"}, arg) }
	return e.Terminal && !slices.ContainsFunc(e.Args(), unattended) && len(harness.Agents(place.Ancestry(e.PID))) == 1
}

// Attended returns a caller's conversation, if this process is an MCP server of a Codex that a person attends.
func Attended(caller *hub.Caller) *hub.Conversation {
	if engine, found := Parent(); !found || !engine.Attended() {
		return nil
	}
	return caller.Hub().Reopen(Harness, caller.ConversationID())
}

// WakersLock is shared by each process that stands ready to wake the engine's conversations.
func (e Engine) WakersLock() string { return "codex wakers " + strconv.Itoa(e.PID) }

// served reports whether a waker hands mail to the engine through its app server.
func (e Engine) served(locks hook.Locks) bool { return e.Shared() && locks.Held(e.WakersLock()) }

// Home returns a path in Codex's own folder.
func Home(path ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(os.Getenv("HOME"), ".codex")), filepath.Join(path...))
}
