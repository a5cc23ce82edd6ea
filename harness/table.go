// Package harness is the table of known coding agents, and recognises them among processes.
//
// [Known] is the table. [Of] names the harness that a process runs, and [Agents]
// picks one process for each agent in a tree. The folders below hold each
// harness's plugin and what the plugins share.
//
// The guard links this package, so it imports only place.
package harness

import (
	"slices"
	"strings"
)

// A Spec describes one harness.
type Spec struct {
	// Name is the harness as it appears in addresses and the roster.
	Name string

	// Commands are the names of its executables, the one that starts it first.
	Commands []string
	// Prefixes are how the names of its other executables begin.
	Prefixes []string
	// Paths are parts of the path of its entry point, however that was started.
	Paths []string
	// Generic are names that it shares with services and desktop programs. They
	// count only for a process that has a terminal.
	Generic []string
	// NotWith are first arguments that show an unrelated program of the same name.
	NotWith []string

	// Helpers are how the names of its own child processes begin, and HelperArgs
	// how one of their arguments ends. A helper is not a second agent.
	Helpers, HelperArgs []string
	// Daemon recognises, by its arguments, a process that works for many panes.
	Daemon func(args []string) bool
	// NoDaemon is the flag that keeps a conversation out of that daemon.
	NoDaemon string

	// SessionVar is the variable that gives its commands the conversation's id.
	SessionVar string
	// MarkerVars are other variables by which it tells its commands that it runs them.
	MarkerVars []string
	// HomeVar is the variable that moves its settings folder.
	HomeVar string
	// Resume are the arguments that reopen the conversation whose id follows them.
	Resume []string
	// LeadFlag is the flag by which it gives a teammate the conversation id of its lead.
	LeadFlag string
	// Plugin is whether panetalk has a plugin that joins its conversations.
	Plugin bool
	// Preapproved is whether the installer lets its model run the mail commands unasked, outside its sandbox.
	Preapproved bool
}

// Known lists every harness that is recognised without configuration.
var Known = []Spec{
	{
		Name: "codex", Commands: []string{"codex"}, Prefixes: []string{"codex-x86_64-", "codex-aarch64-"},
		Paths:   []string{"/@openai/codex/bin/"},
		Helpers: []string{"apply_patch", "codex-linux-", "codex-execve"}, Daemon: isAppServer, NoDaemon: "--no-daemon",
		SessionVar: "CODEX_THREAD_ID", HomeVar: "CODEX_HOME", Resume: []string{"resume"}, Plugin: true, Preapproved: true,
	},
	{
		Name: "claude", Commands: []string{"claude"}, Paths: []string{"/claude/versions/", "/@anthropic-ai/claude-code/cli"},
		SessionVar: "CLAUDE_CODE_SESSION_ID", MarkerVars: []string{"CLAUDECODE"}, HomeVar: "CLAUDE_CONFIG_DIR",
		Resume: []string{"--resume"}, LeadFlag: "--parent-session-id", Plugin: true, Preapproved: true,
	},
	{Name: "omp", Commands: []string{"omp"}, Paths: []string{"/@oh-my-pi/pi-coding-agent/"}}, // before pi, whose path it shares
	{
		Name: "pi", Commands: []string{"pi"}, Prefixes: []string{"pi-rpc"}, Paths: []string{"/pi-coding-agent/dist/"},
		SessionVar: "PI_SESSION_ID", HomeVar: "PI_CODING_AGENT_DIR", Resume: []string{"--session"}, Plugin: true,
	},
	{
		Name: "opencode", Commands: []string{"opencode"}, Paths: []string{"/opencode-ai/bin/"},
		MarkerVars: []string{"OPENCODE", "OPENCODE_PID"}, Resume: []string{"--session"}, Plugin: true,
	},
	{
		Name: "copilot", Commands: []string{"copilot"},
		Paths:      []string{"/@github/copilot/", "/@github/copilot-linux", "/@github/copilot-darwin"},
		NotWith:    []string{"app", "env", "svc", "job", "task", "pipeline", "deploy"}, // AWS Copilot
		HelperArgs: []string{"/extension_bootstrap.mjs"},
		SessionVar: "COPILOT_AGENT_SESSION_ID", MarkerVars: []string{"COPILOT_CLI"}, HomeVar: "COPILOT_HOME",
		Resume: []string{"--resume"}, Plugin: true,
	},
	{
		Name: "qwen", Commands: []string{"qwen"}, Paths: []string{"/@qwen-code/qwen-code/cli"},
		SessionVar: "QWEN_CODE_SESSION_ID", MarkerVars: []string{"QWEN_CODE"}, HomeVar: "QWEN_HOME",
		Resume: []string{"--resume"}, Plugin: true,
	},
	{
		Name: "gemini", Commands: []string{"gemini"},
		Paths:      []string{"/@google/gemini-cli/dist/index", "/@google/gemini-cli/bundle/gemini"},
		SessionVar: "GEMINI_SESSION_ID", MarkerVars: []string{"GEMINI_CLI"}, HomeVar: "GEMINI_CLI_HOME",
		Resume: []string{"--resume"}, Plugin: true,
	},
	{Name: "aider", Commands: []string{"aider"}, Prefixes: []string{"aider.main"}, Paths: []string{"/aider/main.py", "/aider/__main__.py"}},
	{Name: "droid", Commands: []string{"droid"}},
	{
		Name: "goose", Commands: []string{"goose"},
		NotWith: []string{"-dir", "up", "down", "status", "create", "postgres", "mysql", "sqlite3"}, // the migration tool
	},
	{Name: "kimi", Commands: []string{"kimi", "kimi-code", "kimi-cli"}},
	{Name: "kiro", Commands: []string{"kiro-cli", "kiro-cli-chat"}, Generic: []string{"kiro"}, Helpers: []string{"kiro-cli"}},
	{Name: "crush", Commands: []string{"crush"}},
	{Name: "cursor", Commands: []string{"cursor-agent"}, Generic: []string{"agent"}, Paths: []string{"/cursor-agent/versions/"}},
	{Name: "antigravity", Commands: []string{"agy"}},
	{Name: "cline", Commands: []string{"cline"}, Paths: []string{"/node_modules/cline/"}},
	{Name: "amp", Commands: []string{"amp"}, Paths: []string{"/@sourcegraph/amp/"}},
}

// Lookup returns the row of a harness, or the zero Spec.
func Lookup(name string) Spec {
	for i := range Known {
		if Known[i].Name == name {
			return Known[i]
		}
	}
	return Spec{}
}

// isAppServer recognises Codex's app server, unless it serves one client over a pipe.
func isAppServer(args []string) bool {
	listens := func(arg string) bool {
		return arg == "--managed-daemon" || arg == "daemon" || strings.HasPrefix(arg, "--listen")
	}
	return slices.Contains(args, "app-server") && !slices.Contains(args, "stdio://") && slices.ContainsFunc(args, listens)
}
