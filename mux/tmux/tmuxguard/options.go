package tmuxguard

import (
	"slices"
	"strings"

	"panetalk/mux/tmux/layout"
	"panetalk/mux/tmux/syntax"
)

func (r *reader) setOption(f frame, c syntax.Command) {
	target := c.Flags['t']
	if c.Flags.Has("B") { // NAME:WHAT:FORMAT is in the flag, and the command is the last argument
		c.Args = slices.Concat([]syntax.Word{{Text: "@"}}, c.Args[max(len(c.Args)-1, 0):])
	}
	name, _, _ := strings.Cut(r.expand(f, c.Arg(0), target), "[")
	var value syntax.Word
	if len(c.Args) > 1 {
		value = c.Args[1]
	}
	is := func(option string, shortest int) bool {
		return len(name) >= shortest && strings.HasPrefix(option, name)
	}
	carried := func() syntax.Word {
		if c.Flags.Has("F") {
			value.Text = r.expand(f, value.Text, target)
		}
		return value
	}
	switch {
	case c.Name == "set-hook" && c.Flags.Has("R"):
		r.fireHook(f, name, target)
	case is("synchronize-panes", len("sy")):
		r.step(f, layout.Step{Command: c})
	case is("command-alias", len("command-a")):
		r.defineAlias(f, carried().Text)
	case is("default-command", len("default-co")), is("lock-command", len("lock-c")),
		is("copy-command", len("copy-c")), is("editor", len("ed")):
		f.setting = true
		r.postponed(f, false, func(f frame) { r.inTerminal(f, "", r.call.shell.Script(carried().Text)) })
	case isHook(name) || is("default-client-command", len("default-cl")) || c.Name == "set-hook" && strings.HasPrefix(name, "@"):
		r.postponed(f, false, func(f frame) { r.nested(f, carried()) })
	}
	if c.Flags.Has("R") || !strings.HasPrefix(name, "@") && !strings.HasPrefix(name, "prefix") {
		return
	}
	if f.maybe || c.Flags.Has("aFouU") || value.Block != nil {
		value.Text = unknownText
	}
	f.options[name] = value.Text
}

// isHook tells a hook's name from that of another option.
func isHook(name string) bool {
	has := func(test func(string, string) bool, parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return test(name, part) })
	}
	return strings.Contains(name, unknownText) ||
		has(strings.HasPrefix, "after-", "alert-", "client-", "command-e", "marked-", "pane-", "paste-buffer-", "session-", "window-") &&
			!has(strings.Contains, "-border-", "-format", "-style", "window-status-")
}

// fireHook follows set-hook -R, which runs what a hook holds already.
func (r *reader) fireHook(f frame, name, target string) {
	bodies := []string{f.options[name]}
	for _, scope := range []string{"-g", "-gw", "-A", "-Aw", "-Ap"} {
		if body := f.server.value("show-options", "-qv", scope, "-t", target, "--", name); !slices.Contains(bodies, body) {
			bodies = append(bodies, body)
		}
	}
	for _, body := range bodies {
		r.postponed(f, false, func(f frame) { r.script(f, body) })
	}
}
