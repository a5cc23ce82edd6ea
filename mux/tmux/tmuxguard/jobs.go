package tmuxguard

import (
	"slices"
	"strings"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/mux/tmux"
	"panetalk/mux/tmux/layout"
	"panetalk/mux/tmux/syntax"
)

// programs reads a command for a pane: one argument is for a shell, and several
// are run as they are.
func (r *reader) programs(args []string) []shell.Command {
	if len(args) == 1 {
		return r.call.shell.Script(args[0])
	}
	return r.call.shell.Exec(args)
}

func (r *reader) spawn(f frame, c syntax.Command) {
	commands := r.programs(c.Texts())
	step := layout.Step{Command: c}
	for _, command := range commands {
		step.Starts = append(step.Starts, command.Args)
	}
	r.step(f, step)
	r.inTerminal(f, c.Flags['c'], commands)
}

// followShellCommands follows the programs that the server would start.
func (r *reader) followShellCommands(f frame, commands []shell.Command) {
	r.jobs = r.jobs || len(commands) > 0 && !f.later
	r.plan.InitialPrompts = append(r.plan.InitialPrompts, shell.InitialPrompts(commands)...)
	r.recordStart(f, commands)
	r.followConditional(f, func() {
		for _, command := range commands {
			for _, path := range command.Writes {
				r.writes(f, shell.ResolvePath(command.Dir, path))
			}
			switch program := command.Program(); {
			case !r.spend(f, 1):
				return
			case program == tmux.Name || strings.Contains(program, unknownText) && looksLikeTmux(command.Args):
				r.clients(f, command)
			case r.call.shell.IsMuxOrPanetalk(program):
				answered := f.byKey && slices.ContainsFunc(command.Args, isTemplate) // then the words are a person's
				r.plan.Launches = append(r.plan.Launches, typing.Launch{
					Args: command.Args, PassesForPerson: f.terminal && !answered, ByKey: f.byKey, Guessed: command.Guessed,
				})
			case !f.later && (!f.terminal || f.popup): // a pane gets the caller's PATH, and so the guard
				r.scriptFile(f, command)
			}
		}
	})
}

// scriptFile follows the calls to tmux in a script that runs where the guard is not on PATH. Every tmux plugin is such a script,
// and much of its code never runs. So only keys for a known pane count, along with the programs that the script starts.
func (r *reader) scriptFile(f frame, command shell.Command) {
	commands := r.call.shell.InFile(command, func(path string) string {
		if isInput(path) || slices.Contains(f.files, path) {
			return ""
		}
		f.files = append(slices.Clip(f.files), path)
		text, _ := r.readFile(f, path) // a file that cannot be read counts as empty
		return text
	})
	if len(commands) == 0 {
		return
	}
	inner := r.call.reader(false)
	inner.work, inner.groups = r.work, r.groups
	f.state = &state{server: f.server, options: map[string]string{}, variables: map[string]string{}}
	inner.followShellCommands(f.inner(), commands)
	r.work, r.groups = inner.work, inner.groups
	for _, paneInput := range inner.plan.Inputs {
		if paneInput.UnresolvedReason == "" && !paneInput.Deferred {
			r.plan.Inputs = append(r.plan.Inputs, paneInput)
		}
	}
	r.plan.Starts = append(r.plan.Starts, inner.plan.Starts...)
}

// recordStart adds commands to the plan's [typing.Start] of their kind. Commands run by a person's key, or by an option such as
// default-command, are the person's and are left out.
func (r *reader) recordStart(f frame, commands []shell.Command) {
	if f.byKey || f.setting || len(commands) == 0 && (!f.terminal || f.later) {
		return
	}
	start := typing.Start{Mux: tmux.Name, Job: !f.terminal, UsesServerPATH: f.terminal && f.popup, Deferred: f.later}
	at := slices.IndexFunc(r.plan.Starts, func(s typing.Start) bool {
		return s.Job == start.Job && s.UsesServerPATH == start.UsesServerPATH && s.Deferred == start.Deferred
	})
	if at < 0 {
		at, r.plan.Starts = len(r.plan.Starts), append(r.plan.Starts, start)
	}
	for _, command := range commands {
		r.plan.Starts[at].Commands = append(r.plan.Starts[at].Commands, command.Args)
	}
}

// inTerminal is [reader.job] for a pane or a popup, which may start in another folder.
func (r *reader) inTerminal(f frame, dir string, commands []shell.Command) {
	f.terminal = true
	r.followShellCommands(f.enter(dir), commands)
}

// clients follows a run of tmux on each server that it may go to.
func (r *reader) clients(f frame, command shell.Command) {
	r.client(f, command)
	variable, changed := command.Variable("TMUX")
	if !changed {
		return
	}
	r.groups++ // it gets its own group, since that may be the same server
	f.group = r.groups
	f.state = r.state([]string{"-L", "default"})
	if socket, _ := tmux.ParseVariable(variable); socket != "" {
		command.Args = slices.Insert(slices.Clone(command.Args), 1, "-S", socket)
	}
	r.client(f, command)
}

// client follows a run of tmux that a job would make.
func (r *reader) client(f frame, command shell.Command) {
	line := syntax.ReadLine(command.Args[1:])
	f = f.inner()
	f.dir, f.terminal, f.popup = shell.ResolvePath(f.dir, command.Dir), false, false
	if flags := socketFlags(line.Flags); flags != nil {
		if strings.Contains(strings.Join(flags, ""), unknownText) {
			f.unresolvedReason = "its server is known only when it runs"
		} else {
			f.state = r.state(flags)
		}
	}
	f.input = inputOf(command.Input)
	f.asOtherClient(func() {
		r.line(f, line)
		if line.Flags.Has("c") {
			r.inTerminal(f, "", r.call.shell.Script(line.Flags['c']))
		} else if line.Flags.Has("C") {
			r.script(f, command.Input)
		}
	})
}

// isTemplate reports whether a word has a placeholder for an answer to command-prompt.
func isTemplate(word string) bool {
	return strings.Contains(word, "%%") || strings.Contains(word, "%1")
}

// looksLikeTmux reports whether a program that is known only when it runs, such as
// "$TMUX_BIN", is given a tmux command that types.
func looksLikeTmux(args []string) bool {
	return slices.ContainsFunc(syntax.ReadLine(args[1:]).Statements, func(s syntax.Statement) bool {
		spec := syntax.Lookup(s.Words[0].Text)
		return spec != nil && spec.Role == syntax.Types
	})
}
