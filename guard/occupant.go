package guard

import (
	"context"
	"slices"
	"strings"
	"time"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/harness"
	"panetalk/place"
)

const (
	// After an agent's command is typed at a shell, the pane counts as that agent's for startGrace, or for up to startLimit while
	// the shell has not yet reached the command.
	startGrace = 5 * time.Second
	startLimit = 2 * time.Minute
)

// An occupant is what reads a pane's terminal.
type occupant struct {
	agent     Agent // zero if none
	starting  bool  // the agent's process has not started yet
	dashboard bool
	reader    bool // a program such as an editor reads the keys, so no shell here runs them

	foreground []place.Process
	jobs       []place.Process // the rest, which are in the background
}

func (g *Guard) occupant(pane typing.Pane, recent RecentInput) (in occupant) {
	if pane.PID != 0 {
		in.foreground, in.jobs = splitForeground(harness.Below(pane.PID))
	}
	in.dashboard, in.reader = slices.ContainsFunc(in.foreground, isDashboard), slices.ContainsFunc(in.foreground, takesKeys)
	if hidden := len(pane.RootPIDs) == 0; hidden || len(in.foreground) > 0 {
		in.agent, _ = g.hub.Occupant(pane.Place, in.foreground)
	}
	if in.agent == (Agent{}) {
		in.agent, _ = g.harnessAmong(in.foreground)
	}
	if in.agent == (Agent{}) {
		in.agent.Harness = pane.Agent
	}
	starts := pane.Starts
	if in.agent == (Agent{}) && !in.reader && len(in.foreground) > 0 {
		starts = slices.Concat(starts, g.lastCommand(in.foreground[0].Args()))
	}
	for _, args := range starts {
		name, _ := g.command(args)
		in.dashboard = in.dashboard || name == "watch"
		if in.agent == (Agent{}) {
			in.agent.Harness = g.harnessStartedBy(args)
		}
	}
	if in.agent == (Agent{}) && recent.Launch != "" && stillStarting(time.Since(recent.Launched), in.foreground) {
		in.agent.Harness, in.starting = recent.Launch, true
	}
	if in.agent != (Agent{}) {
		in.agent.Waiting = in.agent.Waiting || pane.Waiting
	}
	return in
}

// splitForeground separates background jobs from a pane's processes, which are listed parents first. The rest may receive keys:
// each terminal's foreground group, the processes waiting for it, and children with no terminal of their own.
func splitForeground(processes []place.Process) (foreground, jobs []place.Process) {
	type reader struct {
		pid int
		tty uint64
	}
	reads, read := map[reader]bool{}, map[uint64]bool{} // those in or above a terminal's foreground group
	for _, p := range slices.Backward(processes) {
		if p.Terminal && !p.Background || reads[reader{p.PID, p.TTY}] {
			reads[reader{p.Parent, p.TTY}], read[p.TTY] = true, true
		}
	}
	inJob := map[int]bool{}
	for i, p := range processes {
		// Between two commands nothing has the terminal, and any process may be next.
		if i > 0 && (inJob[p.Parent] || p.Background && read[p.TTY] && !reads[reader{p.PID, p.TTY}]) {
			inJob[p.PID], jobs = true, append(jobs, p)
		} else {
			foreground = append(foreground, p)
		}
	}
	return foreground, jobs
}

// stillStarting reports whether a command that was typed some time ago may be yet to run: the shell has not read it, or
// is busy with what comes before it.
func stillStarting(age time.Duration, foreground []place.Process) bool {
	return age < startGrace || age < startLimit && len(foreground) > 0 && (foreground[0].Background || foreground[0].UnreadInput())
}

// nextForegroundAgent returns the harness that will read the pane's terminal once a typed command runs, or "".
func (g *Guard) nextForegroundAgent(command shell.Command, in occupant) string {
	onlyPrints := func(arg string) bool { return arg == "--version" || arg == "--help" }
	switch {
	case !command.Submitted || command.Background || slices.ContainsFunc(command.Args, onlyPrints):
		return ""
	case command.Args[0] == "fg" || strings.HasPrefix(command.Args[0], "%"):
		agent, _ := g.harnessAmong(in.jobs)
		return agent.Harness
	}
	return g.harnessStartedBy(command.Args)
}

// throughClients returns the input that a multiplexer client running in the pane would forward to its own panes.
func (g *Guard) throughClients(t target) (inputs []typing.PaneInput) {
	if len(t.outer) >= typing.MaxDepth {
		return []typing.PaneInput{{Keys: t.Keys, UnresolvedReason: typing.TooDeep}}
	}
	panes, err := g.grammars.drivers().NestedPanes(context.Background(), t.foreground)
	if err != nil {
		t.UnresolvedReason = "a multiplexer runs in that pane, and " + err.Error()
		return []typing.PaneInput{t.PaneInput}
	}
	for _, pane := range panes {
		seen := func(outer typing.Pane) bool { return outer.PID == pane.PID }
		// A non-printing key may be one of the client's key bindings, and switch to another pane.
		if (pane.Clients[0].Focused || t.Keys.HasNonPrinting()) && !slices.ContainsFunc(t.outer, seen) {
			inner := t.PaneInput
			inner.Pane = typing.Pane{Place: pane.Place, PID: pane.PID, Agent: pane.Agent, Waiting: pane.Waiting}
			if process, err := place.Find(pane.PID); err == nil {
				inner.Pane.RootPIDs = []int{process.Parent}
			}
			inputs = append(inputs, inner)
		}
	}
	return inputs
}

// lastCommand returns the last of several commands in a pane's `sh -c` script. It will read any keys typed before it starts.
func (g *Guard) lastCommand(args []string) [][]string {
	if slices.Index(args, "-c") != 1 {
		return nil
	}
	commands := g.grammars.Shell().Exec(args)
	if len(commands) < 2 || commands[len(commands)-1].Background {
		return nil
	}
	return [][]string{commands[len(commands)-1].Args}
}

// isDashboard reports whether a process is `panetalk watch`. `panetalk pick` is the same program, but has no person-only actions.
func isDashboard(process place.Process) bool {
	if process.Name != "panetalk-watch" {
		return false
	}
	args := process.Args()
	return len(args) < 2 || args[1] != "pick"
}

// harnessStartedBy returns the kind of agent that a command starts, or "".
func (g *Guard) harnessStartedBy(args []string) string {
	if name, _ := g.command(args); name == "run" {
		return "new"
	}
	return harness.OfCommand(args[0], g.settings.Agents...)
}

// harnessAmong returns the first of the processes that is a harness.
func (g *Guard) harnessAmong(processes []place.Process) (Agent, place.ID) {
	if found := harness.Agents(processes, g.settings.Agents...); len(found) > 0 {
		return Agent{Harness: harness.Of(found[0], g.settings.Agents...)}, found[0].ID
	}
	return Agent{}, place.ID{}
}

// takesKeys reports whether a process reads the keys itself, as an editor, a pager or a remote shell does.
func takesKeys(process place.Process) bool {
	switch strings.TrimSuffix(process.Name, ".basic") { // Debian's name for vim
	case "vi", "vim", "nvim", "nano", "pico", "emacs", "hx", "micro", "less", "ssh", "mosh-client":
		return true
	case "cat", "tee": // at the end of a pipe they leave the keys for the shell
		return process.ReadsTerminal()
	}
	return false
}
