package guard

import (
	"slices"
	"strings"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/harness"
	"panetalk/place"
)

// An occupant is what runs in a pane.
type occupant struct {
	agent     Agent // zero if none
	dashboard bool
	reader    bool // a program that takes the keys, so that no shell here runs them
}

func (p *policy) occupant(pane typing.Pane) occupant {
	if pane.Pane == "" {
		return occupant{}
	}
	var processes []place.Process
	if pane.PID != 0 {
		processes = harness.Below(pane.PID)
	}
	var agent Agent
	var found bool
	if hidden := len(pane.Holders) == 0; hidden || len(processes) > 0 {
		agent, found = p.hub.Occupant(pane.Place, processes)
	}
	if !found {
		agent, _ = p.harnessAmong(processes)
	}
	if agent == (Agent{}) {
		agent.Harness = pane.Agent
	}
	dashboard, reader := slices.ContainsFunc(processes, isDashboard), slices.ContainsFunc(processes, takesKeys)
	starts := pane.Starts
	if agent == (Agent{}) && !reader && len(processes) > 0 {
		starts = slices.Concat(starts, lastCommand(processes[0].Args()))
	}
	for _, args := range starts {
		dashboard = dashboard || subcommand(args) == "watch"
		if agent == (Agent{}) {
			agent.Harness = harnessStartedBy(args, p.settings.Agents)
		}
	}
	if agent != (Agent{}) {
		agent.Waiting = agent.Waiting || pane.Waiting
	}
	return occupant{agent, dashboard, reader}
}

// lastCommand is the one with which a pane's `sh -c` ends. Keys that are typed
// before it starts wait for it.
func lastCommand(args []string) [][]string {
	if slices.Index(args, "-c") != 1 {
		return nil
	}
	commands := shell.Exec(args)
	if len(commands) < 2 {
		return nil
	}
	return [][]string{commands[len(commands)-1].Args}
}

// isDashboard reports whether a process is `panetalk watch`. The chooser is the
// same program, and holds no controls.
func isDashboard(process place.Process) bool {
	if process.Name != "panetalk-watch" {
		return false
	}
	args := process.Args()
	return len(args) < 2 || args[1] != "pick"
}

// harnessStartedBy returns the kind of agent that a command starts, or "".
func harnessStartedBy(args, more []string) string {
	if subcommand(args) == "run" {
		return "new"
	}
	return harness.Named(args[0], more...)
}

// takesKeys reports whether a process is an editor, a pager or a way to another machine.
func takesKeys(process place.Process) bool {
	switch strings.TrimSuffix(process.Name, ".basic") { // Debian's name for vim
	case "vi", "vim", "nvim", "nano", "emacs", "hx", "micro", "less", "cat", "tee", "ssh", "mosh-client":
		return true
	}
	return false
}
