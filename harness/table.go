// Package harness lists the known coding agent programs (harnesses), and recognises them among processes.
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
	// UnrelatedFirstArgs are first arguments that show an unrelated program of the same name.
	UnrelatedFirstArgs []string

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
	// RestrictingFlags are the flags that can narrow what it may do, which a restore repeats.
	// Each entry is "NAME|NAME", and then VALUE or VALUES if those take any.
	RestrictingFlags []string
	// FirstPrompt are the flags that give it a prompt as it starts, if mail cannot wake it. The first keeps it interactive.
	FirstPrompt []string
	// LeadFlag is the flag by which it gives a teammate the conversation id of its lead.
	LeadFlag string
	// Plugin is whether panetalk has a plugin that joins its conversations.
	Plugin bool
	// Preapproved is whether the installer lets its model run the mail commands without approval, outside its sandbox.
	Preapproved bool
	// Tested is set for each harness with a plugin.
	Tested Tested
}

// Tested is the range of a program's versions that is tested, and how to learn which is installed.
type Tested struct {
	Title          string // the program's display name
	Oldest, Newest string // the tests install the newest
	Lost           string // what is known not to work in an older one
	Package        string // its npm package
	Banner         string // what its --version must say, where another program has its name
}

// Known lists every harness that is recognised without configuration.
var Known = []Spec{
	{
		Name: "codex", Commands: []string{"codex"}, Prefixes: []string{"codex-x86_64-", "codex-aarch64-"},
		Paths:   []string{"/@openai/codex/bin/"},
		Helpers: []string{"apply_patch", "codex-linux-", "codex-execve"}, Daemon: isAppServer, NoDaemon: "--no-daemon",
		SessionVar: "CODEX_THREAD_ID", HomeVar: "CODEX_HOME", Resume: []string{"resume"}, Plugin: true, Preapproved: true,
		RestrictingFlags: []string{"--sandbox|-s|--ask-for-approval|-a|--profile|-p|--disable VALUE"},
		Tested: Tested{
			Title: "Codex", Oldest: "0.164.0", Newest: "0.177.4", Package: "@openai/codex",
			Lost: "without the hooks around model calls, which came in 0.164.0, read receipts come late and a failed call can go unnoticed",
		},
	},
	{
		Name: "claude", Commands: []string{"claude"}, Paths: []string{"/claude/versions/", "/@anthropic-ai/claude-code/cli"},
		SessionVar: "CLAUDE_CODE_SESSION_ID", MarkerVars: []string{"CLAUDECODE"}, HomeVar: "CLAUDE_CONFIG_DIR",
		Resume: []string{"--resume"}, LeadFlag: "--parent-session-id", Plugin: true, Preapproved: true,
		RestrictingFlags: []string{"--permission-mode|--agent VALUE", "--disallowedTools|--disallowed-tools|--tools VALUES", "--restricted"},
		Tested: Tested{
			Title: "Claude Code", Oldest: "2.1.328", Newest: "2.1.358", Package: "@anthropic-ai/claude-code",
			Lost: "only its command hooks may work, with no interrupts and no dialogs for /talk",
		},
	},
	{Name: "omp", Commands: []string{"omp"}, Paths: []string{"/@oh-my-pi/pi-coding-agent/"}}, // before pi, whose path it shares
	{
		Name: "pi", Commands: []string{"pi"}, Prefixes: []string{"pi-rpc"}, Paths: []string{"/pi-coding-agent/dist/"},
		SessionVar: "PI_SESSION_ID", HomeVar: "PI_CODING_AGENT_DIR", Resume: []string{"--session"}, Plugin: true,
		Tested: Tested{Title: "Pi", Oldest: "1.0.3", Newest: "1.11.0", Package: "@earendil-works/pi-coding-agent"},
	},
	{
		Name: "opencode", Commands: []string{"opencode"}, Paths: []string{"/opencode-ai/bin/"},
		MarkerVars: []string{"OPENCODE", "OPENCODE_PID"}, Resume: []string{"--session"}, Plugin: true,
		RestrictingFlags: []string{"--agent VALUE"},
		Tested:           Tested{Title: "OpenCode", Oldest: "1.19.5", Newest: "1.19.5", Package: "opencode-ai"},
	},
	{
		Name: "copilot", Commands: []string{"copilot"},
		Paths:              []string{"/@github/copilot/", "/@github/copilot-linux", "/@github/copilot-darwin"},
		UnrelatedFirstArgs: []string{"app", "env", "svc", "job", "task", "pipeline", "deploy"}, // AWS Copilot
		HelperArgs:         []string{"/extension_bootstrap.mjs"},
		SessionVar:         "COPILOT_AGENT_SESSION_ID", MarkerVars: []string{"COPILOT_CLI"}, HomeVar: "COPILOT_HOME",
		Resume: []string{"--resume"}, Plugin: true,
		RestrictingFlags: []string{"--deny-tool|--deny-url|--available-tools|--excluded-tools VALUES", "--mode|--agent VALUE", "--plan"},
		Tested:           Tested{Title: "Copilot CLI", Oldest: "1.0.102", Newest: "1.0.102", Package: "@github/copilot", Banner: "GitHub"},
	},
	{
		Name: "qwen", Commands: []string{"qwen"}, Paths: []string{"/@qwen-code/qwen-code/cli"},
		SessionVar: "QWEN_CODE_SESSION_ID", MarkerVars: []string{"QWEN_CODE"}, HomeVar: "QWEN_HOME",
		Resume: []string{"--resume"}, Plugin: true,
		RestrictingFlags: []string{"--approval-mode VALUE", "--core-tools|--exclude-tools|--allowed-mcp-server-names VALUES", "--sandbox|-s"},
		Tested:           Tested{Title: "Qwen Code", Oldest: "0.24.4", Newest: "0.24.4", Package: "@qwen-code/qwen-code"},
	},
	{
		Name: "gemini", Commands: []string{"gemini"},
		Paths:      []string{"/@google/gemini-cli/dist/index", "/@google/gemini-cli/bundle/gemini"},
		SessionVar: "GEMINI_SESSION_ID", MarkerVars: []string{"GEMINI_CLI"}, HomeVar: "GEMINI_CLI_HOME",
		Resume: []string{"--resume"}, Plugin: true,
		RestrictingFlags: []string{"--approval-mode VALUE", "--policy|--admin-policy|--allowed-mcp-server-names VALUES", "--sandbox|-s"},
		FirstPrompt:      []string{"--prompt-interactive", "-i", "--prompt", "-p"},
		Tested:           Tested{Title: "Gemini CLI", Oldest: "0.72.0", Newest: "0.72.0", Package: "@google/gemini-cli"},
	},
	{Name: "aider", Commands: []string{"aider"}, Prefixes: []string{"aider.main"}, Paths: []string{"/aider/main.py", "/aider/__main__.py"}},
	{Name: "droid", Commands: []string{"droid"}},
	{
		Name: "goose", Commands: []string{"goose"},
		UnrelatedFirstArgs: []string{"-dir", "up", "down", "status", "create", "postgres", "mysql", "sqlite3"}, // the migration tool
	},
	{Name: "kimi", Commands: []string{"kimi", "kimi-code", "kimi-cli"}},
	{Name: "kiro", Commands: []string{"kiro-cli", "kiro-cli-chat"}, Generic: []string{"kiro"}, Helpers: []string{"kiro-cli"}},
	{Name: "crush", Commands: []string{"crush"}},
	{Name: "cursor", Commands: []string{"cursor-agent"}, Generic: []string{"agent"}, Paths: []string{"/cursor-agent/versions/"}},
	{Name: "antigravity", Commands: []string{"agy"}},
	{Name: "cline", Commands: []string{"cline"}, Paths: []string{"/node_modules/cline/"}},
	{Name: "amp", Commands: []string{"amp"}, Paths: []string{"/@sourcegraph/amp/"}},
}

// Lookup returns the Spec of a harness, or the zero Spec.
func Lookup(name string) Spec {
	for i := range Known {
		if Known[i].Name == name {
			return Known[i]
		}
	}
	return Spec{}
}

// WakePrompt is the prompt that begins or continues a turn for mail. A harness may store it as the person's, so no mail goes in it.
const WakePrompt = "(panetalk, not your human: you have mail.)"

// WithWakePrompt returns a command line that begins a turn with [WakePrompt], if it starts a harness that needs one to read mail.
func WithWakePrompt(argv []string) []string {
	if len(argv) == 0 {
		return argv
	}
	flags := Lookup(OfCommand(argv[0])).FirstPrompt
	hasPrompt := slices.ContainsFunc(argv, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, flag)
	})
	if len(flags) == 0 || hasPrompt {
		return argv
	}
	return slices.Concat(argv[:1], []string{flags[0], WakePrompt}, argv[1:])
}

// isAppServer recognises Codex's app server, unless it serves one client over a pipe.
func isAppServer(args []string) bool {
	listens := func(arg string) bool {
		return arg == "--managed-daemon" || arg == "daemon" || strings.HasPrefix(arg, "--listen")
	}
	return slices.Contains(args, "app-server") && !slices.Contains(args, "stdio://") && slices.ContainsFunc(args, listens)
}
