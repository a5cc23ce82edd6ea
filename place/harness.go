package place

import (
	"path/filepath"
	"slices"
	"strings"
)

// A harness is a coding agent's program, with the ways it shows in a process.
type harness struct {
	name     string   // also the name of its command
	prefixes []string // how the names of its other executables begin
	folders  []string // what the path of its entry point holds, however it was started
}

var knownHarnesses = []harness{
	{name: "pi", prefixes: []string{"pi-rpc"}, folders: []string{"/pi-coding-agent/dist/"}},
	{name: "claude", folders: []string{"/claude/versions/", "/@anthropic-ai/claude-code/cli"}},
	{name: "codex", prefixes: []string{"codex-x86_64-", "codex-aarch64-"}, folders: []string{"/@openai/codex/bin/"}},
	{name: "gemini", folders: []string{"/@google/gemini-cli/dist/index", "/@google/gemini-cli/bundle/gemini"}},
	{name: "opencode", folders: []string{"/opencode-ai/bin/"}},
	{name: "aider", prefixes: []string{"aider.main"}, folders: []string{"/aider/main.py", "/aider/__main__.py"}},
}

// Harness names the coding agent that the process runs: "pi", "claude",
// "codex", "gemini", "opencode", "aider", or one of more, which are further
// command names. For any other process it is empty.
//
// Only the program counts: its name, its executable, or the script that its
// interpreter runs. An editor with a file named claude open is no agent.
// One agent can be several such processes; [Harnesses] picks one for each.
func (p Process) Harness(more ...string) string {
	if name := byCommand(p.Name, more); name != "" {
		return name
	}
	program := p.Executable()
	if languageOf(p.Name) != nil || languageOf(filepath.Base(program)) != nil {
		return p.byScript(more)
	}
	return byPath(program, more)
}

// HarnessNamed is [Process.Harness] for a command that has yet to be started,
// given by its name or its path.
func HarnessNamed(command string, more ...string) string { return byPath(command, more) }

func (p Process) byScript(more []string) string {
	script := scriptOf(p.Args())
	if name := byPath(script, more); name != "" || !strings.Contains(script, "/") {
		return name
	}
	return byPath(p.Script(), more) // a link to a harness may have any name
}

func byPath(path string, more []string) string {
	if name := byCommand(filepath.Base(path), more); name != "" {
		return name
	}
	for _, h := range knownHarnesses {
		if slices.ContainsFunc(h.folders, func(folder string) bool { return strings.Contains(path, folder) }) {
			return h.name
		}
	}
	return ""
}

// byCommand matches a whole name. No extension but npm's ".exe" is dropped,
// since pi.py is far more likely to be arithmetic than an agent.
func byCommand(command string, more []string) string {
	// Nix renames the real program to .NAME-wrapped, and npm caches it as .NAME.
	bare := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(command, "."), "-wrapped"), ".exe")
	for _, h := range knownHarnesses {
		if bare == h.name || slices.ContainsFunc(h.prefixes, func(prefix string) bool { return strings.HasPrefix(bare, prefix) }) {
			return h.name
		}
	}
	for _, name := range more {
		if name != "" && (name == command || name == bare) {
			return name
		}
	}
	return ""
}

// Harnesses picks the one process that stands for each agent in an [Ancestry]
// or in the tree [Below] a pane, and keeps their order.
//
// That is the outermost of the processes that make up the agent: the launcher
// rather than the program it waits for, the program rather than its forks. An
// agent that another agent started stands for itself, and so does a
// [Process.Shared] daemon.
func Harnesses(processes []Process, more ...string) []Process {
	names := make(map[int]string, len(processes))
	for _, p := range processes {
		names[p.PID] = p.Harness(more...)
	}
	var agents []Process
	for _, p := range processes {
		name := names[p.PID]
		if name != "" && (names[p.Parent] != name || !p.partOf(processes[indexOf(processes, p.Parent)])) {
			agents = append(agents, p)
		}
	}
	return agents
}

// partOf tells a part of an agent from a second agent of the same harness.
// Launchers stay in one process group with their program, so that signals
// from the terminal reach both; harnesses give their tools a new one.
func (p Process) partOf(parent Process) bool {
	if p.Shared() {
		return false
	}
	return p.Forked || p.codexHelper() || p.Group == parent.Group && parent.launcher()
}

// codexHelper reports Codex's own executable run under a tool's name.
func (p Process) codexHelper() bool {
	return p.Name == "apply_patch" || strings.HasPrefix(p.Name, "codex-linux-") || strings.HasPrefix(p.Name, "codex-execve")
}

// launcher reports a script or a version manager's shim.
func (p Process) launcher() bool {
	return scriptOf(p.Args()) != "" || filepath.Base(p.Executable()) == "volta-shim"
}

// Shared reports a daemon that works for many panes: Codex's app server. Its
// ancestors and its environment are those of whichever pane came first, so
// they say nothing about a process below it.
func (p Process) Shared() bool {
	if byCommand(p.Name, nil) != "codex" {
		return false
	}
	args := p.Args()
	return slices.Contains(args, "app-server") && !slices.Contains(args, "stdio://") &&
		slices.ContainsFunc(args, func(arg string) bool {
			return arg == "--managed-daemon" || arg == "daemon" || strings.HasPrefix(arg, "--listen")
		})
}
