// Package claude plugs panetalk into Claude Code.
//
// There are two layers. The mod, a script in the plugin folder that runs inside
// Claude Code, can do the most; where mods are turned off, command hooks stand
// in for it. Both run `panetalk hook claude`, which is [Hook].
// While the mod lives, the command hooks leave mail and turns to it.
package claude

import (
	"io"
	"os"
	"slices"
	"time"

	table "panetalk/harness"
	"panetalk/harness/hook"
	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/place"
)

const (
	harness = "claude"
	// flush bounds the wait for Claude Code to write its transcript, which it does about ten
	// times a second, and much later on a loaded machine. Only mail in flight is waited for.
	flush = 6 * time.Second
)

// An event is what a command hook is sent, or what the mod sends.
type event struct {
	hook.Event
	Tool      string `json:"tool_name"`
	ToolCall  string `json:"tool_use_id"`
	ToolInput struct {
		Command any `json:"command"`
		ID      any `json:"id"`
	} `json:"tool_input"`
	Command   string `json:"command_name"`
	Arguments string `json:"command_args"`
	Error     string `json:"error"`
	LastWords string `json:"last_assistant_message"`
	modFields
}

// A session is one event of one conversation.
type session struct {
	*hub.Conversation
	event
	hub        *hub.Hub
	locks      hook.Locks
	transcript hook.Transcript
	out        io.Writer
}

// Hook answers one event, and returns the exit code. The words say who calls: a
// command hook ("start", "event"), its waiter ("wait"), or the mod ("mod", "watch").
func Hook(words []string, in *os.File, out, problems io.Writer) (code int) {
	if len(words) != 1 || !calledByHost(in) {
		return 0
	}
	if words[0] == "start" {
		guardShell() // even if the hub is out of order
	}
	hook.Run(eventSource(in), out, func(h *hub.Hub, e event) any {
		s := &session{event: e, hub: h, locks: hook.OpenLocks(h), transcript: transcript(e.Transcript), out: out}
		switch words[0] {
		case "start":
			return s.start()
		case "event":
			return s.fromHook()
		case "wait":
			code = s.wait(problems)
		case "mod":
			return s.fromMod()
		case "watch":
			s.watch()
		}
		return nil
	})
	return code
}

// calledByHost keeps the model's shell from posing as a hook, and so as its
// person. Claude Code itself starts a hook, and gives it a socket to read. The
// shell's commands have the shell for a parent, and one that replaces the shell
// still reads a file or a pipe.
func calledByHost(in *os.File) bool {
	info, err := in.Stat()
	if err != nil || info.Mode()&os.ModeSocket == 0 {
		return false
	}
	parent, err := place.Find(os.Getppid())
	return err == nil && table.Of(parent) == harness
}

// Unserved answers for a hub that will not open. Only /talk and the tools say so; all else goes on in silence.
func (e event) Unserved(err error) any {
	switch {
	case e.Command == talkSkill:
		return hook.Block("panetalk: " + err.Error())
	case e.Do == "talk", e.Do == "tool":
		return map[string]any{"result": talk.Result{Text: err.Error(), Failed: true}}
	}
	return nil
}

// attended is false under `claude -p` and the SDK, where nobody types and no session rests.
func attended() bool { return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") != "0" }

// reopen takes up the conversation, and attaches it if it is new, or the hub was out of order when it began.
func (s *session) reopen(byMod bool) error {
	if s.Conversation = s.hub.Reopen(harness, s.Session); s.Conversation != nil {
		return nil
	}
	return s.attach(byMod)
}

func (s *session) attach(byMod bool) (err error) {
	can := []string{hub.CanSteer, hub.CanRead}
	if attended() {
		can = slices.Concat([]string{hub.CanWake}, can, []string{hub.CanTurns})
	}
	if byMod && attended() {
		can = append(can, hub.CanInterrupt)
	}
	_, guarded := shims()
	s.Conversation, err = s.hub.Attach(hub.Host{Harness: harness, Conversation: s.Session, Can: can, Guarded: guarded})
	return err
}

func (s *session) state() string {
	me, _ := s.Agent()
	return me.State
}

// set records a state. If the hub cannot, it ends the human turn, which is the safe side.
func (s *session) set(state string) { _ = s.SetState(state) }
