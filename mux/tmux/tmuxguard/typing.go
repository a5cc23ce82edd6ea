package tmuxguard

import (
	"strconv"
	"strings"

	"panetalk/guard/typing"
	"panetalk/mux/tmux/syntax"
)

// types follows a command that can put keys in a pane: one with that role in the table of package syntax.
// One that has no case here may type anything.
func (r *reader) types(f frame, c syntax.Command) {
	if unknown := c.Unknown(); unknown != "" {
		r.addUnresolvedInput(f, typing.UnknownText, "the guard does not know what "+c.Name+" does with -"+unknown[:1])
		return
	}
	switch target := c.Flags['t']; c.Name {
	case "send-keys":
		r.sendKeys(f, c)
	case "send-prefix":
		option := "#{prefix}"
		if c.Flags.Has("2") {
			option = "#{prefix2}"
		}
		if key := r.expand(f, option, target); key != "None" {
			r.addInput(f, target, syntax.Key(key), true)
		}
	case "paste-buffer":
		r.paste(f, c)
	case "pipe-pane":
		r.followShellCommands(f, r.call.shell.Script(r.expand(f, c.Arg(0), target)))
		if c.Flags.Has("I") && c.Arg(0) != "" {
			r.addInput(f, target, typing.UnknownText, false)
		}
	default:
		r.addInput(f, target, typing.UnknownText, true)
	}
}

func (r *reader) sendKeys(f frame, c syntax.Command) {
	target := c.Flags['t']
	if c.Flags.Has("X") { // a command for copy mode, which may fill a buffer or pipe to a shell
		f.buffers = append(f.buffers, unknownChange)
		if strings.Contains(c.Arg(0), "pipe") {
			for _, arg := range c.Texts()[1:] {
				r.followShellCommands(f, r.call.shell.Script(r.expand(f, arg, target)))
			}
		}
		return
	}
	keys, ok := keysOf(c)
	switch {
	case !ok:
		r.fail(f)
	case c.Flags.Has("M") && !c.Flags.Has("K"):
	case c.Flags.Has("K"): // they may run any binding, so they count as words
		if keys != "" && (f.later || r.call.Control() || f.server.value("list-clients") != "") {
			r.addUnresolvedInput(f, keys+typing.UnknownText, "send-keys -K gives them to a client, as if a person had typed them")
		}
	case !c.Flags.Has("t") && !f.byKey && strings.HasPrefix(c.Arg(0), unknownText):
		r.addUnresolvedInput(f, keys, "its target is known only when it runs")
	case keys != "" || r.precise:
		r.addInput(f, target, keys, true)
	}
}

// keysOf is what send-keys types. It is not ok if tmux rejects the count.
func keysOf(c syntax.Command) (keys typing.Keys, ok bool) {
	var once strings.Builder
	for _, arg := range c.Args {
		switch {
		case c.Flags.Has("H"):
			once.WriteString(string(syntax.Hex(arg.Text)))
		case c.Flags.Has("l"):
			once.WriteString(arg.Text)
		default:
			once.WriteString(string(syntax.Key(arg.Text)))
		}
	}
	times := int64(1)
	if count, given := c.Flags['N']; strings.ContainsAny(count, "#"+unknownText) {
		times = 2
	} else if given {
		times, _ = strconv.ParseInt(strings.TrimLeft(count, " \t\n\v\f\r"), 10, 64)
		if times < 1 {
			return "", false
		}
	}
	const plenty = 4096 // bytes; more repeats change no verdict
	times = min(times, int64(2+plenty/(once.Len()+1)))
	return typing.Keys(strings.Repeat(once.String(), int(times))), true
}

// addInput adds keys to the plan for every pane that a target may reach. If copies is set, that includes the panes that
// synchronize-panes would copy them to.
func (r *reader) addInput(f frame, target string, keys typing.Keys, copies bool) {
	if f.byKey && target == "" { // text that a person's own key fetches for their own pane, such as the word under the mouse
		keys = typing.Keys(strings.ReplaceAll(string(keys), unknownText, ""))
	}
	panes, reason := r.panes(f, target, copies)
	switch {
	case keys == "" && (reason != "" || len(panes) > 0):
	case reason != "":
		r.addUnresolvedInput(f, keys, reason)
	case len(panes) == 0 && f.later:
		r.addUnresolvedInput(f, keys, "they would be typed later, to a target that does not exist yet")
	case len(panes) == 0:
		r.fail(f)
	default:
		for _, pane := range panes {
			r.plan.Inputs = append(r.plan.Inputs, typing.PaneInput{
				Keys: keys, Pane: f.server.inView(pane), Group: f.group, Deferred: f.later,
				ByKey: f.bound && (target == "" || len(panes) > 1),
			})
		}
	}
}

// panes resolves a target, or says why that cannot be done.
func (r *reader) panes(f frame, target string, copies bool) (panes []typing.Pane, reason string) {
	const byID = "; name the pane by its id, as in -t %3"
	switch {
	case f.unresolvedReason != "":
		return nil, f.unresolvedReason
	case strings.Contains(target, unknownText):
		return nil, "its target is known only when it runs" + byID
	case len(f.history) == 0:
		panes, err := f.server.panes(target, copies, f.depth == 0 && len(r.call.line.Statements) == 1)
		if err != nil {
			return nil, "tmux could not say where its target is (" + err.Error() + ")"
		}
		return panes, ""
	}
	forecast, _, err := r.forecast(f)
	if err != nil {
		return nil, "tmux could not list its panes (" + err.Error() + ")"
	}
	panes, known := forecast.Panes(target, copies)
	switch {
	case known:
		return panes, ""
	case f.later:
		return nil, "they would be typed later, when its target may be any pane" + byID
	}
	return nil, "its target depends on the commands before it" + byID + ", or make two calls"
}

// addUnresolvedInput adds keys to the plan that may land in any pane of the server.
func (r *reader) addUnresolvedInput(f frame, keys typing.Keys, why string) {
	paneInput := typing.PaneInput{Keys: keys, UnresolvedReason: why, Group: f.group, Deferred: f.later, ByKey: f.bound}
	if f.unresolvedReason == "" {
		paneInput.Pane = f.server.inView(f.server.itself())
	}
	r.plan.Inputs = append(r.plan.Inputs, paneInput)
}
