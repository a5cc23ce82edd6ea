// Package adapter connects panetalk to any harness that has command hooks in Claude Code's format and
// loads them from an extension folder.
//
// A [Config] describes one such harness. [Config.Hook] translates its hooks into the engine's events,
// and [Config.Integration] installs them. A background process, the follower, starts with the MCP
// server. It detects what no hook reports, and wakes the agent if the harness allows that.
//
// No hook can set these harnesses' PATH. Unless `panetalk run` has set it, a tool call that would
// reach a multiplexer is blocked.
package adapter

import (
	"time"

	"panetalk/harness/engine"
	"panetalk/harness/hook"
	"panetalk/internal/install/setup"
)

// Limit is how many bytes of mail are delivered at once. With its angle brackets escaped it still fits in a tool's result.
const Limit = 9000

// A HookKind is what a hook means.
type HookKind int

// The kinds of hook. A harness leaves out those that it lacks.
const (
	Start      HookKind = iota + 1 // a conversation is opened
	Prompt                         // a prompt is submitted; it may also fire within a turn
	BeforeTool                     // a tool is about to run, and can be stopped
	Dialog                         // the person is asked
	AfterTools                     // text can be added to a tool's result
	Stop                           // the model has finished
	Failure                        // a model call has failed and will not be retried
	Idle                           // the harness waits for a prompt, however the turn ended
	Compacting                     // a compaction begins
	Compacted                      // it has ended
)

// A Hook is one of a harness's events, and the matcher that narrows it, if any.
type Hook struct {
	Name    string
	Kind    HookKind
	Matcher string
}

// A Config describes one harness.
type Config struct {
	// Harness is its name in harness.Known, and Title is its display name.
	Harness, Title string

	// Home is its settings folder.
	Home func(setup.Env) string
	// Manifest is the file that makes a folder an extension, and Server has more keys for the MCP server in it.
	Manifest string
	Server   map[string]any
	// CommandFile defines /talk with the text CommandText, which expands to "/talk" and the arguments.
	CommandFile, CommandText string
	// Allow returns the edits that let the model call these panetalk tools without approval.
	Allow func(home string, tools []string) []setup.Edit
	// Check returns what in the person's settings keeps the plugin from working.
	Check func(home string) []setup.Problem

	Hooks       []Hook
	TimeoutUnit time.Duration
	// ShowsAtStop says that only the Stop hook's lines reach the person.
	ShowsAtStop bool
	// Verbatim escapes text for the person so that the harness does not format it. It may be nil.
	Verbatim func(string) string
	// BlockNote explains what the harness shows whenever a hook stops a prompt or prolongs a turn, if that misleads.
	BlockNote string
	// ModelShellVar is an environment variable that is set for the model's commands, and not for hooks.
	ModelShellVar string
	// Headless are the flags that run it non-interactively.
	Headless []string

	// ToolPrefix comes before the names of our tools.
	ToolPrefix string
	// Editors are the tools that change the file in their argument file_path.
	Editors []string
	// DirArgument is the argument that gives the shell tool its folder.
	DirArgument string
	// SubagentTool is the tool that runs a subagent, if a subagent's hooks look like the agent's own.
	SubagentTool string

	// Transcript reads its stored conversation.
	Transcript func(path string) engine.Transcript
	// Typed returns what the person has typed since a time, if this Prompt, BeforeTool or Stop is the first to follow that.
	Typed func(e Event, since time.Time) string
	// Outcome returns a turn's result at its Stop: Text or Error, and Name or Title.
	Outcome func(Event) engine.Event
	// Cancelled reports whether the person has stopped a turn since a time. It is for a harness with no Idle hook.
	Cancelled func(transcript engine.Transcript, since time.Time) bool

	// Inbox returns the address to Post to, which wakes the harness, or "". It runs in a hook, and is nil if the harness has no inbox.
	Inbox func(Event) string
	// Post starts a turn with a text, which must not be mistaken for the person's.
	Post func(inbox, conversation, text string) error
	// The inbox accepts Burst posts at once, and then one in each Interval.
	Burst    int
	Interval time.Duration
}

// An Event is a hook's input.
type Event struct {
	hook.Event
	Call                     // of a hook that is about one tool
	Calls     []Call         `json:"tool_calls"`
	At        time.Time      `json:"timestamp"`
	First     string         `json:"-"` // the conversation that the process began with
	Submitted string         `json:"submitted_prompt"`
	Continued *bool          `json:"stop_hook_active"` // only a Stop has it, and may repeat its turn's prompt
	Error     string         `json:"error_details"`
	Details   map[string]any `json:"details"`
}

// A Call is a use of a tool.
type Call struct {
	Tool     string         `json:"tool_name"`
	Input    map[string]any `json:"tool_input"`
	ID       string         `json:"tool_call_id"`
	Status   string         `json:"status"`
	Response struct {
		Error any `json:"error"`
	} `json:"tool_response"`
}

func (c Call) succeeded() bool {
	return c.Response.Error == nil && (c.Status == "" || c.Status == "success")
}
