package harness

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/place"
)

// shortName is the length at which Linux cuts a process's name. macOS keeps one byte more.
const shortName = 15

// Of names the harness that a process runs: one of [Known], or one of more, which
// are further command names. For any other process it is empty.
//
// Only the program counts: its name, its executable, or the script that its
// interpreter runs. An editor with a file named claude open is not an agent.
// One agent can be several such processes; [Agents] picks one for each.
func Of(p place.Process, more ...string) string {
	m := matcher{more: more, terminal: p.Terminal}
	name := m.process(p)
	if unrelated := Lookup(name).UnrelatedFirstArgs; unrelated != nil {
		if args := p.Args(); len(args) > 1 && slices.Contains(unrelated, args[1]) {
			return ""
		}
	}
	return name
}

// OfCommand is [Of] for a command that is about to be started at a terminal, given by its name, its path, or its package as for npx.
func OfCommand(command string, more ...string) string {
	m := matcher{more: more, terminal: true}
	return cmp.Or(m.path(command), m.npmPackage(command))
}

// npmPackage recognises a word such as @scope/name@latest. A package begins the path of its entry point.
func (m matcher) npmPackage(word string) string {
	if at := strings.LastIndexByte(word, '@'); at > 0 && !strings.Contains(word[at:], "/") {
		word = word[:at]
	}
	for i := range Known {
		if slices.ContainsFunc(Known[i].Paths, func(path string) bool { return strings.HasPrefix(path, "/"+word+"/") }) {
			return Known[i].Name
		}
	}
	return m.command(word)
}

type matcher struct {
	more     []string
	terminal bool // generic names count
}

func (m matcher) process(p place.Process) string {
	if name := m.command(p.Name); name != "" {
		return name
	}
	program := p.Executable()
	if !place.IsInterpreter(p.Name) && !place.IsInterpreter(program) {
		return cmp.Or(m.path(program), m.command(p.LinkName()))
	}
	args := p.Args()
	if len(args) == 0 {
		return ""
	}
	// A program that sets its title overwrites its arguments. On macOS nothing else shows the title.
	if name := m.command(filepath.Base(args[0])); name != "" {
		return name
	}
	if !place.IsInterpreter(args[0]) {
		return m.path(program) // a harness's bundled interpreter, started under another name
	}
	script := place.ScriptIn(args)
	if name := m.path(script); name != "" || !strings.Contains(script, "/") {
		return name
	}
	return m.path(p.Script()) // a link to a harness may have any name
}

func (m matcher) path(path string) string {
	if name := m.command(filepath.Base(path)); name != "" {
		return name
	}
	for i := range Known {
		if slices.ContainsFunc(Known[i].Paths, func(part string) bool { return strings.Contains(path, part) }) {
			return Known[i].Name
		}
	}
	return ""
}

func (m matcher) command(command string) string {
	bare := unwrapped(command)
	for i := range Known {
		spec := &Known[i]
		if slices.Contains(spec.Commands, bare) || hasAnyPrefix(bare, spec.Prefixes) || m.terminal && slices.Contains(spec.Generic, bare) {
			return spec.Name
		}
	}
	for _, name := range m.more {
		if name != "" && (name == command || name == bare) {
			return name
		}
	}
	return ""
}

// unwrapped removes what packagers add to a command's name. Nix renames the real
// program to .NAME-wrapped or .NAME-unwrapped, once more for each wrapper, and npm
// caches it as .NAME. No extension but npm's ".exe" is dropped, since pi.py is far
// more likely to be arithmetic than an agent.
func unwrapped(command string) string {
	bare := strings.TrimLeft(command, ".")
	for _, suffix := range [...]string{"-unwrapped", "-wrapped"} {
		if name, rest, found := strings.Cut(bare, suffix); found && (rest == "" || rest[0] == '_' || rest[0] == '-') {
			return name
		}
		dash := strings.LastIndexByte(bare, '-')
		if len(command) >= shortName && len(command) <= shortName+1 && dash > 0 && strings.HasPrefix(suffix, bare[dash:]) {
			return bare[:dash] // the kernel cut the suffix short
		}
	}
	return strings.TrimSuffix(bare, ".exe")
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Agents picks the one process that represents each agent in a [place.Ancestry]
// or in the tree [Below] a pane, and keeps their order.
//
// That is the outermost of the processes that make up the agent: the launcher
// rather than the program it waits for, the program rather than its forks. An
// agent that another agent started counts separately, and so does a shared daemon ([IsSharedDaemon]).
func Agents(processes []place.Process, more ...string) []place.Process {
	names, byPID := make(map[int]string, len(processes)), make(map[int]place.Process, len(processes))
	for _, p := range processes {
		names[p.PID], byPID[p.PID] = Of(p, more...), p
	}
	var agents []place.Process
	for _, p := range processes {
		name := names[p.PID]
		if name != "" && (names[p.Parent] != name || !Lookup(name).partOf(p, byPID[p.Parent])) {
			agents = append(agents, p)
		}
	}
	return agents
}

// partOf reports whether p is part of its parent's agent, and not a second agent of the same harness.
// Launchers stay in one process group with their program, so that signals
// from the terminal reach both; harnesses give their tools a new one.
func (s Spec) partOf(p, parent place.Process) bool {
	return !IsSharedDaemon(p) && (p.Forked || s.isHelper(p) || p.Group == parent.Group && isLauncher(parent))
}

func (s Spec) isHelper(p place.Process) bool {
	return hasAnyPrefix(p.Name, s.Helpers) || slices.ContainsFunc(s.HelperArgs, func(end string) bool {
		return slices.ContainsFunc(p.Args(), func(arg string) bool { return strings.HasSuffix(arg, end) })
	})
}

// isLauncher reports whether a process is a script or a version manager's shim.
func isLauncher(p place.Process) bool {
	return place.ScriptIn(p.Args()) != "" || filepath.Base(p.Executable()) == "volta-shim"
}

// IsSharedDaemon reports whether a process is a harness's daemon that works for many panes. Its ancestors
// and its environment are those of whichever pane came first, so they say nothing about a process below it.
func IsSharedDaemon(p place.Process) bool {
	isDaemon := Lookup(matcher{}.command(p.Name)).Daemon
	return isDaemon != nil && isDaemon(p.Args())
}

// Below is [place.ProcessTree] without any shared daemon ([IsSharedDaemon]) and what is below it,
// which work for other panes as much as for this one.
func Below(pid int) []place.Process { return place.ProcessTree(pid, IsSharedDaemon) }

// Conversation returns the id that a shared daemon gave the command whose variables these are, or "".
func Conversation(getenv func(string) string) (id string) {
	for i := range Known {
		if Known[i].Daemon != nil {
			id = cmp.Or(id, getenv(Known[i].SessionVar))
		}
	}
	return id
}
