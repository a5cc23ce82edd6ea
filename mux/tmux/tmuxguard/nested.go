package tmuxguard

import (
	"slices"
	"strconv"
	"strings"

	"panetalk/mux/tmux/layout"
	"panetalk/mux/tmux/syntax"
)

// followNested follows the commands that a command holds.
func (r *reader) followNested(f frame, c syntax.Command) {
	switch c.Name {
	case "if-shell":
		r.ifShell(f, c)
	case "run-shell":
		r.runShell(f, c)
	case "source-file":
		r.sourceFile(f, c)
	case "bind-key":
		r.bindKey(f, c)
	case "display-menu":
		r.menu(f, c.Args)
	case "display-popup":
		f.popup = true
		r.inTerminal(f, c.Flags['d'], r.programs(c.Texts()))
	case "detach-client":
		if c.Flags.Has("E") {
			f.popup = true
			r.inTerminal(f, "", r.call.shell.Script(c.Flags['E']))
		}
	case "set-environment":
		if c.Flags.Has("g") {
			f.Set(c.Arg(0), c.Arg(1), f.maybe || c.Flags.Has("F"))
		}
	case "set-option", "set-window-option", "set-hook":
		r.setOption(f, c)
	default: // a prompt or a chooser, whose argument runs once a person answers
		for _, template := range c.Args {
			r.postponed(f, true, func(f frame) { r.nested(f, template) })
		}
	}
}

// ifShell follows both branches. Only one will run, so only the one that prints more is combined with the call's other keys. The
// other gets its own group.
func (r *reader) ifShell(f frame, c syntax.Command) {
	if !c.Flags.Has("F") {
		r.followShellCommands(f, r.call.shell.Script(r.expand(f, c.Arg(0), c.Flags['t'])))
	}
	possible := branches(c)
	if constant := len(possible) < len(c.Args)-1; !constant && !f.later && !c.Flags.Has("bt") {
		if r.forks++; r.way != nil {
			r.takeBranch(f, possible, *r.way>>(r.forks-1)&1)
			return
		}
	}
	var starts, printed []int
	for _, branch := range possible {
		start, length := len(r.plan.Inputs), 0
		r.followConditional(f, func() { r.nested(f, branch) })
		for _, paneInput := range r.plan.Inputs[start:] {
			length += len(paneInput.Keys.Lines())
		}
		starts, printed = append(starts, start), append(printed, length)
	}
	if len(starts) != 2 {
		return
	}
	lesser := r.plan.Inputs[starts[1]:]
	if printed[0] < printed[1] {
		lesser = r.plan.Inputs[starts[0]:starts[1]]
	}
	r.groups++
	for i := range lesser {
		if lesser[i].Group == f.group {
			lesser[i].Group = r.groups
		}
	}
}

// takeBranch follows an if-shell that is known to go one way. The branch has a current target of its own.
func (r *reader) takeBranch(f frame, branches []syntax.Word, which int) {
	before := len(f.history)
	if which < len(branches) {
		r.nested(f, branches[which])
	}
	if len(f.history) > before {
		f.history = append(f.history, layout.Step{Uncertainty: layout.AnyTarget})
	}
}

// branches lists those of an if-shell that may run: both, unless its test is a constant.
func branches(c syntax.Command) []syntax.Word {
	both := c.Args[min(1, len(c.Args)):]
	first := min(1, len(both))
	always, never := "true", "false"
	if c.Flags.Has("F") {
		always, never = "1", "0"
	}
	switch c.Arg(0) {
	case always:
		return both[:first]
	case never:
		return both[first:]
	}
	return both
}

func (r *reader) runShell(f frame, c syntax.Command) {
	if len(c.Args) == 0 {
		return
	}
	command := c.Args[0]
	for i, arg := range c.Texts()[1:] {
		if len(command.Text)*(1+len(arg)) < textLimit {
			command.Text = strings.ReplaceAll(command.Text, "#{"+strconv.Itoa(i+1)+"}", strings.ReplaceAll(arg, "#", "##"))
		}
	}
	command.Text = r.expand(f, command.Text, c.Flags['t'])
	switch {
	case !c.Flags.Has("C"):
		r.followShellCommands(f.enter(c.Flags['c']), r.call.shell.Script(command.Text))
	case c.Flags.Has("b"): // it runs after the rest, for a client of its own
		r.followConditional(f, func() { f.asOtherClient(func() { r.nested(f, command) }) })
	default:
		r.nested(f, command)
	}
}

func (r *reader) bindKey(f frame, c syntax.Command) {
	if len(c.Args) < 2 {
		return
	}
	r.postponed(f, true, func(f frame) {
		f.bound = true
		if len(c.Args) == 2 {
			r.nested(f, c.Args[1])
		} else {
			r.statements(f.inner(), syntax.Chain(c.Args[1:]))
		}
	})
}

// menu follows a menu's items: a name, a key and a command each, or just an empty name for a separator line.
func (r *reader) menu(f frame, items []syntax.Word) {
	for len(items) >= 3 {
		if items[0].Text == "" {
			items = items[1:]
			continue
		}
		command := items[2]
		items = items[3:]
		r.postponed(f, true, func(f frame) { r.nested(f, r.expandAll(f, command)) })
	}
}

// expandAll fills in the formats of a word, and of the commands in its braces.
func (r *reader) expandAll(f frame, word syntax.Word) syntax.Word {
	word.Text, word.Block = r.expand(f, word.Text, ""), slices.Clone(word.Block)
	for i, statement := range word.Block {
		word.Block[i].Words = nil
		for _, inner := range statement.Words {
			word.Block[i].Words = append(word.Block[i].Words, r.expandAll(f, inner))
		}
	}
	return word
}
