// Package claude plugs panetalk into Claude Code.
//
// There are two layers. The mod, a script in the plugin folder that runs inside Claude Code, can do
// the most. Where mods are turned off, command hooks are the fallback. Both run `panetalk hook
// claude`, which is [Hook]. While the mod is running, the command hooks leave mail and turns to it.
package claude

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"panetalk/harness"
	"panetalk/harness/engine"
	"panetalk/harness/hook"
	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/hub/store/disk"
	"panetalk/internal/textutil"
	"panetalk/place"
)

const (
	harnessName = "claude"
	// wakePrompt starts a turn. The mail is added separately, so that it is never stored as a prompt.
	wakePrompt = "You have new panetalk mail."
)

// An event is what a command hook is sent, or what the mod sends.
type event struct {
	hook.Event
	Tool      string         `json:"tool_name"`
	ToolCall  string         `json:"tool_use_id"`
	ToolInput map[string]any `json:"tool_input"`
	Command   string         `json:"command_name"`
	Arguments string         `json:"command_args"`
	Error     string         `json:"error"`
	ToolCalls []toolCall     `json:"tool_calls"`
	Title     string         `json:"session_title"`
	modFields
}

// A session is one event of one conversation.
type session struct {
	*plugin.Conversation
	event
	hub        *hub.Hub
	locks      disk.NamedLocks
	transcript engine.Transcript
	out        io.Writer
}

// Hook answers one event, and returns the exit code. The words identify the caller: a command hook
// ("start", "event"), the background hook that waits for mail ("wait"), or the mod ("mod", "watch", "env").
func Hook(words []string, in *os.File, out, errs io.Writer) (code int) {
	if len(words) != 1 || !calledByHarness(in) {
		return 0
	}
	if words[0] == "env" {
		printVariables(out)
		return 0
	}
	if words[0] == "start" {
		guardShell() // even if the hub is broken
	}
	hook.Run(eventSource(in), out, func(h *hub.Hub, e event) any {
		s := &session{event: e, hub: h, locks: h.Store().PluginLocks(), transcript: transcript(e.Transcript), out: out}
		switch words[0] {
		case "start":
			return s.start()
		case "event":
			if why := s.refusal(); why != "" {
				return hook.Deny(s.Name, why)
			}
			return s.fromHook()
		case "wait":
			code = s.wait(errs)
		case "mod":
			return s.fromMod()
		case "watch":
			s.watch()
		}
		return nil
	})
	return code
}

// calledByHarness keeps the model's shell from impersonating a hook, and through that its person.
// Claude Code starts a hook directly, with a socket as stdin. The model's commands have the shell as
// their parent, and one that replaces the shell with exec still has a file or a pipe as stdin.
func calledByHarness(in *os.File) bool {
	info, err := in.Stat()
	if err != nil || info.Mode()&os.ModeSocket == 0 {
		return false
	}
	parent, err := place.Find(os.Getppid())
	return err == nil && harness.Of(parent) == harnessName
}

// OnHubError answers when the hub cannot be opened. Only /talk and the tools report the error; everything else continues silently.
func (e event) OnHubError(err error) any {
	switch {
	case e.Command == talkSkill:
		return hook.Block("panetalk: " + err.Error())
	case e.Do == "talk", e.Do == "tool":
		return map[string]any{"result": talk.Result{Text: err.Error(), Failed: true}}
	}
	return nil
}

// isInteractive is false under `claude -p` and the SDK, where nobody types and a session is never idle.
func isInteractive() bool { return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") != "0" }

// reopen loads the conversation, or attaches it if it is new or the hub was broken when it began.
func (s *session) reopen(byMod bool) error {
	s.Conversation = plugin.Reopen(s.hub, harnessName, s.Session)
	if s.Conversation != nil {
		return nil
	}
	return s.attach(byMod)
}

func (s *session) attach(byMod bool) (err error) {
	can := []string{hub.CanSteer, hub.CanRead}
	if isInteractive() {
		can = slices.Concat([]string{hub.CanWake}, can, []string{hub.CanTurns})
	}
	if byMod && isInteractive() {
		can = append(can, hub.CanInterrupt)
	}
	_, guarded := shims()
	s.Conversation, err = plugin.Attach(s.hub, plugin.Attachment{Harness: harnessName, Conversation: s.Session, Can: can, Guarded: guarded})
	return err
}

func (s *session) state() string {
	me, _ := s.Agent()
	return me.State
}

func (s *session) engine(limit int) *engine.Session {
	return &engine.Session{Conversation: s.Conversation, Evidence: s.transcript, Limit: limit}
}

// report is for the command hooks and the watchers. It drops errors: a hook has nobody to show them to, and the next event tries again.
func (s *session) report(e engine.Event) engine.Action {
	action, _ := s.engine(hookLimit).Handle(e)
	return action
}

// summaryLine is the one-line summary of a message that the person is shown.
func summaryLine(message hub.Message) string {
	const longest = 400
	body := []rune(strings.Join(strings.Fields(fmt.Sprintf("%.*s", 4*longest, message.Subject+" "+message.Body)), " "))
	if len(body) > longest {
		body = append(body[:longest], '…')
	}
	return fmt.Sprintf("from %s · %s · %s: %s", message.FromName, message.Priority, message.ID, textutil.Escape(string(body)))
}
